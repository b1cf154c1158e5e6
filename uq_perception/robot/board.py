"""The printed chessboard that `hand-eye` and `fixed-camera` measure by.

Its frame has x to the right and y down as it is printed, from its middle, in metres.
"""

import io

import cv2
import numpy as np
import PIL.Image

from uq_perception.arrays import Array, Image
from uq_perception.geometry.camera import Camera
from uq_perception.geometry.poses import pose_of

SQUARES = (8, 7)
SQUARE_MM = 18.0
_COLUMNS, _ROWS = SQUARES[0] - 1, SQUARES[1] - 1  # of the crossings, where four squares meet
# The outermost crossings, clockwise from the top left. The print numbers them from 1.
NUMBERED = [0, _COLUMNS - 1, _COLUMNS * _ROWS - 1, _COLUMNS * (_ROWS - 1)]
_PIXELS_A_MM = 10
_FAINTEST_LINE = 0.15  # of the usual contrast, for a line of squares that lies in a shadow


def board_picture() -> Array:
    side = round(SQUARE_MM * _PIXELS_A_MM)
    is_white = np.pad(np.indices(SQUARES[::-1]).sum(axis=0) % 2, 1, constant_values=1)
    picture = np.kron(is_white, np.full((side, side), 255)).astype(np.uint8)
    size = np.array(picture.shape[::-1])
    for number, corner in enumerate(np.sign(crossings(SQUARE_MM)[NUMBERED, :2]), 1):
        x, y = size / 2 + corner * (size / 2 - (2 * side, 0.4 * side)) + (-20, 20)
        cv2.putText(picture, str(number), (round(x), round(y)), cv2.FONT_HERSHEY_SIMPLEX, 2, 0, 5)
    return picture


def board_pdf() -> bytes:
    """To be printed at 100%."""
    file = io.BytesIO()
    PIL.Image.fromarray(board_picture()).save(
        file, "PDF", resolution=25.4 * _PIXELS_A_MM, quality=95
    )
    return file.getvalue()


def crossings(square_mm: float) -> Array:
    """n x 3, row by row."""
    grid = np.indices((_COLUMNS, _ROWS)).T.reshape(-1, 2)
    return np.asarray(np.c_[grid - grid.mean(axis=0), np.zeros(len(grid))] * square_mm / 1000)


def find_crossings(image: Image) -> Array | None:
    """n x 2 pixels in the order of `crossings`, however the board is turned."""
    grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
    is_found, found = cv2.findChessboardCornersSB(
        grey, (_COLUMNS, _ROWS), flags=cv2.CALIB_CB_ACCURACY
    )
    if not is_found:
        return None
    grid = found.reshape(_ROWS, _COLUMNS, 2)
    if np.linalg.det([grid[0, -1] - grid[0, 0], grid[-1, 0] - grid[0, 0]]) < 0:
        grid = grid[::-1]
    outer = np.pad(grid, ((1, 1), (1, 1), (0, 0)), "reflect", reflect_type="odd")
    squares = cv2.remap(grey, (outer[:-1, :-1] + outer[1:, 1:]) / 2, None, cv2.INTER_LINEAR)
    # White less black, for each square and the next. Half a turn swaps the colours.
    signs = np.indices(squares.shape).sum(axis=0) % 2 * 2 - 1
    signed = signs * squares.astype(int)
    rows, columns = ((x[:, 1:] + x[:, :-1]).mean(axis=1) for x in (signed, signed.T))
    contrast = np.median(lines := np.r_[rows, columns])
    # OpenCV can take the board's edge for a row of crossings, and then one row of squares is blank.
    if not (lines * contrast > _FAINTEST_LINE * contrast**2).all():
        return None
    return np.array(grid if contrast > 0 else grid[::-1, ::-1]).reshape(-1, 2)


def board_pose(pixels: Array, camera: Camera, square_mm: float) -> Array:
    """4 x 4, in the camera's frame."""
    rays = np.ascontiguousarray(camera.rays(pixels)[:, :2])
    _, turn, shift = cv2.solvePnP(crossings(square_mm), rays, np.eye(3), np.zeros(4))
    return turned_and_moved(turn, shift)


def turned_and_moved(turn: Array, shift: Array) -> Array:
    """4 x 4, from a rotation vector and a position."""
    return pose_of(cv2.Rodrigues(turn)[0], shift)
