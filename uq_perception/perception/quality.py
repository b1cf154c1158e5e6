"""How much glare and blur there is on each object."""

import math
import statistics
from collections.abc import Sequence

import cv2
import numpy as np

from uq_perception.arrays import Array, Image
from uq_perception.geometry.box import Box, WholePicture
from uq_perception.geometry.resampling import resize
from uq_perception.model.croppers.outline import shown_in

_BLOWN = 250
_FRAME_SIDE = 400  # pixels at which blur is measured, whatever the camera's resolution
_REACH = 8  # pixels; a wider edge than this measures no wider
_DIRECTIONS = ((0, 1), (1, 0), (1, 1), (1, -1))


def glare(image: Image, box: Box) -> float:
    """The share of the box's middle in which a channel is at its limit."""
    middle = image[box.grown(0.45).intersection(Box.of(image)).slices]
    if not middle.size:
        return 0.0
    return (
        1 - cv2.countNonZero(cv2.inRange(middle, (0,) * 3, (_BLOWN - 1,) * 3)) / middle[..., 0].size
    )


def glare_on_cut_out(crop: Image) -> float:
    """The same share, of all of an object that lies on padding."""
    if crop.max() < _BLOWN:
        return 0.0
    shown = int(np.count_nonzero(shown_in(crop)))
    return np.count_nonzero(cv2.inRange(crop, (0,) * 3, (_BLOWN - 1,) * 3) == 0) / max(shown, 1)


def at_least_median(blurs: Sequence[float]) -> Array:
    """A moving camera smears all objects, but some show it less."""
    measured = list(filter(math.isfinite, blurs))
    return np.fmax(blurs, statistics.median(measured) if measured else math.nan)


def blur(image: Image, box: Box, frame_side: int | None = None) -> float:
    """The width of the edges in the box, in hundredths of the frame's longer side.

    Across a sharp edge, squared differences grow in step with the distance between two pixels.
    Across a smeared one they grow faster, by about its width. The worst direction counts.
    `frame_side` is for an image that was cut from a frame.
    """
    factor = _FRAME_SIDE / (frame_side or max(image.shape[:2]))
    width, height = round(box.width * factor), round(box.height * factor)
    if min(width, height) <= 2 * _REACH or isinstance(box, WholePicture):
        return math.nan
    grey = resize(cv2.cvtColor(image[box.slices], cv2.COLOR_RGB2GRAY), width, height)
    widths = []
    for down, across in _DIRECTIONS:
        step = math.hypot(down, across)
        steps = round(_REACH / step)
        near, far = (_mean_square(grey, down * n, across * n) for n in (1, steps))
        widths.append(step * far / (steps * (near + 1)))
    return 100 * max(widths) / _FRAME_SIDE


def _mean_square(grey: Array, down: int, across: int) -> float:
    height, width = grey.shape
    first = grey[down:, max(across, 0) : width + min(across, 0)]
    second = grey[: height - down, max(-across, 0) : width - max(across, 0)]
    return float(cv2.norm(first, second, cv2.NORM_L2SQR) / np.size(first))
