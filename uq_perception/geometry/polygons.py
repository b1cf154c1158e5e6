"""Polygons as n x 2 arrays of corners."""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from uq_perception.arrays import Array


def one_polygon(contours: Sequence[Array]) -> Array:
    """From OpenCV's contours of a shape's pieces, which lines of no width join."""
    return reduce(_joined, (contour[:, 0] for contour in contours))


def _joined(first: Array, second: Array) -> Array:
    gaps = np.abs(first[:, None] - second).sum(axis=2)
    i, j = np.unravel_index(gaps.argmin(), gaps.shape)
    return np.vstack([first[: i + 1], second[j:], second[: j + 1], first[i:]])
