"""Keeps an object's id from frame to frame, and its scores for as long as its pixels stay."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from uq_perception.arrays import Array, Image
from uq_perception.uncertainty.scores import Scores
from uq_perception.vision.box import Box, match
from uq_perception.vision.crop import resample

_MIN_IOU = 0.3
_MAX_MISSED = 5  # frames for which a hidden object keeps its id
_MAX_REUSES = 30
_STILL_IOU = 0.9
_STILL_SIZE = 0.03
_CELLS = 24  # along each side; a cell's mean is far steadier than a pixel
_STILL_LEVELS = 6


@dataclass
class _Judgement:
    box: Box
    size: Array
    appearance: Image
    scores: Scores
    reuses: int = 0


@dataclass
class Track:
    id: int
    box: Box
    missed: int = 0
    _judgement: _Judgement | None = None

    def remember(self, image: Image, size: Array, scores: Scores) -> None:
        self._judgement = _Judgement(self.box, size, _appearance(image, self.box), scores)

    def recall(self, image: Image, size: Array) -> Scores | None:
        """The last scores, unless anything has changed since they were computed.

        The comparison is always with that frame, so a slow change cannot creep past it.
        """
        past = self._judgement
        if (
            past is None
            or past.reuses >= _MAX_REUSES
            or past.box.iou(self.box) < _STILL_IOU
            or not np.allclose(past.size, size, rtol=_STILL_SIZE)
            or cv2.absdiff(past.appearance, _appearance(image, past.box)).max() > _STILL_LEVELS
        ):
            return None
        past.reuses += 1
        return past.scores

    def forget(self) -> None:
        self._judgement = None


class Tracker:
    def __init__(self) -> None:
        self._tracks: list[Track] = []
        self._ids = itertools.count(1)

    def clear(self, keep_ids: bool = False) -> None:
        """Forget all scores, and unless told otherwise all tracks. No id is given out twice."""
        for track in self._tracks:
            track.forget()
        if not keep_ids:
            self._tracks = []

    def update(self, boxes: Sequence[Box]) -> list[Track]:
        """One track for each box."""
        pairs = match(boxes, [track.box for track in self._tracks], _MIN_IOU)
        seen = [
            self._tracks[pairs[index]] if index in pairs else Track(next(self._ids) % 2**32, box)
            for index, box in enumerate(boxes)
        ]
        for track, box in zip(seen, boxes, strict=True):
            track.box, track.missed = box, 0
        hidden = [t for index, t in enumerate(self._tracks) if index not in pairs.values()]
        for track in hidden:
            track.missed += 1
            track.forget()
        self._tracks = seen + [track for track in hidden if track.missed <= _MAX_MISSED]
        return seen


def _appearance(image: Image, box: Box) -> Image:
    return resample(image, box.grown(1.2), _CELLS, _CELLS)
