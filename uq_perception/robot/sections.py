"""Where the fingers can close on an object that is not a plain bar: a drill, a key, some pliers."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from uq_perception.arrays import Array
from uq_perception.robot.observations import Observation
from uq_perception.robot.table import CELL

_SLACK = 2  # cells by which a footprint may be off
_RUN, _STEEP = 0.01, 0.45  # metres along the object; and by what share of that its width may change


class Section(NamedTuple):
    middle: float  # along the line on which the fingers close, from the object's centre
    span: float


class Plan:
    """An object's footprint, lying along the rows. Without one, it fills its rectangle."""

    def __init__(self, target: Observation) -> None:
        self._centre = np.ceil(np.array(target.size[:2]) / 2 / CELL).astype(int) + 2 * _SLACK
        self._cells = np.ones(2 * self._centre[::-1] + 1, np.uint8)
        if target.footprint is not None:
            cos, sin = math.cos(target.yaw), math.sin(target.yaw)
            flat = target.footprint.corners[:, :2] - target.position[:2]
            corners = np.rint(flat @ [[cos, -sin], [sin, cos]] / CELL + self._centre)
            self._cells = cv2.fillPoly(self._cells * 0, [corners.astype(np.int32)], 1)

    def is_solid_at(self, slide: float, is_lengthwise: bool) -> bool:
        """On the rectangle's middle line, there and a little to either side."""
        lines = [self._strip(slide + step * _SLACK * CELL, 0, is_lengthwise) for step in (-2, 0, 2)]
        return all(map(_has_middle, lines))

    def tapers_at(self, slide: float, is_lengthwise: bool) -> bool:
        """Fingers that close on a slope squeeze the object out."""
        before, after = (
            self._strip(slide + s * _RUN / 2, 2 * CELL, is_lengthwise).sum() for s in (-1, 1)
        )
        return bool(abs(before - after) * CELL > _STEEP * _RUN)

    def section(self, slide: float, finger_width: float, is_lengthwise: bool) -> Section | None:
        """What lies between the fingers there, unless that is nothing, or has a gap."""
        taken = np.flatnonzero(self._strip(slide, finger_width + 2 * _SLACK * CELL, is_lengthwise))
        line = self._strip(slide, 0, is_lengthwise)
        if not len(taken) or np.diff(taken).max(initial=0) > 1 or not line[round(taken.mean())]:
            return None
        return Section((taken.mean() - len(line) // 2) * CELL, (len(taken) + _SLACK) * CELL)

    def _strip(self, slide: float, width: float, is_lengthwise: bool) -> Array:
        """For each cell on the line along which the fingers close, whether the strip has some."""
        cells = self._cells.T if is_lengthwise else self._cells
        start, end = (
            max(0, cells.shape[1] // 2 + round((slide + s * width / 2) / CELL)) for s in (-1, 1)
        )
        return np.asarray(cells[:, start : end + 1].any(axis=1))


def _has_middle(line: Array) -> bool:
    """A thin object may pass just beside the middle, but not on both sides of it."""
    middle = len(line) // 2
    is_near = line[middle - _SLACK : middle + _SLACK + 1].any()
    return bool(line[middle] or (is_near and line[:middle].any() != line[middle:].any()))
