"""Looks at one spot from several poses: to be shown an object, or to measure the camera's mount."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from uq_perception.arrays import Array, Image
from uq_perception.geometry.agreement import TableReading
from uq_perception.geometry.camera import Camera
from uq_perception.geometry.poses import transform
from uq_perception.robot.kinematics import Kinematics
from uq_perception.robot.settings import BehaviourSettings

_LEAST_HEIGHT = 0.18  # metres, of the gripper above the spot
_OFF_AXIS = 0.2  # the tangent of the angle by which the spot may miss the image's centre


class Shot(NamedTuple):
    joints: Array  # as measured
    image: Image
    camera: Camera
    reading: TableReading


Photograph = Callable[[Array], Shot]
"""Moves the arm to these joints, and takes a picture once it is still."""


def poses_around(
    spot: Array, first: Array, settings: BehaviourSettings, kinematics: Kinematics
) -> list[Array]:
    """`spot` is in the camera's frame at the joints `first`. The most useful poses come first."""
    mount = transform(*settings.camera_mount)
    target = kinematics.forward(first) @ mount @ [*spot, 1]

    def tip_height(joints: Array) -> float:
        return float((kinematics.forward(joints) @ [0, 0, settings.gripper_offset, 1])[2])

    poses = []
    for varied in kinematics.varied(first):
        joints = kinematics.aimed(varied, mount, target[:3])
        seen = np.linalg.solve(kinematics.forward(joints) @ mount, target)
        is_high = tip_height(joints) > target[2] + _LEAST_HEIGHT
        if is_high and np.abs(seen[:2] / seen[2]).max() < _OFF_AXIS:
            poses.append(joints)
    return poses
