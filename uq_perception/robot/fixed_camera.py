"""Measures the table's plane and a fixed camera's pose, from a board that the robot has touched."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
from scipy.optimize import least_squares
from scipy.spatial.distance import pdist
from scipy.spatial.transform import Rotation

from uq_perception.arrays import Array, Image
from uq_perception.errors import UQError
from uq_perception.geometry.camera import Camera, Plane
from uq_perception.geometry.footprints import moved, on_table
from uq_perception.geometry.poses import pose_of
from uq_perception.robot.board import NUMBERED, board_pose, crossings, turned_and_moved

_MOST_MISFIT = 1.5 / 640  # of the image's width, for boards that lie in one plane
_MOST_SCATTER, _WORST_TOUCH = 0.003, 0.006  # metres
_MOST_DOUBT = 0.005  # metres; the fingers leave a part no more room beside a neighbour
_MOST_SCALE_ERROR = 0.025
_MOST_SLOPE = math.radians(15)
_VIEW = np.array([[0.1, 0.1], [0.9, 0.1], [0.9, 0.9], [0.1, 0.9]])
_AXES = {"x": (230, 40, 40), "y": (30, 170, 30), "z": (40, 80, 240)}
_WHITE = (255, 255, 255)
_AXIS_LENGTH = 0.1  # metres


class Place(NamedTuple):
    """The board, flat on the table."""

    pixels: Array  # of its crossings
    touches: Array  # 4 x 3: the numbered ones, in the robot's frame


@dataclass(frozen=True)
class Measurement:
    camera: Camera
    plane: Plane
    pose: Array  # 4 x 4: the camera in the robot's frame
    touches: Array  # n x 3
    scatter: float  # between them and the picture, as a root mean square in metres
    doubt: float  # the likely error that this leaves near the corners of the view

    @property
    def table_height(self) -> float:
        return float(self.touches[:, 2].mean())

    def drawn_on(self, image: Image) -> Image:
        """The touches, and the robot's axes from the middle of them."""
        picture, origin = image.copy(), self.touches.mean(axis=0).round(2)
        origin[2], scale = self.table_height, image.shape[1] / 640

        def pixels(points: Array) -> list[tuple[int, int]]:
            seen = self.camera.pixels(moved(points, np.linalg.inv(self.pose)))
            return [(round(x), round(y)) for x, y in seen.tolist()]

        def write(text: str, at: tuple[int, int], colour: tuple[int, int, int]) -> None:
            font, thickness = (cv2.FONT_HERSHEY_SIMPLEX, 0.5 * scale), math.ceil(scale)
            (width, height), below = cv2.getTextSize(text, *font, thickness)
            cv2.rectangle(
                picture, (at[0], at[1] - height), (at[0] + width, at[1] + below), _WHITE, -1
            )
            cv2.putText(picture, text, at, *font, colour, thickness, cv2.LINE_AA)

        for touch in pixels(self.touches):
            cv2.circle(picture, touch, round(4 * scale), (255, 140, 0), 2, cv2.LINE_AA)
        start, *ends = pixels(origin + np.vstack([np.zeros(3), _AXIS_LENGTH * np.eye(3)]))
        for end, (name, colour) in zip(ends, _AXES.items(), strict=True):
            cv2.arrowedLine(picture, start, end, colour, math.ceil(2 * scale), cv2.LINE_AA)
            write(name, end, colour)
        x, y, z = 1000 * origin
        write(
            f"The arrows are 100 mm long, and start at {x:.0f}, {y:.0f}, {z:.0f}",
            (8, round(22 * scale)),
            (0, 0, 0),
        )
        return picture


def about_touches(touches: Array, square_mm: float) -> str:
    """Why these four cannot be the numbered crossings of one board, if they cannot."""
    true, measured = pdist(crossings(square_mm)[NUMBERED]), pdist(touches)
    scale = measured.sum() / true.sum()
    if np.abs(measured - true).max() <= _WORST_TOUCH:
        return ""
    if scale and np.abs(measured / scale - true).max() <= _WORST_TOUCH:
        return _about_scale(scale, square_mm)
    first, second = np.transpose(np.triu_indices(4, 1))[worst := np.abs(measured - true).argmax()]
    return (
        f"touches {first + 1} and {second + 1} are {1000 * measured[worst]:.0f} mm apart, and "
        f"their crossings {1000 * true[worst]:.0f} mm; touch them as they are numbered"
    )


