"""Looks at one spot from several poses: to be shown an object, or to measure the camera's mount."""

from collections.abc import Callable
from itertools import islice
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
_TURNS = (0.55, 0.45, 0.35, 0.25, 0.15)  # radians about the arm's base
_MARGIN = 0.2  # of the image, between its edge and a spot that is seen from the side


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
        seen = seen_from(joints, spot, first, settings, kinematics)
        is_high = tip_height(joints) > target[2] + _LEAST_HEIGHT
        if is_high and np.abs(seen[:2] / seen[2]).max() < _OFF_AXIS:
            poses.append(joints)
    return poses


def poses_beside(
    spot: Array, first: Shot, settings: BehaviourSettings, kinematics: Kinematics
) -> list[Array]:
    """Turned to each side, and not aimed. During a pick most parts are seen so, at a slant."""
    size = np.array([first.camera.width, first.camera.height])
    bearing = kinematics.bearing_of(kinematics.forward(first.joints)[:3, 3])

    def shows_it(joints: Array) -> bool:
        seen = seen_from(joints, spot, first.joints, settings, kinematics)
        shares = first.camera.pixels(seen[None])[0] / size
        return bool(np.abs(shares - 0.5).max() < 0.5 - _MARGIN)

    turned = (
        (kinematics.facing(first.joints, bearing + side * turn) for turn in _TURNS)
        for side in (1, -1)
    )
    return [pose for poses in turned for pose in islice(filter(shows_it, poses), 1)]


def seen_from(
    joints: Array, spot: Array, first: Array, settings: BehaviourSettings, kinematics: Kinematics
) -> Array:
    """`spot`, from the camera's frame at the joints `first` to its frame at `joints`."""
    before, now = (
        kinematics.forward(x) @ transform(*settings.camera_mount) for x in (first, joints)
    )
    return np.asarray(np.linalg.solve(now, before @ [*spot, 1])[:3])
