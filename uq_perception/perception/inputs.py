"""Checks the boxes, depth and intrinsics that a user's program gives."""

import logging
from collections.abc import Sequence
from typing import Any

import numpy as np

from uq_perception.arrays import Array, Image
from uq_perception.errors import FrameError
from uq_perception.geometry.agreement import NO_TABLE, TableReading
from uq_perception.geometry.box import MIN_SIDE, Box
from uq_perception.geometry.camera import Camera
from uq_perception.geometry.rig import Rig
from uq_perception.io.camera_info import camera_of
from uq_perception.io.ros_images import in_metres

logger = logging.getLogger(__name__)


def given_boxes(boxes: Sequence[Sequence[float]], image: Image) -> list[Box]:
    """In whole pixels, and cut to the image."""
    checked = []
    for index, given in enumerate(boxes):
        values = _numbers(given)
        if values.shape != (4,) or not np.isfinite(values).all():
            raise FrameError(f"box {index} must be x, y, width and height, not {given}")
        inside = Box(*values.tolist()).rounded().intersection(Box.of(image))
        checked.append(inside)
        if min(checked[-1][2:]) < MIN_SIDE:
            raise FrameError(
                f"box {index}, {values.round(2).tolist()}, covers nothing of a {image.shape[1]}x"
                f"{image.shape[0]} image; give x, y, width and height in this image's pixels"
            )
    return checked


def given_reading(image: Image, depth: Array | None, camera: Any, rig: Rig) -> TableReading:
    camera = rig.lens if camera is None else _camera(camera, image)
    if camera is None and (depth is not None or rig.plane):
        raise FrameError(
            "give `camera` together with `depth` or `table_plane`, or load with `lens`"
        )
    if depth is None and not rig.plane:
        if camera is not rig.lens:
            raise FrameError("give `camera` together with `depth`, or load with `table_plane`")
        return NO_TABLE
    reading = TableReading.of(image, camera, None if depth is None else _metres(depth), rig.plane)
    if reading.problem:
        logger.warning("%s", reading.problem)
    return reading


def _metres(given: Array) -> Array:
    depth = np.asarray(given)
    if depth.ndim < 2 or depth.shape[2:] not in ((), (1,)) or depth.dtype.kind not in "uif":
        raise FrameError(f"depth must be height x width numbers, not {depth.dtype} {depth.shape}")
    return in_metres(depth.reshape(depth.shape[:2]))


def _camera(given: Any, image: Image) -> Camera:
    if isinstance(given, Camera):
        return given
    if hasattr(given, "distortion_model"):
        return camera_of(given)
    values = _numbers(
        [given.get(k) for k in ("fx", "fy", "cx", "cy")] if hasattr(given, "get") else given
    )
    values = values.ravel()[[0, 4, 2, 5]] if values.size == 9 else values
    values = values.ravel()[[0, 5, 2, 6]] if values.size == 12 else values
    if values.shape != (4,) or not np.isfinite(values).all() or min(values[:2]) <= 0:
        raise FrameError("`camera` must be a K or P matrix, (fx, fy, cx, cy), or a CameraInfo")
    return Camera(image.shape[1], image.shape[0], *values.tolist())


def _numbers(given: Any) -> Array:
    try:
        return np.asarray(given, float)
    except (TypeError, ValueError):
        return np.empty(0)
