"""Measures `camera_mount` from looks at a chessboard that lies still on the table."""

import logging
from typing import NamedTuple

import cv2
import numpy as np
from scipy.optimize import least_squares

from uq_perception.arrays import Array
from uq_perception.errors import UQError
from uq_perception.geometry.poses import pose_of, to_quaternion, transform
from uq_perception.robot.board import (
    SQUARE_MM,
    board_pose,
    crossings,
    find_crossings,
    turned_and_moved,
)
from uq_perception.robot.kinematics import Kinematics
from uq_perception.robot.settings import BehaviourSettings
from uq_perception.robot.tour import Photograph, Shot, poses_around

logger = logging.getLogger(__name__)

_FEWEST_LOOKS = 6
_MOST_SCATTER = 0.004  # metres: half of what the fingers open beyond an object
_MOST_SCALE_ERROR = 0.02  # a RealSense's depth is about as good


class MeasuredMount(NamedTuple):
    camera_mount: tuple[float, ...]
    looks: int
    # How far the looks disagree on where the board's corners are, as a root mean square in metres.
    scatter: float
    scatter_before: float


def measure_mount(
    photograph: Photograph,
    settings: BehaviourSettings,
    kinematics: Kinematics,
    square_mm: float = SQUARE_MM,
) -> MeasuredMount:
    """The present `camera_mount` only aims the camera, so it need be no better than 10 degrees."""
    corners = crossings(square_mm)
    first = photograph(settings.looks[0])
    board = _board_pose(first, square_mm)
    if board is None:
        raise UQError(
            "the first look pose shows no chessboard; lay the one that `hand-eye --board` writes "
            "flat on the table, wholly in view"
        )
    _check_scale(first, board, square_mm)
    shots = [
        first,
        *map(photograph, poses_around(board[:3, 3], first.joints, settings, kinematics)),
    ]
    seen = [(kinematics.forward(shot.joints), _board_pose(shot, square_mm)) for shot in shots]
    pairs = [(hand, pose) for hand, pose in seen if pose is not None]
    if len(pairs) < _FEWEST_LOOKS:
        raise UQError(
            f"only {len(pairs)} of {len(shots)} looks show the whole board, and {_FEWEST_LOOKS} "
            "must; put it in the middle of the first view, or set camera_mount roughly by hand"
        )
    hands, boards = map(np.array, zip(*pairs, strict=True))
    rotation, shift = cv2.calibrateHandEye(
        list(hands[:, :3, :3]),
        list(hands[:, :3, 3]),
        list(boards[:, :3, :3]),
        list(boards[:, :3, 3]),
        method=cv2.CALIB_HAND_EYE_PARK,
    )
    refined = _refined(pose_of(rotation, shift), hands, boards, corners)
    values = (*refined[:3, 3].tolist(), *to_quaternion(refined[:3, :3]))
    scatter, before = (
        _scatter(hands @ transform(*mount) @ boards, corners)
        for mount in (values, settings.camera_mount)
    )
    if not scatter <= _MOST_SCATTER:
        raise UQError(
            f"no mount fits: the looks disagree by {1000 * scatter:.1f} mm; check --square-mm, "
            "the camera's calibration, and that neither the board nor the base moved"
        )
    return MeasuredMount(tuple(round(value, 5) for value in values), len(pairs), scatter, before)


def _check_scale(shot: Shot, board: Array, square_mm: float) -> None:
    """A board that was printed at another size fits the looks well, and gives a wrong mount."""
    table = shot.reading.table
    if not (table and shot.reading.has_depth):
        logger.warning(
            "there is no depth to check the board by; is a square %g mm wide?", square_mm
        )
        return
    scale = table.plane.meet(board[None, :3, 3])[0, 2] / board[2, 3]
    if not abs(scale - 1) <= _MOST_SCALE_ERROR:
        raise UQError(
            f"by depth, a square is {scale * square_mm:.1f} mm wide and not {square_mm:g}; lay the "
            "board flat on the table, measure a square, and give it as --square-mm"
        )


def _board_pose(shot: Shot, square_mm: float) -> Array | None:
    pixels = find_crossings(shot.image)
    return None if pixels is None else board_pose(pixels, shot.camera, square_mm)


def _refined(mount: Array, hands: Array, boards: Array, corners: Array) -> Array:
    """Least squares on where the corners are seen.

    OpenCV's solver rests on the board's tilt in each look, which one picture measures poorly.
    """
    points, board = np.c_[corners, np.ones(len(corners))].T, hands[0] @ mount @ boards[0]

    def rays(poses: Array) -> Array:
        seen = poses @ points
        return np.asarray(seen[:, :2] / seen[:, 2:3]).ravel()

    def changed(change: Array) -> tuple[Array, Array]:
        return mount @ turned_and_moved(change[:3], change[3:6]), board @ turned_and_moved(
            change[6:9], change[9:]
        )

    def misfit(change: Array) -> Array:
        new_mount, new_board = changed(change)
        return np.asarray(rays(np.linalg.inv(hands @ new_mount) @ new_board) - rays(boards))

    return changed(least_squares(misfit, np.zeros(12), method="lm").x)[0]


def _scatter(boards_in_arm_frame: Array, corners: Array) -> float:
    points = boards_in_arm_frame @ np.c_[corners, np.ones(len(corners))].T
    return float(np.sqrt(((points - points.mean(axis=0)) ** 2).sum(axis=1).mean()))
