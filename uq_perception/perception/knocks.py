"""Notices that a fixed camera has moved, from the picture that it took when it was measured."""

import io
from pathlib import Path

import cv2
import numpy as np
import PIL.Image

from uq_perception.arrays import Array, Image
from uq_perception.errors import UQError
from uq_perception.geometry.polygons import drawn
from uq_perception.geometry.resampling import shrink
from uq_perception.io.images import opened

_WIDTH = 640  # pixels, at which pictures are compared
_MOST_SHIFT = 2.0  # of those pixels
_FEWEST_MARKS, _STILL_SHARE = 15, 0.25
_LEAST_SPREAD = 0.3  # of the picture; marks that lie closer together may all be on one thing
_PATCH, _CELL = 21, 16  # pixels around a mark; and between marks
_PERIOD_NS = 500_000_000


def reference_png(image: Image, left_out: Array) -> bytes:
    """`left_out` is the outline of what will not stay, such as the board. It is transparent."""
    grey, file = _small(image), io.BytesIO()
    is_kept = 1 - drawn(left_out * grey.shape[1] / image.shape[1], grey.shape)
    PIL.Image.fromarray(np.dstack([grey, 255 * is_kept])).save(file, "PNG")
    return file.getvalue()


class KnockMonitor:
    """Once it has moved, only a picture that shows it back in place ends the problem."""

    def __init__(self, reference: Path) -> None:
        self.shift: float | None = None  # in pixels of 640; None while the picture cannot tell
        self._orb = cv2.ORB.create(
            4000, nlevels=1, edgeThreshold=_PATCH, patchSize=_PATCH, fastThreshold=7
        )
        self._checked_ns = -_PERIOD_NS
        if not reference.is_file():
            raise UQError(
                f"camera_view: {reference} is missing; put it back, or run `fixed-camera`"
            )
        with opened(reference) as picture:
            grey, is_kept = cv2.split(np.asarray(picture.convert("LA")))
        self._marks = self._marks_in(grey, cv2.erode(is_kept, np.ones((_PATCH,) * 2, np.uint8)))

    @property
    def problem(self) -> str:
        if (self.shift or 0) <= _MOST_SHIFT:
            return ""
        return (
            f"the camera has moved, by {self.shift:.0f} pixels in {_WIDTH}, so there are no poses; "
            "run `uq-perception fixed-camera` again and restart the node, or if a belt fills the "
            "view, empty camera_view"
        )

    def __str__(self) -> str:
        if self.shift is None:
            return "the picture cannot show it"
        return "moved" if self.problem else "in place"

    def observe(self, image: Image, time_ns: int) -> None:
        if time_ns and abs(time_ns - self._checked_ns) < _PERIOD_NS:
            return
        self._checked_ns = time_ns
        (before, earlier), (now, present) = self._marks, self._marks_in(_small(image))
        shift = None
        if min(len(before), len(now)) >= _FEWEST_MARKS:
            pairs = cv2.BFMatcher(cv2.NORM_HAMMING, crossCheck=True).match(earlier, present)
            shift = _shift(before[[x.queryIdx for x in pairs]], now[[x.trainIdx for x in pairs]])
        if shift is not None or not self.problem:
            self.shift = shift

    def _marks_in(self, grey: Array, mask: Array | None = None) -> tuple[Array, Array]:
        """The best in each cell of a grid, or a shiny part would get them all."""
        ranked = sorted(self._orb.detect(grey, mask), key=lambda mark: mark.response)
        best = {(mark.pt[0] // _CELL, mark.pt[1] // _CELL): mark for mark in ranked}
        marks, descriptions = self._orb.compute(grey, list(best.values()))
        return np.array([mark.pt for mark in marks], np.float32), descriptions


def _shift(before: Array, now: Array) -> float | None:
    """A belt or a tray moves some marks. Only a knock leaves none of them in place."""
    if len(before) < _FEWEST_MARKS:
        return None
    shifts = np.linalg.norm(now - before, axis=1)
    _, agree = cv2.findHomography(before, now, cv2.RANSAC, 2.0)
    most = np.zeros(len(before), bool) if agree is None else agree.ravel() > 0
    still = np.count_nonzero(shifts <= _MOST_SHIFT / 2)
    if still >= max(_FEWEST_MARKS, _STILL_SHARE * most.sum()):
        return 0.0
    if most.sum() < _FEWEST_MARKS or np.ptp(before[most], axis=0).max() < _LEAST_SPREAD * _WIDTH:
        return None
    return float(np.median(shifts[most]))


def _small(image: Image) -> Array:
    height = max(1, round(image.shape[0] * _WIDTH / image.shape[1]))
    return np.asarray(cv2.cvtColor(shrink(image, _WIDTH, height), cv2.COLOR_RGB2GRAY))
