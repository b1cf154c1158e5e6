"""From the maps of a finder that marks centres, to boxes (after CenterNet, Zhou et al., 2019).

Each cell of the maps has a score, high at an object's centre, and a box of four corners.
"""

import cv2
import numpy as np

from uq_perception.arrays import Array
from uq_perception.geometry.box import Box

_SAME_OBJECT_IOU = 0.35  # things that lie side by side overlap less
_PART_OF_OBJECT = 0.6  # of a box's area, inside a better box of about its size
_MAX_PEAKS, _FAINT = 256, 0.08


def _peaks(scores: Array, min_score: float) -> Array:
    highest_around = cv2.dilate(scores, np.ones((3, 3), np.uint8))
    return np.asarray((scores >= min_score) & (scores == highest_around))


def decode(scores: Array, corners: Array, min_score: float) -> tuple[list[Box], int]:
    """One box for each peak, best first, averaged over the cells around the peak.

    Even faint peaks are counted, since a crowd of objects looks like a texture.
    """
    is_peak = _peaks(scores, min_score)
    best_first = np.argwhere(is_peak)[np.argsort(-scores[is_peak], kind="stable")]
    boxes: list[Box] = []
    for row, column in best_first[:_MAX_PEAKS].tolist():
        rows, columns = slice(max(row - 1, 0), row + 2), slice(max(column - 1, 0), column + 2)
        weights = scores[rows, columns] ** 2
        mean = (corners[:, rows, columns] * weights).sum(axis=(1, 2)) / weights.sum()
        left, top, right, bottom = mean.tolist()
        box = Box(left, top, right - left, bottom - top)
        if np.isfinite(mean).all() and not any(repeats(box, better) for better in boxes):
            boxes.append(box)
    return boxes, int(_peaks(scores, _FAINT).sum())


def repeats(box: Box, better: Box) -> bool:
    inside = box.intersection(better).area > _PART_OF_OBJECT * box.area
    return box.iou(better) > _SAME_OBJECT_IOU or (inside and box.area > 0.3 * better.area)
