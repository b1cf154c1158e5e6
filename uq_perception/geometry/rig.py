"""What a user can state of a camera that stands still: its lens, and the table's plane."""

import math
from collections.abc import Sequence
from typing import Annotated, NamedTuple

from pydantic import AfterValidator

from uq_perception.geometry.camera import Camera, Plane

_FISHEYE, _POLYNOMIALS = 4, (0, 5, 8, 12, 14)  # numbers of coefficients


def _checked_plane(values: tuple[float, ...]) -> tuple[float, ...]:
    if values and not (len(values) == 4 and math.hypot(*values[:3]) and values[3]):
        raise ValueError("must be four numbers, as in [0.0, 0.0, -1.0, 0.3] for 0.3 m ahead")
    return values


def _checked_lens(values: tuple[float, ...]) -> tuple[float, ...]:
    if values and not (len(values) - 6 in (_FISHEYE, *_POLYNOMIALS) and min(values[:4]) >= 1):
        raise ValueError(
            "must be width, height, fx, fy, cx and cy in pixels, and then any distortion, as "
            "`uq-perception fixed-camera` writes it"
        )
    return values


PlaneValues = Annotated[tuple[float, ...], AfterValidator(_checked_plane)]
LensValues = Annotated[tuple[float, ...], AfterValidator(_checked_lens)]


class Rig(NamedTuple):
    plane: Plane | None = None
    lens: Camera | None = None  # in place of any camera info

    @classmethod
    def of(cls, plane: Sequence[float], lens: Sequence[float]) -> "Rig":
        return cls(Plane.of(*plane) if len(plane) else None, _camera(lens) if len(lens) else None)


NO_RIG = Rig()


def lens_values(camera: Camera) -> tuple[float, ...]:
    """Four coefficients are a fisheye's, so a polynomial has at least five."""
    distortion = camera.distortion + (0.0,) * (
        len(camera.distortion) == _FISHEYE and not camera.is_fisheye
    )
    return camera.width, camera.height, camera.fx, camera.fy, camera.cx, camera.cy, *distortion


def _camera(values: Sequence[float]) -> Camera:
    width, height, fx, fy, cx, cy, *distortion = values
    is_fisheye = len(distortion) == _FISHEYE
    return Camera(round(width), round(height), fx, fy, cx, cy, tuple(distortion), is_fisheye, True)
