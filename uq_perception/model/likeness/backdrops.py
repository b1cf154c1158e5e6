"""The colour of the table around an object, by which one table is told from another."""

from collections.abc import Sequence

import cv2
import numpy as np

from uq_perception.arrays import Array, Image
from uq_perception.geometry.box import Box
from uq_perception.model.croppers.outline import Outline, outliner_window

_SIDE, _FEWEST = 32, 50  # samples
_CAST, _OTHER_TABLE = 5.0, 25.0  # distances in Lab
_NEARLY_ALL = 0.8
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


def one_table(backdrops: Array) -> tuple[float, float, float] | None:
    """Their usual colour, if nearly all show one table."""
    known = backdrops[np.isfinite(backdrops).all(axis=1)]
    usual = np.median(known, axis=0) if len(known) else None
    if (
        usual is None
        or (np.linalg.norm((known - usual)[:, 1:], axis=1) < _CAST).mean() < _NEARLY_ALL
    ):
        return None
    lightness, red, yellow = usual.round(1).tolist()
    return lightness, red, yellow


def about_cast(image: Image, boxes: Sequence[Box], usual: tuple[float, float, float]) -> str:
    """What to tell a user whose table has another tint than in the lessons; or nothing."""
    largest = max(boxes, key=lambda box: box.area)
    lightness, *tint = backdrop_of(image, Outline.around(largest.corners)) - usual
    if not (abs(lightness) < _OTHER_TABLE and _CAST < np.hypot(*tint) < _OTHER_TABLE):
        return ""
    return (
        "the table has a colour cast against the lessons, and no object looks known; lock the "
        "camera's white balance, or teach the parts in this light"
    )
