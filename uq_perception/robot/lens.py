"""Calibrates a lens from views of the board, for a camera whose driver gives no camera info."""

from collections.abc import Sequence

import cv2
import numpy as np

from uq_perception.arrays import Array
from uq_perception.errors import UQError
from uq_perception.geometry.camera import Camera
from uq_perception.robot.board import SQUARE_MM, crossings

FEWEST_VIEWS = 6
_MOST_MISFIT = 1 / 640  # of the image's width, as a root mean square
_MOST_DOUBT = 0.01  # the standard deviation of the focal length, as a share of it
_TILTED, _FEWEST_TILTED = np.cos(np.radians(15)), 3  # square-on, a lens trades with the distance
_LEAST_COVERED = 0.35  # of the image


def calibrate_lens(views: Sequence[Array], width: int, height: int) -> tuple[Camera, float]:
    """From the crossings' pixels in each view. It also gives their misfit, in pixels."""
    if len(views) < FEWEST_VIEWS:
        raise UQError(
            f"the lens needs {FEWEST_VIEWS} views of the whole board, and there are {len(views)}; "
            "add some with the board tilted"
        )
    covered = cv2.contourArea(cv2.convexHull(np.vstack(views))) / (width * height)
    if covered < _LEAST_COVERED:
        raise UQError(
            f"the board's views span only {covered:.0%} of the picture, so the lens is not known "
            "elsewhere; also hold it near each corner"
        )
    # A third radial term fits noise, and bends the corners that no view has reached.
    misfit, matrix, distortion, turns, _, deviations, *_ = cv2.calibrateCameraExtended(
        [crossings(SQUARE_MM).astype(np.float32)] * len(views),
        list(views),
        (width, height),
        np.eye(3),
        np.zeros(5),
        flags=cv2.CALIB_FIX_K3,
    )
    if not misfit <= _MOST_MISFIT * width:
        raise UQError(
            f"no lens fits the views: they are {misfit:.1f} pixels off; glue the board to "
            "something stiff, hold it still, and turn autofocus off; a fisheye needs camera info"
        )
    (fx, _, cx), (_, fy, cy), _ = matrix.tolist()
    tilted = sum(abs(cv2.Rodrigues(turn)[0][2, 2]) < _TILTED for turn in turns)
    if tilted < _FEWEST_TILTED or not deviations[0, 0] <= _MOST_DOUBT * fx:
        raise UQError("the views do not fix the focal length; tilt the board by about 30 degrees")
    return Camera(width, height, fx, fy, cx, cy, tuple(distortion.ravel().tolist())), misfit
