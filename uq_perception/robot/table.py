"""One picture of the table, with everything that any look has seen on it. z is up."""

import math
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from uq_perception.arrays import Array
from uq_perception.geometry.footprints import Footprint
from uq_perception.robot.observations import Observation, ObservedFrame

CELL = 0.001  # metres
_SAME_OBJECT = 0.004  # metres by which two looks may disagree on an object's edge
_SAME_LEVEL = 0.008  # metres by which they may disagree on the height of the table
_FRACTION_BITS = 4


class Surroundings(NamedTuple):
    """Square maps of the table around one object, 1 where a cell is:"""

    taken: Array  # by anything else that any look has seen
    tall: Array  # by what is higher than was asked about
    beside: Array  # by the other objects of its own frame, however close
    unseen: Array  # outside every look, or a hole in the depth of each
    tallest: float  # metres: of anything on the maps


class TableMap:
    def __init__(self) -> None:
        self._views: list[tuple[Array, list[Footprint]]] = []  # each with its holes in depth
        self._marks: list[tuple[Footprint, bool]] = []  # in order; false for what was taken away
        self._newest: tuple[Observation, ...] = ()
        self._unclaimed: tuple[Footprint, ...] = ()  # of the newest frame

    def add(self, frame: ObservedFrame) -> None:
        """Nothing is forgotten for not being seen again: a finder may miss it."""
        assert frame.overview
        standing = tuple(one for one in frame.overview.unclaimed if one.height)
        holes = [one for one in frame.overview.unclaimed if not one.height]
        self._views.append((frame.overview.view, holes))
        footprints = [*standing, *filter(None, map(_footprint, frame.objects))]
        self._marks += [(footprint, True) for footprint in footprints]
        self._newest, self._unclaimed = frame.objects, standing

    def supersede(self, earlier: Observation) -> None:
        """A clear sighting of an object makes way for a newer one of the same."""
        self._marks = [mark for mark in self._marks if mark[0] is not earlier.footprint]

    def remove(self, picked: Observation) -> None:
        self._marks.append((_with_margin(picked), False))
        self._marks += [(footprint, True) for footprint in self._besides(picked)]

    def around(
        self, target: Observation, centre: Array, yaw: float, reach: float, higher_than: float
    ) -> Surroundings:
        """Without `target`, which is of the newest frame. The maps' columns run along `yaw`."""
        middle, cos, sin = round(reach / CELL), math.cos(yaw), math.sin(yaw)
        turn = np.array([[cos, -sin], [sin, cos]]) / CELL
        taken, tall, beside, seen = np.zeros((4, 2 * middle + 1, 2 * middle + 1), np.uint8)
        tallest = 0.0

        def draw(plan: Array, corners: Array, value: bool = True) -> bool:
            """Whether any of it may be on the map."""
            cells = (corners[:, :2] - centre[:2]) @ turn + middle
            if is_near := cells.max(axis=0).min() >= 0 and cells.min(axis=0).max() < len(plan):
                fine = np.rint(cells * 2**_FRACTION_BITS).astype(np.int32)
                cv2.fillPoly(plan, [fine], int(value), shift=_FRACTION_BITS)
            return bool(is_near)

        others = self._besides(target)
        marks = [*self._marks, (_with_margin(target), False), *((f, True) for f in others)]
        for footprint, is_there in marks:
            corners, height = footprint.corners, _rise(footprint, target)
            if is_there and height < 0:
                continue
            if draw(taken, corners, is_there) and (height > higher_than or not is_there):
                draw(tall, corners, is_there)
                tallest = max(tallest, height)
        for footprint in others:
            if _rise(footprint, target) >= 0:
                draw(beside, footprint.corners)
        for view, holes in self._views:
            measured = np.zeros_like(seen)
            draw(measured, view)
            for corners, _ in holes:
                draw(measured, corners, False)
            seen |= measured
        return Surroundings(taken, tall, beside, 1 - seen, tallest if tall.any() else 0.0)

    def _besides(self, target: Observation) -> list[Footprint]:
        """All else in the newest frame. It may lie in the target's rectangle, as in an L's."""
        others = (_footprint(other) for other in self._newest if other is not target)
        return [*filter(None, others), *self._unclaimed]


def _rise(other: Footprint, target: Observation) -> float:
    """Its top over the surface that `target` lies on; negative where it ends below that."""
    step = float(other.corners[:, 2].mean() - target.position[2] + target.size[2] / 2)
    if abs(step) < _SAME_LEVEL:
        return other.height
    top = step + other.height
    return -1.0 if other.height and top < _SAME_OBJECT else max(top, 0.0)


def _footprint(found: Observation) -> Footprint | None:
    if found.footprint or found.pose is None:
        return found.footprint
    return Footprint(found.base, found.size[2])


def _with_margin(found: Observation) -> Footprint:
    length, width, height = found.size
    grown = length + 2 * _SAME_OBJECT, width + 2 * _SAME_OBJECT, height
    return Footprint(replace(found, size=grown).base, 0.0)
