"""The youBot arm. Positions are in the frame of its base plate: x ahead, z up, in metres.

The driver counts each joint from its end stop. The formulas use angles from the upright pose.
"""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from uq_perception.arrays import Array
from uq_perception.vision.geometry import from_quaternion

ARM_JOINTS: tuple[str, ...] = tuple(f"arm_joint_{number}" for number in range(1, 6))
FINGER_JOINTS: tuple[str, ...] = ("gripper_finger_joint_l", "gripper_finger_joint_r")

ORIGINS = np.array(
    [[0.024, 0, 0.096], [0.033, 0, 0.019], [0, 0, 0.155], [0, 0, 0.135], [-0.002, 0, 0.13]]
)
AXES = np.array([[0.0, 0, 1], [0, 1, 0], [0, 1, 0], [0, 1, 0], [0, 0, 1]])
SIGNS = np.array([-1, 1, 1, 1, -1])
OFFSETS = np.radians([170, -65, 146, -102.5, 167.5])
LOWER = np.radians([0, 0, -297, 0, 0])
UPPER = np.radians([338, 155, 0, 205, 335])

_LIMIT_MARGIN = 0.011  # radians; the driver refuses a command that close to an end stop
_TILT_STEP = math.radians(1)


def from_upright(angles: Sequence[float] | Array) -> Array:
    """Joint positions, from angles that are all zero when the arm points straight up."""
    return np.asarray((np.asarray(angles) - OFFSETS) * SIGNS)


def within_limits(joints: Array) -> bool:
    return bool(((joints >= LOWER + _LIMIT_MARGIN) & (joints <= UPPER - _LIMIT_MARGIN)).all())


def transform(x: float, y: float, z: float, *quaternion: float) -> Array:
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = from_quaternion(*quaternion), (x, y, z)
    return matrix


def forward(joints: Array) -> Array:
    """4 x 4: the frame of link 5, whose z runs out through the gripper and whose y closes it."""
    frame = np.eye(4)
    for origin, axis, angle in zip(ORIGINS, AXES, OFFSETS + SIGNS * joints, strict=True):
        link = np.eye(4)
        link[:3, :3], link[:3, 3] = cv2.Rodrigues(axis * angle)[0], origin
        frame = frame @ link
    return frame


def bearing_of(position: Array) -> float:
    return math.atan2(position[1], position[0] - ORIGINS[0, 0])


def facing(joints: Array, bearing: float) -> Array:
    """The same pose, turned about the base as far towards `bearing` as the joint goes."""
    turn = np.clip(OFFSETS[0] - bearing, LOWER[0] + _LIMIT_MARGIN, UPPER[0] - _LIMIT_MARGIN)
    return np.array([turn, *joints[1:]])


def inverse(position: Array, yaw: float, gripper_offset: float, max_tilt: float) -> Array | None:
    """Joints that put the gripper at `position`, closing across a line of heading `yaw`.

    The gripper points as nearly straight down as the limits allow; None if not within `max_tilt`.
    """
    bearing = bearing_of(position)
    reach = math.hypot(position[0] - ORIGINS[0, 0], position[1]) - ORIGINS[1, 0]
    height = position[2] - ORIGINS[0, 2] - ORIGINS[1, 2]
    upper_arm, forearm = ORIGINS[2, 2], ORIGINS[3, 2]
    aside, hand = ORIGINS[4, 0], ORIGINS[4, 2] + gripper_offset
    roll = (bearing - yaw + math.pi / 2) % math.pi - math.pi / 2
    for tilt in np.arange(0, max_tilt + 1e-9, _TILT_STEP):
        pitch = math.pi - tilt
        out = reach - hand * math.sin(pitch) - aside * math.cos(pitch)
        up = height - hand * math.cos(pitch) + aside * math.sin(pitch)
        cosine = (out**2 + up**2 - upper_arm**2 - forearm**2) / (2 * upper_arm * forearm)
        if abs(cosine) <= 1:
            elbow = math.acos(cosine)
            bend = math.atan2(forearm * math.sin(elbow), upper_arm + forearm * cosine)
            shoulder = math.atan2(out, up) - bend
            joints = from_upright([bearing, shoulder, elbow, pitch - shoulder - elbow, roll])
            if within_limits(joints):
                return joints
    return None
