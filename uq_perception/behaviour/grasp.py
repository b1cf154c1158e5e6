"""Plans one grasp from above, and one release over the tray."""

import math
from dataclasses import dataclass

import numpy as np

from uq_perception.arrays import Array
from uq_perception.behaviour.history import Sighting
from uq_perception.behaviour.kinematics import Kinematics
from uq_perception.behaviour.reasons import NO_HEIGHT, TOO_WIDE, UNREACHABLE
from uq_perception.behaviour.settings import BehaviourSettings

_CLEARANCE, _LEAST_CLEARANCE = 0.008, 0.002  # metres, on each side of the object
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

    def grasp(self, sighting: Sighting) -> Grasp | str:
        """Or the reason why there is none."""
        settings, (_, width, measured) = self.settings, sighting.observation.size
        top = measured if measured > 0 else settings.heights.get(sighting.observation.label)
        if top is None:
            return NO_HEIGHT
        needed = (width - settings.gripper_gap) / 2
        if needed + _LEAST_CLEARANCE > settings.gripper_stroke:
            return TOO_WIDE
        height = max(top / 2, top - _MAX_DEPTH, settings.min_grasp_height)
        position = sighting.position + np.array([0, 0, height - measured / 2])
        descent = self._descent(position, sighting.yaw, settings.max_tilt)
        if descent is None:
            return UNREACHABLE
        return Grasp(descent, min(max(needed, 0) + _CLEARANCE, settings.gripper_stroke), height)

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
