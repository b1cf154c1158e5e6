"""Polygons as n x 2 arrays of corners."""

from collections.abc import Sequence
from functools import reduce

import cv2
import numpy as np

from uq_perception.arrays import Array

_SOLID = 0.5  # of its convex hull


def one_polygon(contours: Sequence[Array]) -> Array:
    """From OpenCV's contours of a shape's pieces, which lines of no width join."""
    return reduce(_joined, (contour[:, 0] for contour in contours))


def _joined(first: Array, second: Array) -> Array:
    gaps = np.abs(first[:, None] - second).sum(axis=2)
    i, j = np.unravel_index(gaps.argmin(), gaps.shape)
    return np.vstack([first[: i + 1], second[j:], second[: j + 1], first[i:]])


def drawn(corners: Array, shape: tuple[int, ...]) -> Array:
    """A uint8 mask that is 1 within the polygon."""
    return np.asarray(
        cv2.fillPoly(np.zeros(shape, np.uint8), [np.rint(corners).astype(np.int32)], 1)
    )


def filled(mask: Array) -> Array:
    """With its holes closed: whether a bore shows table or more of the object is hard to see."""
    contours, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return cv2.drawContours(np.zeros_like(mask), contours, -1, 1, cv2.FILLED)


def hull_of(mask: Array) -> Array:
    rims, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    hull = np.zeros(mask.shape, np.uint8)
    if rims:
        cv2.fillConvexPoly(hull, cv2.convexHull(np.concatenate(rims)), 1)
    return hull > 0


def lies_within(inner: Array, outer: Array) -> bool:
    if (inner.min(axis=0) < outer.min(axis=0)).any() or (
        inner.max(axis=0) > outer.max(axis=0)
    ).any():
        return False
    rim = outer.astype(np.float32)
    return all(cv2.pointPolygonTest(rim, (x, y), False) > 0 for x, y in inner.tolist())


def solid_pieces(mask: Array, fewest: float, least_hole: float) -> list[Array]:
    """The columns and rows of each patch with so many pixels. A rim or a hook comes in pieces.

    So does a patch around a hole of `least_hole` pixels, in which a part could lie.
    """
    count, labels, stats, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8))
    large = (number for number in range(1, count) if stats[number, cv2.CC_STAT_AREA] >= fewest)
    left = [cv2.findNonZero((labels == number).view(np.uint8)).reshape(-1, 2) for number in large]
    pieces = []
    while left:
        pixels = left.pop()
        if _is_solid(pixels, least_hole):
            pieces.append(pixels)
        else:
            along = pixels[:, np.ptp(pixels, axis=0).argmax()]
            is_first = along <= (along.min() + along.max()) / 2
            left += [pixels[is_first], pixels[~is_first]]
    return pieces


def _is_solid(pixels: Array, least_hole: float) -> bool:
    if len(pixels) < _SOLID * cv2.contourArea(cv2.convexHull(pixels)):
        return False
    columns, rows = (pixels - pixels.min(axis=0)).T
    mask = np.zeros((rows.max() + 1, columns.max() + 1), np.uint8)
    mask[rows, columns] = 1
    return bool(cv2.countNonZero(filled(mask)) - len(pixels) < least_hole)
