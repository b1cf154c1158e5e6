"""Between 4 x 4 poses, and the positions and quaternions of ROS."""

import cv2
import numpy as np

from uq_perception.arrays import Array


def to_quaternion(rotation: Array) -> tuple[float, float, float, float]:
    """x, y, z, w."""
    vector = cv2.Rodrigues(rotation)[0].ravel()
    angle = np.linalg.norm(vector)
    x, y, z = (vector * 0.5 * np.sinc(angle / (2 * np.pi))).tolist()
    return x, y, z, float(np.cos(angle / 2))


def from_quaternion(x: float, y: float, z: float, w: float) -> Array:
    axis = np.array([x, y, z])
    length = np.linalg.norm(axis)
    return cv2.Rodrigues(axis * (2 * np.arctan2(length, w) / length if length else 0.0))[0]


def transform(x: float, y: float, z: float, *quaternion: float) -> Array:
    """4 x 4, from a position and a quaternion's x, y, z, w."""
    return pose_of(from_quaternion(*quaternion), np.array([x, y, z]))


def pose_of(rotation: Array, position: Array) -> Array:
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = rotation, position.ravel()
    return matrix
