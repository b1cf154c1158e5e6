"""Keeps an object's id from frame to frame, and its passes for as long as its pixels stay."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import cv2
import numpy as np

from uq_perception.arrays import Image
from uq_perception.uncertainty.passes import PassOutputs
from uq_perception.vision.box import Box, match
from uq_perception.vision.crop import resample, resize

_MIN_IOU = 0.3
_MIN_LIKENESS = 0.3  # correlation; glare, blur and a loose box leave more than this
_MAX_MISSED = 30  # frames for which a hidden object keeps its id
_MAX_REUSES = 30
_RETRIALS = 9  # frames that are scored afresh when a flag clears, so that the gate can count them
_STILL_IOU = 0.9
_STILL_SIZE = 0.03
_CELLS = 24  # along each side; a cell's mean is far steadier than a pixel
_FRAME_CELLS = (80, 60)
_STILL_LEVELS = 6


@dataclass(eq=False)
class Track:
    id: int
    box: Box
    appearance: Image
    is_new: bool = True
    missed: int = 0
    size: float = math.nan  # when `passes` were run
    passes: dict[int, PassOutputs] = field(default_factory=dict)  # by the first pass of each stage
    _scored: tuple[Box, Image] | None = None  # the box and the appearance then
    _reuses: int = 0
    _retrials: int = 0
    _was_flagged: bool = False

    def is_unchanged(self, image: Image) -> bool:
        """The comparison is always with the scored frame, so a slow change cannot creep past it."""
        if not self._scored or self._reuses >= _MAX_REUSES or self._retrials:
            return False
        box, appearance = self._scored
        now = self.appearance if box == self.box else _appearance(image, box)
        return (
            box.iou(self.box) >= _STILL_IOU and cv2.absdiff(appearance, now).max() <= _STILL_LEVELS
        )

    def refresh(self, size: float, may_reuse: bool) -> None:
        """Drop the passes, unless the pixels and the size are as when they were run."""
        if may_reuse and np.isclose(self.size, size, rtol=_STILL_SIZE, equal_nan=True):
            self._reuses += 1
            return
        self.size, self.passes, self._reuses = size, {}, 0
        self._scored, self._retrials = (self.box, self.appearance), max(0, self._retrials - 1)

    def note_flag(self, flagged: bool) -> None:
        if self._was_flagged and not flagged:
            self._retrials = _RETRIALS
        self._was_flagged = flagged

    def forget(self) -> None:
        self._scored = None


class StillFrame:
    """The boxes of a frame, which hold for as long as no part of the picture changes."""

    def __init__(self, image: Image, boxes: Sequence[Box]) -> None:
        self.boxes, self._shape, self._cells = boxes, image.shape, _frame_cells(image)
        self._uses = itertools.count(1)

    def holds_for(self, image: Image) -> bool:
        if image.shape != self._shape or next(self._uses) > _MAX_REUSES:
            return False
        return bool(cv2.absdiff(self._cells, _frame_cells(image)).max() <= _STILL_LEVELS)


class Tracker:
    def __init__(self) -> None:
        self._tracks: list[Track] = []
        self._ids = itertools.count(1)

    def clear(self, keep_ids: bool = False) -> None:
        """Forget all passes, and unless told otherwise all tracks. No id is given out twice."""
        for track in self._tracks:
            track.forget()
        if not keep_ids:
            self._tracks = []

    def update(self, image: Image, boxes: Sequence[Box]) -> list[Track]:
        """One track for each box. What looks quite different is another object in that place."""
        pairs = match(boxes, [track.box for track in self._tracks], _MIN_IOU)
        seen = []
        for index, box in enumerate(boxes):
            appearance = _appearance(image, box)
            track = self._tracks[pairs[index]] if index in pairs else None
            if track and _is_alike(track, appearance, image):
                track.box, track.appearance, track.is_new, track.missed = box, appearance, False, 0
            else:
                track = Track(next(self._ids) % 2**32, box, appearance)
            seen.append(track)
        hidden = [t for index, t in enumerate(self._tracks) if index not in pairs.values()]
        for track in hidden:
            track.missed += 1
            track.forget()
        self._tracks = seen + [track for track in hidden if track.missed <= _MAX_MISSED]
        return seen


def _frame_cells(image: Image) -> Image:
    return resize(image, *_FRAME_CELLS)


def _appearance(image: Image, box: Box) -> Image:
    return resample(image, box.grown(1.2), _CELLS, _CELLS)


def _is_alike(track: Track, appearance: Image, image: Image) -> bool:
    """In its new box, if it has moved; or in its old one, if only the box has."""
    return _likeness(track.appearance, appearance) >= _MIN_LIKENESS or (
        _likeness(track.appearance, _appearance(image, track.box)) >= _MIN_LIKENESS
    )


def _likeness(first: Image, second: Image) -> float:
    if np.array_equal(first, second):
        return 1.0
    return float(cv2.matchTemplate(first, second, cv2.TM_CCOEFF_NORMED)[0, 0])
