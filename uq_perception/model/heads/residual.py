"""How well a blend of a class's examples explains an object.

The residual is the distance to the best weighted mean of the nearest examples, with a penalty on
large weights (the local hyperplane distance of Vincent and Bengio, 2001). A bearing may be as
near to one nut as another nut is, but it lies off the plane that the nuts span.
"""

import numpy as np

from uq_perception.arrays import Array

_NEAREST, _PENALTY = 24, 0.3
_PENALTY_IF_LEFT_OUT = 1e4


def residuals(queries: Array, members: Array, is_left_out: Array | None = None) -> Array:
    """Both are unit vectors, in rows. `is_left_out` is queries x members."""
    cosines = queries @ members.T
    if is_left_out is None:
        is_left_out = np.zeros(cosines.shape, bool)
    allowed = np.where(is_left_out, -1, cosines)
    nearest = np.argsort(-allowed, axis=1)[:, :_NEAREST]
    used, place = np.unique(nearest, return_inverse=True)
    place = place.reshape(nearest.shape)
    among = (members[used] @ members[used].T)[place[:, :, None], place[:, None, :]]
    to_query = np.take_along_axis(cosines, nearest, axis=1)
    penalty = np.where(np.take_along_axis(is_left_out, nearest, 1), _PENALTY_IF_LEFT_OUT, _PENALTY)
    gram = among - to_query[:, :, None] - to_query[:, None, :] + 1
    gram = gram + penalty[:, :, None] * np.eye(nearest.shape[1])
    weights = np.linalg.solve(gram, np.ones((*nearest.shape, 1)))
    # The penalty must not count against an object that was itself taught.
    squares = np.minimum(1 / weights.sum(axis=(1, 2)), 2 - 2 * allowed.max(axis=1))
    return np.asarray(np.sqrt(np.maximum(squares, 1e-4)))
