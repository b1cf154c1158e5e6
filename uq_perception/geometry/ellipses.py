"""Where a point lies within a shape, and how that shape is drawn out, as five numbers.

The shape is taken as the ellipse of its moments. The first two numbers are the point's place, in
standard deviations; the third is the logarithm of the ellipse's size; and the last two are the
logarithm of its elongation, along twice its angle. All are of the order of one, and none jumps
as a shape turns.
"""

import numpy as np

from uq_perception.arrays import Array

CODE_LENGTH = 5
_USUAL_SPREAD = 12.0  # pixels
_LEAST_VARIANCE = 1.0


def moments_of(points: Array, shapes: Array, count: int, weights: Array | None = None) -> Array:
    """For each of `count` shapes, the sums of 1, x, y, xx, xy and yy. A union's are their sum."""
    x, y = points.T.astype(float)
    one = np.ones_like(x) if weights is None else weights
    terms = one, one * x, one * y, one * x * x, one * x * y, one * y * y
    return np.stack([np.bincount(shapes, term, count) for term in terms], axis=1)


def codes(points: Array, shapes: Array, moments: Array) -> Array:
    """One row for each point (x, y), which belongs to that row of `moments` in `shapes`."""
    x, y, xx, xy, yy = (moments[:, 1:] / np.maximum(moments[:, :1], 1e-9)).T
    xx, xy, yy = xx - x * x + _LEAST_VARIANCE, xy - x * y, yy - y * y + _LEAST_VARIANCE
    apart = np.maximum(np.hypot(xx - yy, 2 * xy), 1e-9)
    cos, sin = (xx - yy) / apart, 2 * xy / apart
    long, short = np.sqrt((xx + yy + apart) / 2), np.sqrt((xx + yy - apart) / 2)
    even, odd = (1 / long + 1 / short) / 2, (1 / long - 1 / short) / 2
    size, elongation = np.log(np.sqrt(long * short) / _USUAL_SPREAD), np.log(long / short) / 2
    table = [x, y, even + odd * cos, odd * sin, even - odd * cos, size, elongation * cos]
    x, y, a, b, c, *shape = np.array([*table, elongation * sin], np.float32)[:, shapes]
    dx, dy = points[..., 0] - x, points[..., 1] - y
    place = (a * dx + b * dy) / 2, (b * dx + c * dy) / 2
    return np.stack(np.broadcast_arrays(*place, *shape), axis=-1)
