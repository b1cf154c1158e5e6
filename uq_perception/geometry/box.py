"""Axis-aligned boxes in an image's own pixels."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from uq_perception.arrays import Array

MATCH_IOU = 0.5
MIN_SIDE = 2  # pixels


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @classmethod
    def around(cls, centre_x: float, centre_y: float, width: float, height: float) -> "Box":
        return cls(centre_x - width / 2, centre_y - height / 2, width, height)

    @classmethod
    def enclosing(cls, points: Array) -> "Box":
        low = points.min(axis=0)
        return cls(*low.tolist(), *(points.max(axis=0) - low).tolist())

    @classmethod
    def of(cls, image: Array) -> "Box":
        """The whole of `image`."""
        return cls(0, 0, image.shape[1], image.shape[0])

    @property
    def right(self) -> float:
        return self.x + self.width

    @property
    def bottom(self) -> float:
        return self.y + self.height

    @property
    def centre(self) -> tuple[float, float]:
        return self.x + self.width / 2, self.y + self.height / 2

    @property
    def corners(self) -> Array:
        """4 x 2, clockwise from the top left."""
        left, top, right, bottom = self.x, self.y, self.right, self.bottom
        return np.array([[left, top], [right, top], [right, bottom], [left, bottom]], float)

    @property
    def area(self) -> float:
        return self.width * self.height

    @property
    def diagonal(self) -> float:
        return math.hypot(self.width, self.height)

    @property
    def slices(self) -> tuple[slice, slice]:
        """Rows and columns, for a box that lies inside its image."""
        return slice(round(self.y), round(self.bottom)), slice(round(self.x), round(self.right))

    def scaled(self, factor: float) -> "Box":
        """The same region in an image that was resized by `factor`."""
        return Box(*(value * factor for value in self))

    def moved(self, x: float, y: float) -> "Box":
        return Box(self.x + float(x), self.y + float(y), self.width, self.height)

    def grown(self, factor: float) -> "Box":
        return Box.around(*self.centre, self.width * factor, self.height * factor)

    def turned(self, radians: float) -> "Box":
        """The upright box around this one, when it is turned about its centre."""
        cos, sin = abs(math.cos(radians)), abs(math.sin(radians))
        sides = self.width * cos + self.height * sin, self.width * sin + self.height * cos
        return Box.around(*self.centre, *sides)

    def rounded(self) -> "Box":
        x, y = round(self.x), round(self.y)
        return Box(x, y, round(self.right) - x, round(self.bottom) - y)

    def intersection(self, other: "Box") -> "Box":
        x, y = max(self.x, other.x), max(self.y, other.y)
        right, bottom = min(self.right, other.right), min(self.bottom, other.bottom)
        return Box(x, y, max(right - x, 0), max(bottom - y, 0))

    def iou(self, other: "Box") -> float:
        shared = self.intersection(other).area
        return shared / (self.area + other.area - shared) if shared else 0.0

    def touches_edge(self, image: Array) -> bool:
        """Whether the object may go on outside `image`."""
        height, width = image.shape[:2]
        return min(self.x, self.y, width - self.right, height - self.bottom) < 0.01 * width

    def is_cut_off(self, image: Array) -> bool:
        """Whether it lies as near to the frame's edge as the box of half an object does."""
        height, width = image.shape[:2]
        gap = min(self.x, self.y, width - self.right, height - self.bottom)
        return bool(gap < 0.006 * max(width, height))


class WholePicture(Box):
    """Says that the picture is the object: nothing is cut off, and nothing gives it a scale."""


def match(
    found: Sequence[Box], wanted: Sequence[Box], min_iou: float = MATCH_IOU
) -> dict[int, int]:
    """Pair boxes one to one, best overlap first. Maps an index in `found` to one in `wanted`."""
    overlaps = [(a.iou(b), i, j) for i, a in enumerate(found) for j, b in enumerate(wanted)]
    pairs: dict[int, int] = {}
    for iou, i, j in sorted(overlaps, reverse=True):
        if iou < min_iou:
            break
        if i not in pairs and j not in pairs.values():
            pairs[i] = j
    return pairs
