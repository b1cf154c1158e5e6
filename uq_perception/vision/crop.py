"""The crop and the letterbox: training and the robot both call these, and nothing else."""

from collections.abc import Sequence
from typing import Literal

import cv2
import numpy as np
from pydantic import Field

from uq_perception.arrays import Array, Image
from uq_perception.text import Schema
from uq_perception.vision.box import Box

PADDING = 124  # the grey that stands for "outside the image"
_WINDOW = 0.9  # of the diagonal: a box's corners are empty, and the object needs the pixels


class CropSpec(Schema):
    """How an object's box becomes the classifier's input.

    A `diagonal` window is a square about as wide as the box's diagonal: it keeps the object's
    proportions and leaves room to turn it. A `box` window stretches the box itself. An
    `outline` is the object alone, as `vision.outline` cuts it.
    """

    size: int = Field(default=80, ge=8, le=512)
    window: Literal["diagonal", "box", "outline"] = "diagonal"


def crop(image: Image, box: Box, spec: CropSpec) -> Image:
    if spec.window == "diagonal":
        box = Box.around(*box.centre, box.diagonal, box.diagonal).grown(_WINDOW)
    return resample(image, box, spec.size, spec.size)


def crop_all(image: Image, boxes: Sequence[Box], spec: CropSpec) -> Array:
    """objects x size x size x 3."""
    crops = np.empty((len(boxes), spec.size, spec.size, 3), np.uint8)
    for index, box in enumerate(boxes):
        crops[index] = crop(image, box, spec)
    return crops


def letterbox(image: Image, width: int, height: int) -> tuple[Image, float]:
    """The image fitted into the top left of `width` x `height`, and the factor applied."""
    factor = min(width / image.shape[1], height / image.shape[0])
    return resample(image, Box(0, 0, width / factor, height / factor), width, height), factor


def resample(image: Image, window: Box, width: int, height: int) -> Image:
    """`window` of the image at `width` x `height`, padded where it leaves the image."""
    result = np.full((height, width, 3), PADDING, np.uint8)
    window = window.rounded()
    source = window.intersection(Box.of(image))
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
        result[target.slices] = resize(image[source.slices], int(target.width), int(target.height))
    return result


def resize(image: Array, width: int, height: int) -> Array:
    """Averages when it shrinks, so that the camera's resolution leaves no trace."""
    shrinks = width < image.shape[1]
    return cv2.resize(
        image, (width, height), interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR
    )
