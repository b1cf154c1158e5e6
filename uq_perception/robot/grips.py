"""Where the open fingers can come down around an object, on any arm. z is up."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from uq_perception.arrays import Array
from uq_perception.geometry.poses import pose_of
from uq_perception.robot.observations import Observation, ObservedFrame
from uq_perception.robot.reasons import CROWDED, NO_HEIGHT, TOO_WIDE, UNSEEN
from uq_perception.robot.sections import Plan, Section
from uq_perception.robot.settings import BehaviourSettings
from uq_perception.robot.table import CELL, TableMap

_CLEARANCES = (0.008, 0.005)  # metres on each side of the object: as usual, and beside a neighbour
_LEAST_CLEARANCE = 0.002  # for an object that is nearly as wide as the gripper
_ENOUGH_ROOM, _LEAST_ROOM = 0.008, 0.002  # between a finger and anything else
_SLIDES = (0.0, 0.15, -0.15, 0.3, -0.3)  # of an object's length, from its balance point
_SQUAT = 1.3  # length over width; a nut's sides slope where its footprint is too coarse to show it
_SECTIONS = sorted(np.linspace(-0.4, 0.4, 17).tolist(), key=abs)  # for one that is no plain bar
_MAX_DEPTH = 0.025  # below the object's top: the fingers are no longer


class Grip(NamedTuple):
    position: Array  # between the fingertips
    yaw: float  # the fingers close across a line of this heading
    opening: float  # between them
    height: float  # above the table
    tallest: float  # of the neighbours that the hand must pass over; 0 if they are all low

    @property
    def pose(self) -> Array:
        """4 x 4: the fingers close along y."""
        return pose_of(cv2.Rodrigues(np.array([0.0, 0, self.yaw]))[0], self.position)


class _Way(NamedTuple):
    slide: float
    is_lengthwise: bool
    opening: float
    aside: float = 0.0  # along the line on which the fingers close


def plan_grips(
    target: Observation, table: TableMap, settings: BehaviourSettings
) -> list[Grip] | str:
    """Those that are clear of everything, the best first; or the reason why there is none."""
    if not (top := target.size[2]):
        return NO_HEIGHT
    plain, sections = _ways(target, settings)
    height = max(top / 2, top - _MAX_DEPTH, settings.min_grasp_height)
    centre = target.position + np.array([0, 0, height - top / 2])
    space = _Space(target, table, centre, target.yaw, height, settings)
    rooms = {way: space.room(way) for way in plain}
    if max(rooms.values(), default=0) < _LEAST_ROOM:
        rooms |= {way: space.room(way) for way in sections}
    clear = sorted(
        (w for w in rooms if rooms[w] >= _LEAST_ROOM), key=rooms.__getitem__, reverse=True
    )
    seen = list(filter(space.was_seen, clear))
    if not seen:
        return UNSEEN if clear else CROWDED if rooms else TOO_WIDE
    cos, sin = math.cos(target.yaw), math.sin(target.yaw)
    axes = np.array([[cos, sin, 0], [-sin, cos, 0]])
    return [
        Grip(
            centre + np.array([aside, slide] if turned else [slide, aside]) @ axes,
            target.yaw + turned * math.pi / 2,
            opening,
            height,
            space.tallest,
        )
        for slide, turned, opening, aside in seen
    ]


def is_clear(grip: Grip, target: Observation, table: TableMap, settings: BehaviourSettings) -> bool:
    """For a grip that was planned on an earlier frame."""
    space = _Space(target, table, grip.position, grip.yaw, grip.height, settings)
    return space.room(_Way(0.0, False, grip.opening)) > 0


def grip_from_frame(
    frame: ObservedFrame, index: int, settings: BehaviourSettings
) -> tuple[Array, float] | None:
    """The best grip's pose, in the frame's own coordinates, and its opening."""
    pose = frame.objects[index].pose
    if pose is None or frame.overview is None:
        return None
    upright, table = frame.moved(np.linalg.inv(pose)), TableMap()
    table.add(upright)
    grips = plan_grips(upright.objects[index], table, settings)
    return None if isinstance(grips, str) else (pose @ grips[0].pose, grips[0].opening)


def _opens_for(width: float, settings: BehaviourSettings) -> bool:
    return width + 2 * _LEAST_CLEARANCE <= settings.widest_opening


def _ways(target: Observation, settings: BehaviourSettings) -> tuple[list[_Way], Iterator[_Way]]:
    """Across the whole object, and else across a section of it; each in order of preference."""
    (length, width, _), plan, balance = target.size, Plan(target), _balance_point(target)
    is_squat = length < _SQUAT * width
    slides = [balance + share * length for share in (_SLIDES[:1] if is_squat else _SLIDES)]
    slides = [slide for slide in slides if slide == balance or not plan.tapers_at(slide, False)]
    spans = [(slide, False, width) for slide in slides if abs(slide) <= max(_SLIDES) * length]
    whole = [
        (slide, turned, Section(0.0, span))
        for slide, turned, span in [*spans, (0.0, True, length)]
        if plan.is_solid_at(slide, turned) and _opens_for(span, settings)
    ]

    def sections() -> Iterator[_Way]:
        tries = [(share * length, False) for share in _SECTIONS]
        tries.sort(key=lambda place: abs(place[0] - balance))
        tries += [(share * width, True) for share in _SECTIONS]
        if whole:  # then it can wait for its neighbour to go, so only a firm hold will do
            tries = [at for at in tries if at[1] and not (is_squat or plan.tapers_at(*at))]
        if target.footprint is not None:
            cut = [(*at, plan.section(at[0], settings.finger_width, at[1])) for at in tries]
            yield from _opened(cut, settings)

    return _opened(whole, settings), sections()


def _opened(
    places: Sequence[tuple[float, bool, Section | None]], settings: BehaviourSettings
) -> list[_Way]:
    return [
        _Way(slide, turned, min(opening, settings.widest_opening), section.middle)
        for gap in _CLEARANCES
        for slide, turned, section in places
        if section and _opens_for(section.span, settings)
        for opening in [max(section.span, settings.gripper_gap) + 2 * gap]
    ]


def _balance_point(target: Observation) -> float:
    """The footprint's centroid, along the object from its middle. Held elsewhere, it swings."""
    if target.footprint is None:
        return 0.0
    cells = (target.footprint.corners[:, :2] - target.position[:2]) / CELL
    moments = cv2.moments(cells.astype(np.float32))
    along = moments["m10"] * math.cos(target.yaw) + moments["m01"] * math.sin(target.yaw)
    return round(along / moments["m00"]) * CELL if moments["m00"] else 0.0


