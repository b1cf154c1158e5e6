"""From the maps of a finder whose cells vote, to boxes.

Each cell that lies on an object gives that object's whole box, and as its score the overlap that
it expects the box to have with the true one.
"""

import numpy as np

from uq_perception.arrays import Array
from uq_perception.vision.box import Box

_FAINT = 0.15  # a cell with a lower score has no vote
_SAME_OBJECT_IOU = 0.5
_AGREEING_IOU = 0.65
_PART = 0.85  # of a box's area, inside a better one
_MOST_BOXES = 256


def decode(scores: Array, corners: Array, min_score: float) -> list[Box]:
    """Best first. Each box is the mean of the votes that agree with the best one left."""
    voting = (scores >= _FAINT) & np.isfinite(corners).all(axis=0)
    weights, votes = scores[voting].copy(), corners[:, voting].T
    boxes: list[Box] = []
    while len(boxes) < _MOST_BOXES and weights.max(initial=0) >= min_score:
        best = weights.argmax()
        agreeing = weights**2 * (_overlaps(votes, votes[best]) >= _AGREEING_IOU)
        weights[best] = 0
        if agreeing.any():
            mean = agreeing @ votes / agreeing.sum()
            weights[_overlaps(votes, mean) >= _SAME_OBJECT_IOU] = 0
            boxes.append(Box(*mean[:2].tolist(), *(mean[2:] - mean[:2]).tolist()))
    return boxes


def _overlaps(votes: Array, corners: Array) -> Array:
    shared = np.minimum(votes[:, 2:], corners[2:]) - np.maximum(votes[:, :2], corners[:2])
    area = shared.clip(min=0).prod(axis=1)
    union = (votes[:, 2:] - votes[:, :2]).prod(axis=1) + (corners[2:] - corners[:2]).prod() - area
    return np.asarray(area / np.maximum(union, 1e-6))
