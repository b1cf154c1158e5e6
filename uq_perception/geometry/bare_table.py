"""Without depth, only the picture can say whether a finger would come down on bare table."""

from collections.abc import Sequence

import cv2
import numpy as np

from uq_perception.arrays import Array, Image
from uq_perception.geometry.polygons import drawn
from uq_perception.geometry.tabletop import MIN_AREA

_REACH = 0.05  # metres around an object, in which a finger may come down
_FRINGE = 0.003  # metres by which an outline may fall short of its object
_LONGEST_SHADOW, _DARKEST_SHADOW = 0.035, 0.55  # metres; and the share of the light that is left
_LEAST_CHANGE, _NOISE_MARGIN = 0.13, 3.5  # of the table's brightness; and its own deviations
_DARK = 20.0  # grey levels, which keep a ratio steady on a black table
_KERNEL = np.ones((3, 3), np.uint8)


def not_bare(picture: Image, rims: Sequence[Array], pixel: float) -> Array:
    """Near these outlines, what is neither in one, nor like the table there, nor a shadow on it.

    A pixel is `pixel` metres wide.
    """
    logs = np.log(cv2.GaussianBlur(picture, (3, 3), 0) + np.float32(_DARK))
    owns = [drawn(rim, picture.shape[:2]) for rim in rims]
    is_other = np.zeros(picture.shape[:2], bool)
    apart = _distance_to(np.max(owns, axis=0, initial=0) if owns else is_other) * pixel
    is_free = apart > _FRINGE + pixel
    for own in owns:
        is_near = is_free & (_distance_to(own) * pixel < _REACH)
        if is_near.any():
            is_other[is_near] |= _differ(logs[is_near], apart[is_near] < _LONGEST_SHADOW)
    closed = cv2.morphologyEx(is_other.view(np.uint8), cv2.MORPH_CLOSE, _KERNEL)
    _, patches, stats, _ = cv2.connectedComponentsWithStats(closed)
    is_large = (stats[:, cv2.CC_STAT_AREA] * pixel**2 >= MIN_AREA)[patches] & (closed > 0)
    # What reaches an object's fringe may go on there, and behind the object.
    goes_on = ~is_free & (_distance_to(is_large) * pixel <= 2 * (_FRINGE + pixel))
    return np.asarray(is_large | goes_on)


def _differ(logs: Array, may_be_shadow: Array) -> Array:
    """Whether each of these pixels is unlike most of them. A shadow darkens all colours alike."""
    change = logs - np.median(logs[::3], axis=0)
    light = change.mean(axis=1)
    tint = np.abs(change - light[:, None]).max(axis=1)
    most_light, most_tint = (
        max(least, _NOISE_MARGIN * 1.48 * float(np.median(np.abs(values[::3]))))
        for values, least in ((light, _LEAST_CHANGE), (tint, _LEAST_CHANGE / 2))
    )
    is_shadow = may_be_shadow & (light < 0) & (light > np.log(_DARKEST_SHADOW))
    return np.asarray((tint > most_tint) | ((np.abs(light) > most_light) & ~is_shadow))


def _distance_to(mask: Array) -> Array:
    return np.asarray(cv2.distanceTransform((mask == 0).view(np.uint8), cv2.DIST_L2, 3))
