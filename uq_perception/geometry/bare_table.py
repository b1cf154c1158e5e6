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
    is_other, is_darker = np.zeros((2, *picture.shape[:2]), bool)
    apart = _distance_to(np.max(owns, axis=0, initial=0) if owns else is_other) * pixel
    is_free = apart > _FRINGE + pixel
    for own in owns:
        is_near = is_free & (_distance_to(own) * pixel < _REACH)
        if is_near.any():
            differs, is_shaded = _differ(logs[is_near])
            is_other[is_near] |= differs & ~is_shaded
            is_darker[is_near] |= differs & is_shaded
    # An object's shadow begins at the object. A grey thing beside it does not.
    _, darker = cv2.connectedComponents(is_darker.view(np.uint8))
    begins_there = np.isin(darker, darker[apart < _FRINGE + 3 * pixel])
    is_other |= is_darker & ~(begins_there & (apart < _LONGEST_SHADOW))
    closed = cv2.morphologyEx(is_other.view(np.uint8), cv2.MORPH_CLOSE, _KERNEL)
    _, patches, stats, _ = cv2.connectedComponentsWithStats(closed)
    is_large = (stats[:, cv2.CC_STAT_AREA] * pixel**2 >= MIN_AREA)[patches] & (closed > 0)
    # What reaches an object's fringe may go on there, and behind the object.
    goes_on = ~is_free & (_distance_to(is_large) * pixel <= 2 * (_FRINGE + pixel))
    return np.asarray(is_large | goes_on)


def _differ(logs: Array) -> tuple[Array, Array]:
    """Whether each pixel is unlike most of these; and whether a shadow could have made it so."""
    change = logs - np.median(logs[::3], axis=0)
    light = change.mean(axis=1)
    tint = np.abs(change - light[:, None]).max(axis=1)
    most_light, most_tint = (
        max(least, _NOISE_MARGIN * 1.48 * float(np.median(np.abs(values[::3]))))
        for values, least in ((light, _LEAST_CHANGE), (tint, _LEAST_CHANGE / 2))
    )
    is_tinted = tint > most_tint
    is_shaded = ~is_tinted & (light < 0) & (light > np.log(_DARKEST_SHADOW))
    return is_tinted | (np.abs(light) > most_light), is_shaded


def _distance_to(mask: Array) -> Array:
    return np.asarray(cv2.distanceTransform((mask == 0).view(np.uint8), cv2.DIST_L2, 3))
