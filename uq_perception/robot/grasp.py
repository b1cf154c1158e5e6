"""Plans one grasp from above, and one release over the tray."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from uq_perception.arrays import Array
from uq_perception.robot.grip import Grip
from uq_perception.robot.history import Sighting
from uq_perception.robot.kinematics import Kinematics
from uq_perception.robot.reasons import CROWDED, NO_HEIGHT, TOO_WIDE, UNREACHABLE
from uq_perception.robot.settings import BehaviourSettings

_CLEARANCE, _LEAST_CLEARANCE = 0.008, 0.002  # metres, on each side of the object
_TIGHT_CLEARANCE = 0.005  # beside a neighbour
_ENOUGH_ROOM = 0.005  # between a finger and a neighbour
_SLIDES = (0.0, 0.15, -0.15, 0.3, -0.3)  # of an object's length, from its middle
_MAX_DEPTH = 0.025  # below the object's top: the fingers are no longer
_DROP = 0.002
_SHARES = np.linspace(1, 0, 5)  # of the approach height, at each point of a descent
_APPROACH_TILT = math.radians(35)  # high up, the arm cannot reach as far with the gripper upright


@dataclass(frozen=True)
class Grasp:
    descent: list[Array]  # joints, from above down to the object
    finger_position: float
    height: float  # of the gripper, above the table


@dataclass(frozen=True)
class GraspPlanner:
    kinematics: Kinematics
    settings: BehaviourSettings

    def grasp(self, sighting: Sighting, neighbours: Sequence[Sighting] = ()) -> Grasp | str:
        """Or the reason why there is none."""
        settings, (_, width, measured) = self.settings, sighting.observation.size
        top = measured if measured > 0 else settings.heights.get(sighting.observation.label)
        if top is None:
            return NO_HEIGHT
        if not self._opens_for(width):
            return TOO_WIDE
        height = max(top / 2, top - _MAX_DEPTH, settings.min_grasp_height)
        reason = CROWDED
        for grip in self._clear_grips(sighting, neighbours):
            position = np.array([*grip.centre, sighting.position[2] + height - measured / 2])
            if descent := self._descent(position, grip.yaw, settings.max_tilt):
                return Grasp(descent, (grip.opening - settings.gripper_gap) / 2, height)
            reason = UNREACHABLE
        return reason

    def _opens_for(self, width: float) -> bool:
        needed = (width - self.settings.gripper_gap) / 2
        return needed + _LEAST_CLEARANCE <= self.settings.gripper_stroke

    def _clear_grips(self, sighting: Sighting, neighbours: Sequence[Sighting]) -> list[Grip]:
        """Those whose fingers miss every neighbour: the usual one first, if it has room."""
        settings, (length, width, _) = self.settings, sighting.observation.size
        along = np.array([math.cos(sighting.yaw), math.sin(sighting.yaw)])
        ways = [(share * length, 0.0, width) for share in _SLIDES]
        ways += [(0.0, math.pi / 2, length)] if self._opens_for(length) else []
        grips = [
            Grip(
                sighting.position[:2] + slide * along,
                sighting.yaw + turn,
                min(
                    max(span, settings.gripper_gap) + 2 * clearance,
                    settings.gripper_gap + 2 * settings.gripper_stroke,
                ),
            )
            for clearance in (_CLEARANCE, _TIGHT_CLEARANCE)
            for slide, turn, span in ways
        ]
        rooms = [min(grip.room(neighbours, settings), _ENOUGH_ROOM) for grip in grips]
        return [
            grips[row] for row in np.argsort(np.negative(rooms), kind="stable") if rooms[row] > 0
        ]

    def release(self, slot: Array, height: float) -> list[Array] | None:
        """Long objects end up pointing at the arm, so that they lie side by side."""
        position = slot + np.array([0, 0, height + _DROP])
        return self._descent(position, self.kinematics.bearing_of(slot), self.settings.max_tilt)

    def ascent(self, joints: Array) -> list[Array]:
        """Straight up, for a gripper that an interrupted goal left among objects."""
        offset, tip = self.settings.gripper_offset, [0, 0, self.settings.gripper_offset, 1]
        now, carrying = (self.kinematics.forward(q) @ tip for q in (joints, self.settings.carry))
        if now[2] > carrying[2] - _CLEARANCE:
            return []
        heights = _SHARES[-2::-1] * self.settings.approach_height
        path = (self.kinematics.raised(joints, height, offset) for height in heights)
        return [point for point in path if point is not None]

    def _descent(self, position: Array, yaw: float, max_tilt: float) -> list[Array] | None:
        path = []
        for share in _SHARES:
            point = position + np.array([0, 0, share * self.settings.approach_height])
            tilt = max(max_tilt, _APPROACH_TILT) if share else max_tilt
            joints = self.kinematics.inverse(point, yaw, self.settings.gripper_offset, tilt)
            if joints is None:
                return None
            path.append(joints)
        return path
