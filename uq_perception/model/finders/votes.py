"""From the maps of a finder whose cells vote, to boxes.

Each cell that lies on an object gives that object's whole box, and as its score the overlap that
it expects the box to have with the true one. Along a large object the votes drift, since a cell
sees its own end best. Between two objects that touch, they jump.
"""

import numpy as np

from uq_perception.arrays import Array
from uq_perception.geometry.box import Box

_FAINT = 0.2  # a cell with a lower score has no vote
_LINKED_IOU = 0.6  # of two neighbouring cells' votes
_NEARNESS = 4.0  # how much more an edge is believed of the cells that lie near it
_SAME_OBJECT_IOU = 0.55
_NEIGHBOURS = ((0, 1), (1, -1), (1, 0), (1, 1))


def decode(scores: Array, corners: Array, min_score: float) -> tuple[list[Box], int]:
    """One box for each patch of linked cells, those with most votes first."""
    voting = (scores >= _FAINT) & np.isfinite(corners).all(axis=0)
    weights, votes, cells = scores[voting], corners[:, voting].T, np.argwhere(voting)
    patches = _patches(voting, votes)
    support = np.bincount(patches, weights**2)
    boxes: list[Box] = []
    for patch in np.argsort(-support)[: np.count_nonzero(support)]:
        own = patches == patch
        if weights[own].max() >= min_score:
            box = _box_of(votes[own], weights[own], cells[own])
            if all(box.iou(other) < _SAME_OBJECT_IOU for other in boxes):
                boxes.append(box)
    return boxes, len(boxes)


def _patches(voting: Array, votes: Array) -> Array:
    """For each voting cell, the number of the first cell that it is linked with."""
    numbers = np.full(np.add(voting.shape, 2), -1)
    numbers[1:-1, 1:-1][voting] = patches = np.arange(len(votes))
    rows, columns = np.nonzero(voting)
    second = np.concatenate([numbers[rows + 1 + y, columns + 1 + x] for y, x in _NEIGHBOURS])
    first, second = np.tile(patches, len(_NEIGHBOURS))[second >= 0], second[second >= 0]
    is_linked = _overlaps(votes[first], votes[second]) >= _LINKED_IOU
    first, second = first[is_linked], second[is_linked]
    while (patches[first] != patches[second]).any():
        lower = np.minimum(patches[first], patches[second])
        np.minimum.at(patches, np.r_[first, second], np.r_[lower, lower])
        patches = patches[patches]
    return patches


def _box_of(votes: Array, scores: Array, cells: Array) -> Box:
    across = (cells - cells.min(axis=0))[:, ::-1] / np.maximum(np.ptp(cells, axis=0)[::-1], 8)
    weights = scores[:, None] ** 2 * np.exp(_NEARNESS * np.c_[-across, across])
    left, top, right, bottom = ((weights * votes).sum(axis=0) / weights.sum(axis=0)).tolist()
    return Box(left, top, right - left, bottom - top)


def _overlaps(first: Array, second: Array) -> Array:
    shared = np.minimum(first[:, 2:], second[:, 2:]) - np.maximum(first[:, :2], second[:, :2])
    area = shared.clip(min=0).prod(axis=1)
    areas = [(corners[:, 2:] - corners[:, :2]).prod(axis=1) for corners in (first, second)]
    return np.asarray(area / np.maximum(areas[0] + areas[1] - area, 1e-6))
