"""One picture from a file, a video or a bag, with whatever came with it."""

from dataclasses import dataclass
from typing import Any

from uq_perception.arrays import Image
from uq_perception.errors import FrameError
from uq_perception.vision.geometry import Camera, Plane
from uq_perception.vision.ros_images import decode_colour, decode_depth
from uq_perception.vision.tabletop import Tabletop

START_NS = 10**9  # a stamp of zero means "unknown"
DEFAULT_RATE = 10  # frames a second, where the source has no times


@dataclass
class Frame:
    """One of `pixels`, `message` and `error` is set. Messages may be rclpy's or a bag's."""

    source: str
    time_ns: int
    pixels: Image | None = None
    message: Any = None
    error: str = ""
    depth: Any = None
    info: Any = None

    def decode(self) -> Image:
        if self.error:
            raise FrameError(self.error)
        return self.pixels if self.pixels is not None else decode_colour(self.message)

    def tabletop(self, image: Image, plane: Plane | None = None) -> Tabletop | None:
        camera = camera_of(self.info) if self.info else None
        if camera is None:
            return None
        depth = decode_depth(self.depth) if self.depth else None
        height, width = image.shape[:2]
        if depth is not None and abs(depth.shape[1] / depth.shape[0] * height / width - 1) > 0.01:
            raise FrameError(
                f"the depth image is {depth.shape[1]}x{depth.shape[0]} and the colour image "
                f"{width}x{height}; give the depth topic that is aligned to colour"
            )
        return Tabletop.seen(camera.resized(width, height), depth, plane)


def stamp_ns(header: Any) -> int:
    return int(header.stamp.sec) * 10**9 + int(header.stamp.nanosec)


def intrinsics(info: Any) -> tuple[list[float], list[float]]:
    """A CameraInfo's matrix and distortion, which ROS 1 spells in capitals."""
    k, d = (info.k, info.d) if hasattr(info, "k") else (info.K, info.D)
    return list(map(float, k)), list(map(float, d))


def camera_of(info: Any) -> Camera | None:
    """None for a camera that was never calibrated, which sends zeros."""
    k, d = intrinsics(info)
    if not (k[0] > 0 and k[4] > 0 and info.width and info.height):
        return None
    usable = info.distortion_model in ("plumb_bob", "rational_polynomial") and len(d) in (4, 5, 8)
    return Camera(info.width, info.height, k[0], k[4], k[2], k[5], tuple(d) if usable else ())
