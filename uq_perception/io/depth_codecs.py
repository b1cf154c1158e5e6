"""The bytes of image_transport's compressed depth, as the raw topic's array.

`compressedDepth` starts with an int32 and two float32, and goes on as a 16-bit PNG or as RVL
(Wilson, 2017). Float depth is stored as its inverse, which the two floats scale and shift.
"""

import io
import struct

import numpy as np

from uq_perception.arrays import Array
from uq_perception.errors import FrameError
from uq_perception.io.images import check_pixel_count, opened

_HEADER = struct.Struct("<iff")
_PNG = b"\x89PNG"


def has_depth_header(data: Array) -> bool:
    return bytes(data[_HEADER.size : _HEADER.size + len(_PNG)]) == _PNG


def is_16_bit_grey_png(data: Array) -> bool:
    return bytes(data[: len(_PNG)]) == _PNG and bytes(data[24:26]) == b"\x10\x00"


def decompress_depth(data: bytes, format_text: str) -> Array:
    if data.startswith(_PNG):  # 16UC1 through the plain `compressed` transport
        return _png(data)
    is_rvl, body = "rvl" in format_text.lower(), data[_HEADER.size :]
    if not (body.startswith(_PNG) or is_rvl):
        raise FrameError(f"'{format_text[:40]}' holds no depth; use the raw or compressedDepth one")
    values = _png(body) if body.startswith(_PNG) else _rvl(body)
    if "32fc1" not in format_text.lower():
        return values
    _, scale, shift = _HEADER.unpack_from(data)
    with np.errstate(all="ignore"):
        return np.where(values > 0, scale / (values.astype(np.float32) - shift), np.nan)


def _png(data: bytes) -> Array:
    with opened(io.BytesIO(data)) as picture:
        if not picture.mode.startswith("I"):
            raise FrameError("the depth was compressed to 8 bits; use the compressedDepth topic")
        return np.asarray(picture).astype(np.uint16)


def _rvl(data: bytes) -> Array:
    """Runs of holes and of values take turns. A value is its step from the one before."""
    try:
        width, height = struct.unpack_from("<II", data)
        check_pixel_count(width, height)
        numbers = _rvl_numbers(np.frombuffer(data, "<u4", offset=8))
        is_value, is_step = np.zeros(width * height, bool), np.zeros(len(numbers), bool)
        pixel = cursor = 0
        while pixel < len(is_value):
            holes, count = numbers[cursor : cursor + 2].tolist()
            is_value[pixel + holes : pixel + holes + count] = True
            is_step[cursor + 2 : cursor + 2 + count] = True
            pixel, cursor = pixel + holes + count, cursor + 2 + count
        steps, depth = numbers[is_step], np.zeros(len(is_value), np.uint16)
        depth[is_value] = np.cumsum((steps >> 1) ^ -(steps & 1))  # the lowest bit is the sign
    except (struct.error, ValueError, IndexError):
        raise FrameError(f"the RVL depth image is damaged ({len(data)} bytes)") from None
    return depth.reshape(height, width)


def _rvl_numbers(words: Array) -> Array:
    """Each nibble holds three bits of a number, the lowest first, and a bit for "more follow"."""
    nibbles = ((words[:, None] >> np.arange(28, -1, -4)) & 15).ravel()
    starts = np.flatnonzero(np.r_[True, nibbles[:-1] < 8])
    places = np.arange(len(nibbles)) - np.repeat(starts, np.diff(starts, append=len(nibbles)))
    return np.add.reduceat((nibbles & 7) << 3 * np.minimum(places, 10), starts)
