"""sensor_msgs/CameraInfo as a camera. It takes any object with the message's fields."""

import math
import re
from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any

from uq_perception.errors import FrameError
from uq_perception.geometry.camera import Camera

# As drivers and calibration tools spell them, less whatever is no letter.
_POLYNOMIALS = {"plumbbob", "rationalpolynomial", "brownconrady", "radtan", "radialtangential"}
_FISHEYES = {"equidistant", "equi", "fisheye", "kannalabrandt"}
_COEFFICIENTS = (4, 5, 8, 12, 14)
# A RealSense's `image_rect_raw` is as its sensor gave it, and a D405's has distortion.
_RECTIFIED = re.compile(r"(?<![a-z])(rect(?!_raw)|rectified|undistorted)(?![a-z])")


def intrinsics(info: Any) -> tuple[list[float], list[float]]:
    """The matrix and the distortion."""
    return _numbers(info, "k"), _numbers(info, "d")


def info_for(image_topic: str, info: Any) -> Any:
    """K and D describe the raw image. A rectified one shares the message, and is described by P."""
    if not _RECTIFIED.search("/".join(image_topic.lower().split("/")[-3:])):
        return info
    p = _numbers(info, "p")
    return SimpleNamespace(
        **{name: getattr(info, name) for name in ("header", "width", "height", "roi")},
        distortion_model="plumb_bob",
        k=[*p[0:3], *p[4:7], *p[8:11]] if p[0] else _numbers(info, "k"),
        d=[],
    )


def camera_of(info: Any) -> Camera:
    """Of the region that the images show (REP 104). Binning is only a change of size."""
    (k, d), roi, full = intrinsics(info), info.roi, (info.width, info.height)
    if not (k[0] > 0 and k[4] > 0 and all(full) and all(map(math.isfinite, k + d))):
        raise FrameError("camera_info holds no calibration; calibrate the camera")
    size = (roi.width, roi.height) if roi.width and roi.height else full
    centre = k[2] - roi.x_offset, k[5] - roi.y_offset
    return Camera(*size, k[0], k[4], *centre, *lens_of(info.distortion_model, d), size != full)


def lens_of(model: str, d: Sequence[float]) -> tuple[tuple[float, ...], bool]:
    """The coefficients, as many as OpenCV takes, and whether they are a fisheye's."""
    name = re.sub("[^a-z]", "", model.lower())
    used = max((place + 1 for place, value in enumerate(d) if value), default=0)
    if name in _FISHEYES and used <= _COEFFICIENTS[0]:
        return (*d, 0, 0, 0, 0)[:4], True
    if not used:
        return (), False
    if name not in _POLYNOMIALS or used > _COEFFICIENTS[-1]:
        raise FrameError(
            f"camera_info's distortion, '{model[:40]}' with {len(d)} coefficients, is none that we "
            "know; give a rectified topic, or plumb_bob, rational_polynomial or equidistant"
        )
    return (*d, *[0.0] * 14)[: min(n for n in _COEFFICIENTS if n >= min(len(d), 14))], False


def _numbers(info: Any, name: str) -> list[float]:
    """ROS 1 spells these fields in capitals."""
    return list(map(float, getattr(info, name if hasattr(info, name) else name.upper())))
