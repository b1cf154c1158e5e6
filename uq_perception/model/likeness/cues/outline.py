"""The outline of an object: how it fills its own upright box, and that box's proportions."""

import math

import cv2
import numpy as np

from uq_perception.arrays import Array, Image
from uq_perception.model.croppers.outline import FLIPS, shown_in

_CELLS = (16, 8)
WIDTH = math.prod(_CELLS) + 1
_FILL_UNIT, _PROPORTION_UNIT = 0.85, 0.19


def describe(crop: Image) -> Array:
    mask = shown_in(crop)
    x, y, length, width = cv2.boundingRect(mask)
    if not length:
        return np.zeros((len(FLIPS), WIDTH), np.float32)
    boxed = mask[y : y + width, x : x + length].astype(np.float32)
    fill = cv2.GaussianBlur(cv2.resize(boxed, _CELLS, interpolation=cv2.INTER_AREA), (3, 3), 0.8)
    proportion = math.log(length / width) / _PROPORTION_UNIT
    views = [np.append(fill[::down, ::across] / _FILL_UNIT, proportion) for across, down in FLIPS]
    return np.array(views, np.float32)
