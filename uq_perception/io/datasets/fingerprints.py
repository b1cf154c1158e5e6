"""Recognises an image by its content, whatever it is called, and tells near-copies."""

import hashlib
from collections.abc import Sequence

import cv2
import numpy as np

from uq_perception.arrays import Array, Image
from uq_perception.errors import FrameError
from uq_perception.geometry.resampling import resize
from uq_perception.io.datasets.dataset import Sample

_THUMBNAIL = (32, 24)
_CHANGED = 16  # grey levels in one cell; noise, flicker and a pixel of shake stay below it
_ROWS_AT_ONCE = 4096


class Fingerprints:
    """Each image is read once."""

    def __init__(self) -> None:
        self._known: dict[Sample, tuple[int, Array]] = {}

    def digest(self, sample: Sample) -> int:
        """Of its pixels, in 64 bits."""
        return self._of(sample)[0]

    def distinct(self, samples: Sequence[Sample], others: Sequence[Sample]) -> list[Sample]:
        """The first of each group of near-copies in `samples`, unless `others` has one too."""
        if not samples:
            return []
        ours, is_copy = self._thumbnails(samples), np.zeros(len(samples), bool)
        for start in range(0, len(others), _ROWS_AT_ONCE):
            theirs = self._thumbnails(others[start : start + _ROWS_AT_ONCE])
            is_copy |= _near_copies(ours, theirs).any(axis=1)
        for row, copies in enumerate(_near_copies(ours, ours)):
            is_copy[row] |= (copies[:row] & ~is_copy[:row]).any()
        return [sample for sample, copy in zip(samples, is_copy, strict=True) if not copy]

    def _thumbnails(self, samples: Sequence[Sample]) -> Array:
        cells = np.stack([self._of(sample)[1] for sample in samples]).astype(np.float32)
        return np.asarray(cells - cells.mean(axis=1, keepdims=True))

    def _of(self, sample: Sample) -> tuple[int, Array]:
        if sample not in self._known:
            try:
                image = sample.read()
            except FrameError:  # reported when it is used
                image = np.frombuffer(hashlib.sha384(sample.name.encode()).digest(), np.uint8)
                image = image.reshape(4, 4, 3)
            self._known[sample] = pixel_digest(image), _thumbnail(image)
        return self._known[sample]


def pixel_digest(image: Image) -> int:
    return int.from_bytes(hashlib.sha256(image.tobytes()).digest()[:8], "little")


def _thumbnail(image: Image) -> Array:
    return np.asarray(cv2.GaussianBlur(resize(image, *_THUMBNAIL), (0, 0), 0.7)).ravel()


def _near_copies(first: Array, second: Array) -> Array:
    """A matrix product finds the few pairs that are worth comparing cell by cell."""
    squares = (first**2).sum(axis=1)[:, None] + (second**2).sum(axis=1) - 2 * first @ second.T
    near = squares < first.shape[1] * (_CHANGED / 2) ** 2
    for row in np.flatnonzero(near.any(axis=1)):
        near[row, near[row]] = np.abs(second[near[row]] - first[row]).max(axis=1) < _CHANGED
    return np.asarray(near)
