"""The part of a frame in which objects may be accepted: a polygon, in shares of the frame."""

from typing import Annotated

import cv2
import numpy as np
from pydantic import AfterValidator, BeforeValidator

from uq_perception.arrays import Array

_SIDE = 512  # cells, in which an outline is compared with it


def _flattened(corners: object) -> object:
    """Python may give pairs, where ROS has only flat lists."""
    is_nested = isinstance(corners, list | tuple | np.ndarray)
    return np.ravel(np.array(corners, object)).tolist() if is_nested else corners


def _checked(region: tuple[float, ...]) -> tuple[float, ...]:
    is_polygon = len(region) >= 6 and not len(region) % 2 and 0 <= min(region) <= max(region) <= 1
    if region and not (is_polygon and _drawn(np.reshape(region, (-1, 2))).sum() > 2 * _SIDE):
        raise ValueError(
            "must be x and y of three or more corners around an area, each from 0 to 1, as in "
            "[0.1, 0.1, 0.9, 0.1, 0.5, 0.9]"
        )
    return region


Region = Annotated[tuple[float, ...], BeforeValidator(_flattened), AfterValidator(_checked)]


def reaches_outside(outline: Array, region: tuple[float, ...]) -> bool:
    """`outline` is n x 2, in shares of the frame. An empty region is the whole frame."""
    return bool(region and (_drawn(outline) > _drawn(np.reshape(region, (-1, 2)))).any())


def _drawn(corners: Array) -> Array:
    cells = np.rint(corners * (_SIDE - 1)).astype(np.int32)
    return np.asarray(cv2.fillPoly(np.zeros((_SIDE, _SIDE), np.uint8), [cells], 1))
