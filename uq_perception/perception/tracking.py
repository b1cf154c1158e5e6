"""Keeps an object's id from frame to frame, and its passes for as long as its pixels stay."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import cv2
import numpy as np

from uq_perception.arrays import Array, Image
from uq_perception.flag.passes import PassOutputs
from uq_perception.geometry.box import Box, match
from uq_perception.geometry.resampling import shrink
from uq_perception.perception.measuring import Look
from uq_perception.perception.motion import STILL_LEVELS

MAX_REUSES = 150
_MIN_IOU = 0.3
_MIN_LIKENESS = 0.3  # correlation; glare, blur and a loose box leave more than this
_SAME_PART = 0.7  # below this it keeps its id, and the record counts it as another object
_MAX_MISSED = 30  # frames for which a hidden object keeps its id
_MAX_GAP_NS = 10**9  # between frames; over a longer one, anything may have been swapped
_DUE = 100  # reuses, from which on objects take turns to be scored again
_RETRIALS = 9  # frames that are scored afresh when a flag clears, so that the gate can count them
_STILL_IOU, _FOLLOWED_IOU = 0.9, 0.8  # a finder's boxes vary with where in the frame they lie
_SLIP = 0.08  # of a cell: the error in following the camera
_STILL_SIZE = 0.03
_CELLS = 24  # along each side
_AROUND = 1.2  # of a box: what lies against an object is part of its appearance


@dataclass(frozen=True)
class _Scored:
    """An object as it was when its passes were run. The box follows the camera."""

    box: Box
    appearance: Image
    in_frame: Array  # which of its cells were
    is_cut_off: bool
    is_followed: bool = False


@dataclass(eq=False)
class Track:
    id: int
    box: Box
    appearance: Image
    is_new: bool = True
    missed: int = 0
    arrival: int = 0  # goes up when its place was seen without it, or it changed at a stroke
    size: float = math.nan  # when `passes` were run
    look: Look | None = None  # likewise
    passes: dict[int, PassOutputs] = field(default_factory=dict)  # by the first pass of each stage
    scored_at: int = 0  # likewise: the image's stamp, in nanoseconds
    reuses: int = 0
    _scored: _Scored | None = None
    _retrials: int = 0
    _was_flagged: bool = False

    def is_unchanged(self, image: Image, camera_moves: bool) -> bool:
        """The comparison is always with the scored frame, so a slow change cannot creep past it."""
        scored = self._scored
        if not scored or self.reuses > MAX_REUSES or self._retrials:
            return False
        if scored.is_cut_off != self.box.is_cut_off(image):
            return False
        if scored.is_cut_off and self._was_flagged and camera_moves:
            return True  # it changes with every frame, and stays refused until it is whole
        if scored.box.iou(self.box) < (_FOLLOWED_IOU if scored.is_followed else _STILL_IOU):
            return False
        now = self.appearance if scored.box == self.box else _appearance(image, scored.box)
        change = cv2.absdiff(scored.appearance, now)
        if scored.is_followed:
            contrast = cv2.morphologyEx(scored.appearance, cv2.MORPH_GRADIENT, np.ones((3, 3)))
            change = cv2.addWeighted(change, 1, contrast, -_SLIP, 0)
            change[~(scored.in_frame & _cells_in_frame(image, scored.box))] = 0
        return bool(change.max() <= STILL_LEVELS)

    def has_size(self, size: float) -> bool:
        if math.isnan(size) or math.isnan(self.size):
            return math.isnan(size) and math.isnan(self.size)
        return abs(self.size - size) <= _STILL_SIZE * size

    def renew(self, image: Image, look: Look, stamp_ns: int) -> None:
        in_frame = _cells_in_frame(image, self.box)
        self._scored = _Scored(self.box, self.appearance, in_frame, self.box.is_cut_off(image))
        self.look, self.passes, self.scored_at, self.reuses = look, {}, stamp_ns, 0
        self._retrials = max(0, self._retrials - 1)

    def follow(self, shift: Array) -> None:
        self.box = self.box.moved(*shift)
        if self._scored and self.look:
            self._scored = replace(
                self._scored, box=self._scored.box.moved(*shift), is_followed=True
            )
            if self.look.rim is not None:
                self.look = self.look._replace(rim=self.look.rim + shift)

    def note_flag(self, flagged: bool) -> None:
        if self._was_flagged and not flagged:
            self._retrials = _RETRIALS
        self._was_flagged = flagged

    def forget(self) -> None:
        self._scored = None


class Tracker:
    def __init__(self) -> None:
        self._tracks: list[Track] = []
        self._ids, self.stamp_ns = itertools.count(1), 0

    def clear(self, keep_ids: bool = False) -> None:
        """Forget all passes, and unless told otherwise all tracks. No id is given out twice."""
        for track in self._tracks:
            track.forget()
        if not keep_ids:
            self._tracks = []

    def note_time(self, time_ns: int) -> None:
        """A late or unstamped frame keeps the ids, and so what the gate remembers of them."""
        step = time_ns - self.stamp_ns
        if not 0 <= step <= _MAX_GAP_NS:
            self.clear(keep_ids=not time_ns or step > -_MAX_GAP_NS)
        self.stamp_ns = time_ns or self.stamp_ns

    def follow(self, shift: Array) -> None:
        """The whole picture has moved by so many pixels."""
        for track in self._tracks:
            track.follow(shift)

    def update(self, image: Image, boxes: Sequence[Box]) -> list[Track]:
        """One track for each box. What looks quite different is another object in that place."""
        pairs = match(boxes, [track.box for track in self._tracks], _MIN_IOU)
        seen = []
        for index, box in enumerate(boxes):
            appearance = _appearance(image, box)
            track = self._tracks[pairs[index]] if index in pairs else None
            if track and (likeness := _likeness_to(track, appearance, image)) >= _MIN_LIKENESS:
                is_whole = not (box.is_cut_off(image) or track.box.is_cut_off(image))
                track.arrival += is_whole and likeness < _SAME_PART
                track.box, track.appearance, track.is_new, track.missed = box, appearance, False, 0
            else:
                track = Track(next(self._ids) % 2**32, box, appearance)
            seen.append(track)
        hidden = [t for index, t in enumerate(self._tracks) if index not in pairs.values()]
        for track in hidden:
            is_covered = any(track.box.intersection(box).area > track.box.area / 2 for box in boxes)
            if not (is_covered or track.box.is_cut_off(image)):
                track.arrival += (
                    _likeness(track.appearance, _appearance(image, track.box)) < _SAME_PART
                )
            track.missed += 1
            track.forget()
        self._tracks = seen + [track for track in hidden if track.missed <= _MAX_MISSED]
        return seen


def to_score(tracks: Sequence[Track], image: Image, camera_moves: bool) -> list[Track]:
    """Those that changed; or else the one that is most due, so that no frame pays for all."""
    changed = [track for track in tracks if not track.is_unchanged(image, camera_moves)]
    due = [track for track in tracks if track.reuses >= _DUE]
    return changed or sorted(due, key=lambda track: -track.reuses)[:1]


def _appearance(image: Image, box: Box) -> Image:
    """To a fraction of a pixel, since a camera does not move by whole ones."""
    size = max(1, round(_AROUND * box.width)), max(1, round(_AROUND * box.height))
    x, y = box.centre
    return shrink(cv2.getRectSubPix(image, size, (x - 0.5, y - 0.5)), _CELLS, _CELLS)


def _cells_in_frame(image: Image, box: Box) -> Array:
    window, shares = box.grown(_AROUND), np.arange(_CELLS + 1) / _CELLS
    rows, columns = (
        (edges[:-1] >= 0) & (edges[1:] <= side)
        for edges, side in (
            (window.y + window.height * shares, image.shape[0]),
            (window.x + window.width * shares, image.shape[1]),
        )
    )
    return np.asarray(rows[:, None] & columns)


def _likeness_to(track: Track, appearance: Image, image: Image) -> float:
    """In its new box, if it has moved; or in its old one, if only the box has."""
    likeness = _likeness(track.appearance, appearance)
    if likeness >= _SAME_PART:
        return likeness
    return max(likeness, _likeness(track.appearance, _appearance(image, track.box)))


def _likeness(first: Image, second: Image) -> float:
    if cv2.norm(first, second, cv2.NORM_INF) <= STILL_LEVELS:
        return 1.0
    return float(cv2.matchTemplate(first, second, cv2.TM_CCOEFF_NORMED)[0, 0])
