"""Looks at one spot from several poses: to be shown an object, or to measure the camera's mount."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from uq_perception.arrays import Array, Image
from uq_perception.geometry.camera import Camera
from uq_perception.geometry.poses import transform
from uq_perception.geometry.tabletop import TableReading
from uq_perception.robot.settings import BehaviourSettings
from uq_perception.robot.youbot import kinematics

# In radians from the first look pose: of the shoulder, the elbow and the wrist's roll.
_CHANGES = (
    *((0.0, 0.0, 0.3), (0.25, -0.35, 0.0), (0.0, 0.0, -0.3), (-0.3, 0.3, 0.0), (0.0, -0.15, 0.0)),
    *((0.2, -0.2, 0.45), (0.2, -0.2, -0.45), (-0.25, 0.3, -0.4), (-0.25, 0.3, 0.4)),
    *((0.35, -0.4, 0.2), (0.35, -0.4, -0.2), (0.0, 0.1, -0.55), (0.0, 0.1, 0.55)),
)
_LEAST_HEIGHT = 0.18  # metres, of the gripper above the spot
_OFF_AXIS = 0.2  # the tangent of the angle by which the spot may miss the image's centre


class Shot(NamedTuple):
    joints: Array  # as measured
    image: Image
    camera: Camera
    reading: TableReading


Photograph = Callable[[Array], Shot]
"""Moves the arm to these joints, and takes a picture once it is still."""


def poses_around(spot: Array, first: Array, settings: BehaviourSettings) -> list[Array]:
    """`spot` is in the camera's frame at the joints `first`. The most useful poses come first."""
    mount = transform(*settings.camera_mount)
    target = kinematics.forward(first) @ mount @ [*spot, 1]

    def tip_height(joints: Array) -> float:
        return float((kinematics.forward(joints) @ [0, 0, settings.gripper_offset, 1])[2])

    poses = []
    for shoulder, elbow, roll in _CHANGES:
        joints = kinematics.aimed(
            first + np.array([0, shoulder, elbow, 0, roll]), mount, target[:3]
        )
        seen = np.linalg.solve(kinematics.forward(joints) @ mount, target)
        is_high = tip_height(joints) > target[2] + _LEAST_HEIGHT
        if is_high and np.abs(seen[:2] / seen[2]).max() < _OFF_AXIS:
            poses.append(joints)
    return poses
