"""Measures `camera_mount` from looks at a chessboard that lies still on the table."""

import io
import logging
from typing import NamedTuple

import cv2
import numpy as np
import PIL.Image
from scipy.optimize import least_squares

from uq_perception.arrays import Array
from uq_perception.errors import UQError
from uq_perception.geometry.poses import pose_of, to_quaternion, transform
from uq_perception.robot.kinematics import Kinematics
from uq_perception.robot.settings import BehaviourSettings
from uq_perception.robot.tour import Photograph, Shot, poses_around

logger = logging.getLogger(__name__)

SQUARES = (8, 7)
SQUARE_MM = 18.0
_CORNERS = (SQUARES[0] - 1, SQUARES[1] - 1)
_FEWEST_LOOKS, _SAME_HEADING = 6, 0.9
_MOST_SCATTER = 0.004  # metres: half of what the fingers open beyond an object
_MOST_SCALE_ERROR = 0.02  # a RealSense's depth is about as good
_PIXELS_A_MM = 10


class MeasuredMount(NamedTuple):
    camera_mount: tuple[float, ...]
    looks: int
    # How far the looks disagree on where the board's corners are, as a root mean square in metres.
    scatter: float
    scatter_before: float


def board_pdf() -> bytes:
    """To be printed at 100%."""
    side = round(SQUARE_MM * _PIXELS_A_MM)
    is_white = np.pad(np.indices(SQUARES[::-1]).sum(axis=0) % 2, 1, constant_values=1)
    picture, file = np.kron(is_white, np.full((side, side), 255)).astype(np.uint8), io.BytesIO()
    PIL.Image.fromarray(picture).save(file, "PDF", resolution=25.4 * _PIXELS_A_MM, quality=95)
    return file.getvalue()


def measure_mount(
    photograph: Photograph,
    settings: BehaviourSettings,
    kinematics: Kinematics,
    square_mm: float = SQUARE_MM,
) -> MeasuredMount:
    """The present `camera_mount` only aims the camera, so it need be no better than 10 degrees."""
    grid = np.indices(_CORNERS).T.reshape(-1, 2)
    corners = np.c_[grid - grid.mean(axis=0), np.zeros(len(grid))] * square_mm / 1000
    first = photograph(settings.looks[0])
    board = _board_pose(first, corners)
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
    seen = [(kinematics.forward(shot.joints), _board_pose(shot, corners)) for shot in shots]
    pairs = _agreeing([(hand, pose) for hand, pose in seen if pose is not None], settings)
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
    refined = _refined(_pose(cv2.Rodrigues(rotation)[0], shift), hands, boards, corners)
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


def _board_pose(shot: Shot, corners: Array) -> Array | None:
    """4 x 4, in the camera's frame."""
    grey = cv2.cvtColor(shot.image, cv2.COLOR_RGB2GRAY)
    is_found, pixels = cv2.findChessboardCornersSB(grey, _CORNERS, flags=cv2.CALIB_CB_ACCURACY)
    if not is_found:
        return None
    rays = np.ascontiguousarray(shot.camera.rays(pixels.reshape(-1, 2))[:, :2])
    _, turn, shift = cv2.solvePnP(corners, rays, np.eye(3), np.zeros(4))
    return _pose(turn, shift)


def _agreeing(
    pairs: list[tuple[Array, Array]], settings: BehaviourSettings
) -> list[tuple[Array, Array]]:
    """Corners may be counted from either end, or wrongly. Even a rough mount tells which."""
    mount = transform(*settings.camera_mount)
    headings = np.array([(hand @ mount @ board)[:3, 0] for hand, board in pairs])
    cosines = max(headings @ headings.T, key=lambda row: np.abs(row).sum())
    return [
        (hand, board * [np.sign(cosine), np.sign(cosine), 1, 1])
        for (hand, board), cosine in zip(pairs, cosines, strict=True)
        if abs(cosine) > _SAME_HEADING
    ]


def _pose(turn: Array, shift: Array) -> Array:
    return pose_of(cv2.Rodrigues(turn)[0], shift)


def _refined(mount: Array, hands: Array, boards: Array, corners: Array) -> Array:
    """Least squares on where the corners are seen.

    OpenCV's solver rests on the board's tilt in each look, which one picture measures poorly.
    """
    points, board = np.c_[corners, np.ones(len(corners))].T, hands[0] @ mount @ boards[0]

    def rays(poses: Array) -> Array:
        seen = poses @ points
        return np.asarray(seen[:, :2] / seen[:, 2:3]).ravel()

    def changed(change: Array) -> tuple[Array, Array]:
        return mount @ _pose(change[:3], change[3:6]), board @ _pose(change[6:9], change[9:])

    def misfit(change: Array) -> Array:
        new_mount, new_board = changed(change)
        return np.asarray(rays(np.linalg.inv(hands @ new_mount) @ new_board) - rays(boards))

    return changed(least_squares(misfit, np.zeros(12), method="lm").x)[0]


def _scatter(boards_in_arm_frame: Array, corners: Array) -> float:
    points = boards_in_arm_frame @ np.c_[corners, np.ones(len(corners))].T
    return float(np.sqrt(((points - points.mean(axis=0)) ** 2).sum(axis=1).mean()))
