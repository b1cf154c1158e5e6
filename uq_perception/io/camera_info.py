"""sensor_msgs/CameraInfo as a camera. It takes any object with the message's fields."""

from typing import Any

from uq_perception.errors import FrameError
from uq_perception.geometry.camera import Camera


def intrinsics(info: Any) -> tuple[list[float], list[float]]:
    """The matrix and the distortion, which ROS 1 spells in capitals."""
    k, d = (info.k, info.d) if hasattr(info, "k") else (info.K, info.D)
    return list(map(float, k)), list(map(float, d))


def camera_of(info: Any) -> Camera:
    """Of the region that the images show (REP 104). Binning is only a change of size."""
    (k, d), roi = intrinsics(info), info.roi
    if not (k[0] > 0 and k[4] > 0 and info.width and info.height):
        raise FrameError("camera_info holds no calibration; calibrate the camera")
    usable = info.distortion_model in ("plumb_bob", "rational_polynomial") and len(d) in (4, 5, 8)
    size = (roi.width, roi.height) if roi.width and roi.height else (info.width, info.height)
    centre = k[2] - roi.x_offset, k[5] - roi.y_offset
    return Camera(*size, k[0], k[4], *centre, tuple(d) if usable else ())
