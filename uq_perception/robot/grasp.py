"""The arm's way down to a grip, and down to a slot of the tray."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from uq_perception.arrays import Array
from uq_perception.robot.grips import Grip
from uq_perception.robot.kinematics import Kinematics
from uq_perception.robot.settings import BehaviourSettings

_DROP, _HEADROOM = 0.002, 0.01  # metres
_SHARES = np.linspace(1, 0, 5)  # of the approach height, at each point of a descent
_APPROACH_TILT = math.radians(35)  # high up, the arm cannot reach as far with the gripper upright


@dataclass(frozen=True)
class Grasp:
    grip: Grip
    descent: list[Array]  # joints, from above down to the object
    finger_position: float


@dataclass(frozen=True)
class GraspPlanner:
    kinematics: Kinematics
    settings: BehaviourSettings

    def grasp(self, grips: Sequence[Grip]) -> Grasp | None:
        """With the first grip that the arm can reach."""
        for grip in grips:
            # What is lifted must clear the neighbours too.
            rise = max(self.settings.approach_height, grip.tallest + _HEADROOM)
            if descent := self._descent(grip.position, grip.yaw, rise):
                return Grasp(grip, descent, (grip.opening - self.settings.gripper_gap) / 2)
        return None

    def release(self, slot: Sequence[float], height: float) -> list[Array] | None:
        """Long objects end up pointing at the arm, so that they lie side by side."""
        position = np.add(slot, [0, 0, height + _DROP])
        return self._descent(
            position, self.kinematics.bearing_of(position), self.settings.approach_height
        )

    def ascent(self, joints: Array) -> list[Array]:
        """Straight up, for a gripper that was stopped among objects."""
        if self.fingertips(joints)[2] > self.fingertips(self.settings.carry)[2] - _HEADROOM:
            return []
        heights, offset = (
            _SHARES[-2::-1] * self.settings.approach_height,
            self.settings.gripper_offset,
        )
        path = (self.kinematics.raised(joints, height, offset) for height in heights)
        return [point for point in path if point is not None]

    def fingertips(self, joints: Array) -> Array:
        return (self.kinematics.forward(joints) @ [0, 0, self.settings.gripper_offset, 1])[:3]

    def _descent(self, position: Array, yaw: float, rise: float) -> list[Array] | None:
        path, max_tilt = [], self.settings.max_tilt
        for share in _SHARES:
            point = position + np.array([0, 0, share * rise])
            tilt = max(max_tilt, _APPROACH_TILT) if share else max_tilt
            joints = self.kinematics.inverse(point, yaw, self.settings.gripper_offset, tilt)
            if joints is None:
                return None
            path.append(joints)
        return path