def measure(places: Sequence[Place], camera: Camera, square_mm: float) -> Measurement:
    """The arm is the ruler, so a print that is a little off scale does no harm."""
    plane, seen = _on_one_plane(places, camera, square_mm)
    touches = np.vstack([place.touches for place in places])
    spread, touched = seen - seen.mean(axis=0), touches - touches.mean(axis=0)
    rotation = Rotation.align_vectors(touched, spread)[0].as_matrix()
    scale = float((touched * (spread @ rotation.T)).sum() / (spread**2).sum())
    pose = pose_of(rotation, touches.mean(axis=0) - scale * rotation @ seen.mean(axis=0))
    errors = np.linalg.norm(moved(scale * seen, pose) - touches, axis=1)
    scatter = float(np.sqrt(np.mean(errors**2)))
    if not (scatter <= _MOST_SCATTER and errors.max() <= _WORST_TOUCH):
        place, number = divmod(int(errors.argmax()), len(NUMBERED))
        raise UQError(
            f"no pose fits: touch {number + 1} of place {place + 1} is {1000 * errors.max():.1f} "
            "mm off; follow the printed numbers, tape the board down, and keep the tool upright"
        )
    if abs(scale - 1) > _MOST_SCALE_ERROR:
        raise UQError(_about_scale(scale, square_mm))
    if (up := (rotation @ plane.normal)[2]) < math.cos(_MOST_SLOPE):
        raise UQError(
            f"the table would slope by {math.degrees(math.acos(max(up, -1))):.0f} degrees; follow "
            "the printed numbers, and give a --frame whose z points up"
        )
    plane = Plane(plane.normal, scale * plane.offset)
    view = moved(on_table(_VIEW * (camera.width, camera.height), camera, plane), pose)
    if (doubt := _doubt(touches, scatter, view)) > _MOST_DOUBT:
        raise UQError(
            f"grasps near the corners of the view would be {1000 * doubt:.1f} mm off; lay the "
            "board at three places, far apart"
        )
    return Measurement(camera, plane, pose, touches, scatter, doubt)


def _about_scale(scale: float, square_mm: float) -> str:
    return (
        f"by the touches, a square is {scale * square_mm:.3g} mm wide and not {square_mm:g}; type "
        "millimetres, or measure a square and give it as --square-mm"
    )


def _on_one_plane(places: Sequence[Place], camera: Camera, square_mm: float) -> tuple[Plane, Array]:
    """One picture measures a board's tilt poorly, and several places on one table measure it well.

    Returns the plane and the numbered crossings, in the camera's frame.
    """
    points = crossings(square_mm)
    boards = [board_pose(place.pixels, camera, square_mm) for place in places]
    within = [np.linalg.solve(boards[0], board) for board in boards[1:]]
    guess = [value for x in within for value in (math.atan2(x[1, 0], x[0, 0]), *x[:2, 3])]

    def poses(values: Array) -> list[Array]:
        first = boards[0] @ turned_and_moved(values[:3], values[3:6])
        others = values[6:].reshape(-1, 3)
        return [
            first,
            *(first @ turned_and_moved(np.r_[0, 0, a], np.r_[x, y, 0]) for a, x, y in others),
        ]

    def misfit(values: Array) -> Array:
        seen = camera.pixels(np.vstack([moved(points, pose) for pose in poses(values)]))
        return np.asarray(seen - np.vstack([place.pixels for place in places])).ravel()

    fitted = least_squares(misfit, np.r_[np.zeros(6), guess], method="lm")
    if not (pixels := math.sqrt(2 * np.mean(fitted.fun**2))) <= _MOST_MISFIT * camera.width:
        raise UQError(
            f"the boards do not lie in one plane, by {pixels:.1f} pixels; lay each flat on the "
            "table and leave the camera still, or if the lens is wrong, add --lens-views 9"
        )
    first, *_ = all_poses = poses(fitted.x)
    plane = Plane.of(*np.r_[first[:3, 2], -first[:3, 2] @ first[:3, 3]])
    return plane, np.vstack([moved(points[NUMBERED], pose) for pose in all_poses])


def _doubt(touches: Array, scatter: float, spots: Array) -> float:
    """The largest standard error at these spots, of a fit of shift, turn and scale."""

    def slopes(points: Array) -> Array:
        arms = points - touches.mean(axis=0)
        return np.array([np.c_[np.eye(3), np.cross(np.eye(3), arm).T, arm] for arm in arms])

    design = slopes(touches).reshape(-1, 7)
    variance = scatter**2 * len(touches) / (len(design) - 7)
    covariance = variance * np.linalg.inv(design.T @ design)
    return max((math.sqrt(np.trace(x @ covariance @ x.T)) for x in slopes(spots)), default=math.nan)