class _Space:
    """The room that the hand has around one point."""

    def __init__(
        self,
        target: Observation,
        table: TableMap,
        centre: Array,
        yaw: float,
        height: float,
        settings: BehaviourSettings,
    ) -> None:
        self._settings = settings
        hand = max(
            settings.palm_length / 2, settings.widest_opening / 2 + settings.finger_thickness
        )
        reach = (
            target.size[0] / 2
            + hand
            + max(settings.finger_width, settings.palm_width)
            + _ENOUGH_ROOM
        )
        under_palm = height + settings.finger_length - _ENOUGH_ROOM
        *plans, self.tallest = table.around(target, centre, yaw, reach, higher_than=under_palm)
        self._to_taken, self._to_tall, self._to_beside, self._to_unseen = (
            cv2.distanceTransform(1 - plan, cv2.DIST_L2, 5) * CELL for plan in plans
        )

    def room(self, way: _Way) -> float:
        settings, half = self._settings, way.opening / 2
        if _least(self._to_beside, way, settings.finger_width, -half, half) <= 0:
            return 0.0  # the closing fingers would sweep a neighbour up
        palm = _least(
            self._to_tall,
            way,
            settings.palm_width,
            -settings.palm_length / 2,
            settings.palm_length / 2,
        )
        return min(self._at_fingers(self._to_taken, way), palm, _ENOUGH_ROOM)

    def was_seen(self, way: _Way) -> bool:
        return self._at_fingers(self._to_unseen, way) >= _LEAST_ROOM

    def _at_fingers(self, distances: Array, way: _Way) -> float:
        inner, outer = way.opening / 2, way.opening / 2 + self._settings.finger_thickness
        sides, width = ((inner, outer), (-outer, -inner)), self._settings.finger_width
        return min(_least(distances, way, width, *side) for side in sides)


def _least(distances: Array, way: _Way, width: float, start: float, end: float) -> float:
    """Over a strip of that width, between two places on the line along which the fingers close."""
    edges = (
        np.array(
            [[way.aside + start, way.aside + end], [way.slide - width / 2, way.slide + width / 2]]
        )
        / CELL
    )
    cells = np.rint(edges[::-1] if way.is_lengthwise else edges).astype(int)
    (top, bottom), (left, right) = cells + len(distances) // 2
    return float(distances[top : bottom + 1, left : right + 1].min())
