"""Parts of images at other sizes. Training and the robot both call these, and nothing else."""

import math
from collections.abc import Callable

import cv2
import numpy as np

from uq_perception.arrays import Array, Image
from uq_perception.geometry.box import Box

PADDING = 124  # the grey that stands for "outside the image"

Resizer = Callable[[Array, int, int], Array]


def letterbox(
    image: Image, width: int, height: int, resizer: Resizer | None = None
) -> tuple[Image, float]:
    """The image fitted into the top left of `width` x `height`, and the factor applied."""
    factor = min(width / image.shape[1], height / image.shape[0])
    window = Box(0, 0, width / factor, height / factor)
    return resample(image, window, width, height, resizer or shrink), factor


def thumbnail(image: Image, box: Box, side: int = 128) -> Image:
    """The object with some of its surroundings, for a person."""
    extent = 1.2 * max(*box[2:], 8)
    return resample(image, Box.around(*box.centre, extent, extent), side, side)


def resample(
    image: Image, window: Box, width: int, height: int, resizer: Resizer | None = None
) -> Image:
    """`window` of the image at `width` x `height`, padded where it leaves the image."""
    window = window.rounded()
    source = window.intersection(Box.of(image))
    if source.area and source == window:
        return (resizer or resize)(image[source.slices], width, height)
    result = np.full((height, width, 3), PADDING, np.uint8)
    if not source.area:
        return result
    scale_x, scale_y = width / window.width, height / window.height
    target = Box(
        (source.x - window.x) * scale_x,
        (source.y - window.y) * scale_y,
        source.width * scale_x,
        source.height * scale_y,
    ).rounded()
    target = target.intersection(Box.of(result))
    if target.area:
        size = int(target.width), int(target.height)
        result[target.slices] = (resizer or resize)(image[source.slices], *size)
    return result


def resize(image: Array, width: int, height: int) -> Array:
    """Averages when it shrinks, so that the camera's resolution leaves no trace."""
    shrinks = width < image.shape[1]
    return cv2.resize(
        image, (width, height), interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR
    )


def shrink(image: Array, width: int, height: int) -> Array:
    """Nearly what `resize` gives, five times as fast: OpenCV averages quickly only by halves."""
    ratio = min(image.shape[1] / width, image.shape[0] / height)
    if ratio < 2:
        return resize(image, width, height)
    for factor in 2 ** np.arange(int(math.log2(ratio)), -1, -1):
        if image.shape[:2] != (height * factor, width * factor):
            image = cv2.resize(image, (width * factor, height * factor))  # at a half, it averages
    return image


def shrink_quickly(image: Array, width: int, height: int) -> Array:
    """To more than a half it interpolates, which is ten times as fast, and a little sharper."""
    if image.shape[1] < 2 * width:
        return cv2.resize(image, (width, height))
    return shrink(image, width, height)
