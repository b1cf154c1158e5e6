"""The table behind an example. Photos on one table share its light, and show it through any bore.

So they lie nearer to each other than the next sight of that part will.
"""

import cv2
import numpy as np

from uq_perception.arrays import Array, Image
from uq_perception.geometry.box import Box
from uq_perception.model.croppers.outline import Outline, outliner_window

_SIDE, _FEWEST = 32, 50  # samples
_SAME = np.array([18, 8, 8])  # in Lab; the robot's own shadow moves lightness further than colour


def backdrop_of(image: Image, outline: Outline) -> Array:
    """The median colour around the object, in Lab. NaN where too little of it shows."""
    window = outliner_window(outline.box).rounded().intersection(Box.of(image))
    pixels = cv2.resize(image[window.slices], (_SIDE, _SIDE), interpolation=cv2.INTER_NEAREST)
    corners = (outline.points - window[:2]) * _SIDE / window[2:]
    own = cv2.fillPoly(np.zeros((_SIDE, _SIDE), np.uint8), [corners.astype(np.int32)], 1)
    around = pixels[cv2.dilate(own, None) == 0]
    if len(around) < _FEWEST:
        return np.full(3, np.nan)
    return np.asarray(
        np.median(cv2.cvtColor(around[None] / np.float32(255), cv2.COLOR_RGB2Lab)[0], axis=0), float
    )


def are_alike(first: Array, second: Array) -> Array:
    """For each pair of rows."""
    return np.asarray(np.linalg.norm((first[:, None] - second) / _SAME, axis=2) < 1)
