"""The youBot arm. Positions are in the frame of its base plate: x ahead, z up, in metres.

The driver counts each joint from its end stop. The formulas use angles from the upright pose.
"""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from uq_perception.arrays import Array

ARM_JOINTS: tuple[str, ...] = tuple(f"arm_joint_{number}" for number in range(1, 6))
FINGER_JOINTS: tuple[str, ...] = ("gripper_finger_joint_l", "gripper_finger_joint_r")

ORIGINS = np.array(
    [[0.024, 0, 0.096], [0.033, 0, 0.019], [0, 0, 0.155], [0, 0, 0.135], [-0.002, 0, 0.13]]
)
AXES = np.array([[0.0, 0, 1], [0, 1, 0], [0, 1, 0], [0, 1, 0], [0, 0, 1]])
SIGNS = np.array([-1, 1, 1, 1, -1])
OFFSETS = np.radians([170, -65, 146, -102.5, 167.5])
# The driver's limits, which are tighter than the end stops.
LOWER = np.array([0.0101, 0.0101, -5.0265, 0.0222, 0.1107])
UPPER = np.array([5.840, 2.6179, -0.0158, 3.429, 5.641])
MAX_SPEED = math.radians(90)
# The trajectory controller's P and I, as the driver's configuration comes.
STOCK_P, STOCK_I = (2.0, 2.0, 8.0, 8.0, 10.0), (0.0, 1.0, 1.0, 1.0, 1.0)
END_STOPS = np.radians([[0, 0, -297, 0, 0], [338, 155, 0, 205, 335]])

_MARGIN = 0.005  # radians inside the limits, for the driver's interpolation between points
_MAX_LIFTING_TILT = math.radians(40)
_TILT_STEP = math.radians(1)
_AIMING_JOINTS = [0, 2, 3]
# In radians from a look pose: of the shoulder, the elbow and the wrist's roll.
_CHANGES = (
    *((0.25, -0.35, 0.0), (-0.3, 0.3, 0.0), (0.0, 0.0, 0.3), (0.0, 0.0, -0.3), (0.0, -0.15, 0.0)),
    *((0.2, -0.2, 0.45), (0.2, -0.2, -0.45), (-0.25, 0.3, -0.4), (-0.25, 0.3, 0.4)),
    *((0.35, -0.4, 0.2), (0.35, -0.4, -0.2), (0.0, 0.1, -0.55), (0.0, 0.1, 0.55)),
)


def from_upright(angles: Sequence[float] | Array) -> Array:
    """Joint positions, from angles that are all zero when the arm points straight up."""
    return np.asarray((np.asarray(angles) - OFFSETS) * SIGNS)


def clipped(joints: Array) -> Array:
    return np.asarray(np.clip(joints, LOWER + _MARGIN, UPPER - _MARGIN))


def within_limits(joints: Array) -> bool:
    return bool((clipped(joints) == joints).all())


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
    return clipped(np.array([OFFSETS[0] - bearing, *joints[1:]]))


def aimed(joints: Array, mount: Array, spot: Array) -> Array:
    """By Newton's method, as far as the limits let it."""

    def miss(joints: Array) -> Array:
        seen = np.linalg.solve(forward(joints) @ mount, [*spot, 1])
        return np.asarray(seen[:2] / seen[2])

    nudges = 1e-4 * np.eye(len(joints))[_AIMING_JOINTS]
    for _ in range(5):
        slopes = np.column_stack([miss(joints + nudge) - miss(joints) for nudge in nudges])
        joints = clipped(joints - np.linalg.pinv(slopes) @ miss(joints) @ nudges)
    return joints


def varied(joints: Array) -> list[Array]:
    return [joints + np.array([0, shoulder, elbow, 0, roll]) for shoulder, elbow, roll in _CHANGES]


def tucked(joints: Array, carry_pose: Array) -> Array:
    return np.array([joints[0], *carry_pose[1:4], joints[4]])


def raised(joints: Array, height: float, gripper_offset: float) -> Array | None:
    hand = forward(joints)
    if -hand[2, 2] < math.cos(_MAX_LIFTING_TILT):
        return None
    position = (hand @ [0, 0, gripper_offset, 1])[:3] + np.array([0, 0, height])
    lifted = inverse(position, 0.0, gripper_offset, _MAX_LIFTING_TILT)
    leans_back = lifted is not None and abs(lifted[0] - joints[0]) > math.pi / 2
    return None if lifted is None or leans_back else tucked(joints, lifted)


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


def controller_gains(
    proportional: Sequence[float] = STOCK_P, integral: Sequence[float] = STOCK_I
) -> tuple[float, ...]:
    """Each joint's speed for a radian of error. The driver's "integral" is its last two errors."""
    return tuple(p + 2 * i for p, i in zip(proportional, integral, strict=True))
