"""sensor_msgs images as arrays. It takes any object with the message's fields, so needs no ROS."""

import re
from typing import Any

import cv2
import numpy as np

from uq_perception.arrays import Array, Image
from uq_perception.errors import FrameError
from uq_perception.io.depth_codecs import decompress_depth, has_depth_header
from uq_perception.io.images import check_pixel_count, decode_image, in_eight_bits

# Encoding, without its bit depth: channels, and OpenCV's conversion to RGB.
_INTERLEAVED: dict[str, tuple[int, int | None]] = {
    "rgb": (3, None),
    "bgr": (3, cv2.COLOR_BGR2RGB),
    "rgba": (4, cv2.COLOR_RGBA2RGB),
    "bgra": (4, cv2.COLOR_BGRA2RGB),
    "mono": (1, cv2.COLOR_GRAY2RGB),
    # ROS names a Bayer pattern by its first two rows, OpenCV by its second and third.
    "bayer_rggb": (1, cv2.COLOR_BayerBG2RGB),
    "bayer_bggr": (1, cv2.COLOR_BayerRG2RGB),
    "bayer_gbrg": (1, cv2.COLOR_BayerGR2RGB),
    "bayer_grbg": (1, cv2.COLOR_BayerGB2RGB),
}
_PACKED_YUV = {
    "yuv422": cv2.COLOR_YUV2RGB_UYVY,
    "uyvy": cv2.COLOR_YUV2RGB_UYVY,
    "yuv422_yuy2": cv2.COLOR_YUV2RGB_YUY2,
    "yuyv": cv2.COLOR_YUV2RGB_YUY2,
}
_PLANAR_YUV = {"nv21": cv2.COLOR_YUV2RGB_NV21, "nv12": cv2.COLOR_YUV2RGB_NV12}
_OPENCV_TYPES = {"8uc1": "mono8", "8uc3": "bgr8", "8uc4": "bgra8"}
_DEPTH = {"16uc1": "u2", "16sc1": "i2", "32sc1": "i4", "32fc1": "f4", "64fc1": "f8", "mono16": "u2"}
_FURTHEST_IN_METRES = 20.0  # float depth that is mostly beyond this is in millimetres


def depth_encoding(message: Any) -> str | None:
    """Of an Image or a CompressedImage, if it is one that depth comes in."""
    encoding = _encoding(message)
    return encoding if encoding in _DEPTH else None


def is_depth(message: Any) -> bool:
    """Whether it can be nothing else: mono16 may be a grey picture."""
    if hasattr(message, "format"):
        if bytes(message.data[:2]) == b"\xff\xd8":  # a JPEG is never depth, whatever `format` says
            return False
        if has_depth_header(message.data) or "compresseddepth" in message.format.lower():
            return True
    return depth_encoding(message) not in (None, "mono16")


def _encoding(message: Any) -> str:
    """A compressed image's `format` starts with the encoding that it had."""
    text = message.format.partition(";")[0] if hasattr(message, "format") else message.encoding
    return str(text).strip().lower()


def decode_colour(message: Any) -> Image:
    """An Image or a CompressedImage as RGB. An rgb8 image is not copied."""
    compressed = hasattr(message, "format")
    if is_depth(message):
        kind = message.format if compressed else message.encoding
        raise FrameError(f"this is a depth topic ({kind}); give the camera's colour topic")
    if compressed:
        image = decode_image(bytes(message.data))
        pattern = _encoding(message).rstrip("0123456789")
        is_bayer = pattern.startswith("bayer") and pattern in _INTERLEAVED
        if is_bayer and (image[..., :1] == image).all():  # the mosaic, compressed as a grey image
            return cv2.cvtColor(image[..., 0], _INTERLEAVED[pattern][1] or 0)
        return image
    encoding = _OPENCV_TYPES.get(message.encoding.lower(), message.encoding.lower())
    if encoding in _PACKED_YUV:
        _require_even(message, message.width)
        return cv2.cvtColor(_pixels(message, "u1", 2), _PACKED_YUV[encoding])
    if encoding in _PLANAR_YUV:
        _require_even(message, message.width | message.height)
        planes = _pixels(message, "u1", 1, rows=message.height * 3 // 2)
        return cv2.cvtColor(planes, _PLANAR_YUV[encoding])
    parts = re.fullmatch(r"([a-z_]+)(8|16)", encoding)
    if not parts or parts[1] not in _INTERLEAVED:
        raise FrameError(f"unknown encoding '{message.encoding[:40]}'; have the camera send rgb8")
    channels, conversion = _INTERLEAVED[parts[1]]
    pixels = _pixels(message, "u1" if parts[2] == "8" else "u2", channels)
    if parts[2] == "16":
        pixels = in_eight_bits(pixels[..., :3] if channels == 4 else pixels)
        conversion = _INTERLEAVED[parts[1].replace("rgba", "rgb").replace("bgra", "bgr")][1]
    return pixels if conversion is None else cv2.cvtColor(pixels, conversion)


def decode_depth(message: Any) -> Array:
    """Metres as float32, with NaN for holes."""
    if hasattr(message, "format"):
        return in_metres(decompress_depth(bytes(message.data), message.format))
    if not (encoding := depth_encoding(message)):
        raise FrameError(f"depth must be 16UC1 or 32FC1, not '{message.encoding[:40]}'")
    return in_metres(_pixels(message, _DEPTH[encoding], 1)[..., 0])


def in_metres(depth: Array) -> Array:
    """From integers in millimetres or floats in metres (REP 118), to float32 with NaN for holes.

    Some drivers send floats in millimetres, which no table's distance in metres resembles.
    """
    with np.errstate(invalid="ignore", over="ignore"):  # a signalling NaN is a hole like any other
        sample = depth[::8, ::8]
        sample = sample[np.isfinite(sample) & (sample > 0)]
        far = np.count_nonzero(sample > _FURTHEST_IN_METRES)
        is_metres = depth.dtype.kind == "f" and 2 * far <= len(sample)
        metres = depth.astype(np.float32) * np.float32(1 if is_metres else 0.001)
        return np.where((metres > 0) & (metres < 1000), metres, np.float32(np.nan))


def _pixels(message: Any, kind: str, channels: int, rows: int | None = None) -> Array:
    """rows x width x channels, read by `step` and in the sender's byte order."""
    width, step = message.width, message.step
    check_pixel_count(width, message.height)
    rows = rows or message.height
    dtype = np.dtype((">" if message.is_bigendian else "<") + kind)
    row_bytes = width * channels * dtype.itemsize
    what = f"a {width}x{message.height} {message.encoding} image"
    if step < row_bytes:
        raise FrameError(f"{what} needs a step of {row_bytes} bytes, but has {step}")
    if len(message.data) < rows * step:
        raise FrameError(f"{what} needs {rows * step} bytes, but has {len(message.data)}")
    table = np.frombuffer(message.data, np.uint8, rows * step).reshape(rows, step)
    return np.ascontiguousarray(table[:, :row_bytes]).view(dtype).reshape(rows, width, channels)


def _require_even(message: Any, sides: int) -> None:
    if sides % 2:
        raise FrameError(
            f"{message.encoding} needs even sides, not {message.width}x{message.height}"
        )
