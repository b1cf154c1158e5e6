"""Plans one grasp from above, and one release over the tray."""

import math
from dataclasses import dataclass

import numpy as np

from uq_perception.arrays import Array
from uq_perception.behaviour.gate import TOO_WIDE, UNREACHABLE
from uq_perception.behaviour.history import Sighting
from uq_perception.behaviour.settings import BehaviourSettings
from uq_perception.behaviour.youbot import kinematics

_CLEARANCE, _LEAST_CLEARANCE = 0.008, 0.002  # metres, on each side of the object
_MAX_DEPTH = 0.025  # below the object's top: the fingers are no longer
_DROP = 0.002
_DESCENT_POINTS = 5
_APPROACH_TILT = math.radians(35)  # high up, the arm cannot reach as far with the gripper upright


@dataclass(frozen=True)
class Grasp:
    descent: list[Array]  # joints, from above down to the object
    finger_position: float
    height: float  # of the gripper, above the table


def plan_grasp(sighting: Sighting, settings: BehaviourSettings) -> Grasp | str:
    """Or the reason why there is none."""
    size = sighting.message.size
    needed = (size.y - settings.gripper_gap) / 2
    if needed + _LEAST_CLEARANCE > settings.gripper_stroke:
        return TOO_WIDE
    height = max(size.z / 2, size.z - _MAX_DEPTH, settings.min_grasp_height)
    position = sighting.position + np.array([0, 0, height - size.z / 2])
    descent = _descent(position, sighting.yaw, settings)
    if descent is None:
        return UNREACHABLE
    return Grasp(descent, min(max(needed, 0) + _CLEARANCE, settings.gripper_stroke), height)


def plan_release(slot: Array, height: float, settings: BehaviourSettings) -> list[Array] | None:
    """Long objects end up pointing at the arm, so that they lie side by side."""
    position = slot + np.array([0, 0, height + _DROP])
    return _descent(position, kinematics.bearing_of(slot), settings)


def _descent(position: Array, yaw: float, settings: BehaviourSettings) -> list[Array] | None:
    path = []
    for share in np.linspace(1, 0, _DESCENT_POINTS):
        point = position + np.array([0, 0, share * settings.approach_height])
        tilt = max(settings.max_tilt, _APPROACH_TILT) if share else settings.max_tilt
        joints = kinematics.inverse(point, yaw, settings.gripper_offset, tilt)
        if joints is None:
            return None
        path.append(joints)
    return path
