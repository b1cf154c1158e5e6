"""Stamps, images and camera info as ROS messages."""

import array
from typing import Any

import numpy as np
from builtin_interfaces.msg import Time
from sensor_msgs.msg import CameraInfo, CompressedImage, RegionOfInterest
from sensor_msgs.msg import Image as ImageMessage
from std_msgs.msg import Header

from uq_perception.arrays import Array
from uq_perception.geometry.camera import Camera
from uq_perception.io.camera_info import intrinsics


def time_message(nanoseconds: int) -> Time:
    return Time(sec=nanoseconds // 10**9, nanosec=nanoseconds % 10**9)


def _byte_array(data: Any) -> "array.array[int]":
    """rclpy checks any other type byte by byte, which takes a thousand times as long."""
    result = array.array("B")
    result.frombytes(data)
    return result


def image_message(header: Header, pixels: Array) -> ImageMessage:
    """RGB, or depth as uint16 millimetres."""
    height, width = pixels.shape[:2]
    return ImageMessage(
        header=header,
        height=height,
        width=width,
        encoding="rgb8" if pixels.ndim == 3 else "16UC1",
        step=pixels[0].nbytes,
        data=_byte_array(np.ascontiguousarray(pixels).data.cast("B")),
    )


def info_message(header: Header, camera: Camera) -> CameraInfo:
    return CameraInfo(
        header=header,
        width=camera.width,
        height=camera.height,
        distortion_model="equidistant" if camera.is_fisheye else "plumb_bob",
        d=list(camera.distortion) or [0.0] * 5,
        k=camera.matrix.ravel(),
        r=np.eye(3).ravel(),
        p=np.c_[camera.matrix, np.zeros(3)].ravel(),
    )


def from_bag(message: Any) -> Any:
    """A bag's Image, CompressedImage or CameraInfo as rclpy's, bad or not."""
    stamp = Time(sec=message.header.stamp.sec, nanosec=message.header.stamp.nanosec)
    header = Header(stamp=stamp, frame_id=message.header.frame_id)
    if hasattr(message, "format"):
        return CompressedImage(header=header, format=message.format, data=_byte_array(message.data))
    size = {"header": header, "width": message.width, "height": message.height}
    if hasattr(message, "distortion_model"):
        k, d = intrinsics(message)
        region = {
            name: getattr(message.roi, name) for name in ("x_offset", "y_offset", "width", "height")
        }
        roi = RegionOfInterest(**region)
        return CameraInfo(**size, distortion_model=message.distortion_model, k=k, d=d, roi=roi)
    layout = {name: getattr(message, name) for name in ("encoding", "is_bigendian", "step")}
    return ImageMessage(**size, **layout, data=_byte_array(message.data))
