"""Work surfaces above and below the largest plane: a box on the floor, a recess, a tray's floor."""

from typing import NamedTuple

import cv2
import numpy as np

from uq_perception.arrays import Array
from uq_perception.geometry.camera import Plane, depth_tolerance

_LOWEST = -0.2  # metres; a floor that lies further down is beyond the table's edge
_BIN, _MOST_LEVELS = 0.004, 6  # metres; and how many are tried
# In square metres. A raised patch may be the top of a part, so it must be large or carry something.
_LEAST, _LEAST_RAISED, _SURELY_A_SURFACE, _LEAST_CARRIED = 10e-4, 60e-4, 600e-4, 1e-4
_NARROWEST = 0.024  # metres; a tray's rim is no surface
_KERNEL = np.ones((3, 3), np.uint8)


class Levels(NamedTuple):
    """Both give each pixel a height above the largest plane."""

    surface: Array  # of the bare surface that it shows, or NaN
    ground: Array  # of the nearest such surface

    def boxes(self) -> list[Array]:
        """A mask of each raised surface that is wholly in view, and so the top of an object."""
        count, patches = cv2.connectedComponents((self.surface > 0).view(np.uint8))
        at_edge = {*patches[[0, -1]].flat, *patches[:, [0, -1]].flat}
        return [patches == number for number in range(1, count) if number not in at_edge]

    def under(self, window: tuple[slice, slice], inside: Array) -> float:
        """The level of the surface that most of an object's surroundings show."""
        around = self.surface[window][~inside]
        around = around[np.isfinite(around)]
        levels, counts = np.unique(
            around if len(around) else self.ground[window], return_counts=True
        )
        return float(levels[counts.argmax()]) if len(levels) else 0.0


def find_levels(points: Array, heights: Array, plane: Plane, focal: float) -> Levels | None:
    """None where there is only the one plane. `focal` is in the pixels of these maps."""
    tolerance, areas = depth_tolerance(points[..., 2]), np.square(points[..., 2] / focal)
    is_left = (np.abs(heights) > 2 * tolerance) & (heights > _LOWEST)
    surface = np.full(heights.shape, np.nan, np.float32)
    for _ in range(_MOST_LEVELS):
        if (level := _most_common(heights[is_left], areas[is_left])) is None:
            break
        is_level = is_left & (np.abs(heights - level) < tolerance)
        is_higher = heights > level + 2 * tolerance
        surface[_surfaces(is_level, level, is_higher, areas, points, plane)] = level
        is_left &= np.abs(heights - level) > 2 * tolerance
    if np.isnan(surface).all():
        return None
    surface[_without_noise(np.abs(heights) < tolerance) > 0] = 0
    _, nearest = cv2.distanceTransformWithLabels(
        np.isnan(surface).view(np.uint8), cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL
    )
    # Depth smears a step, and that slope is no object that stands on the lower side.
    ground = cv2.dilate(surface[np.isfinite(surface)][nearest - 1], _KERNEL, iterations=2)
    return Levels(surface, np.where(np.isnan(surface), ground, surface))


def _most_common(heights: Array, areas: Array) -> float | None:
    """The height at which there is most area, if that could be a surface's."""
    bins = ((heights - _LOWEST) / _BIN).astype(int)
    amounts = np.convolve(np.bincount(bins, areas, 3), np.ones(3), "same")
    is_raised = np.arange(len(amounts)) * _BIN + _LOWEST > 0
    amounts *= amounts >= np.where(is_raised, _LEAST_RAISED, _LEAST)
    return (
        float(np.median(heights[np.abs(bins - amounts.argmax()) <= 1])) if amounts.any() else None
    )


def _surfaces(
    is_level: Array, level: float, is_higher: Array, areas: Array, points: Array, plane: Plane
) -> Array:
    """Those patches of one level on which a part could lie."""
    count, patches = cv2.connectedComponents(_without_noise(is_level))
    sizes = np.bincount(patches[is_level], areas[is_level], count)
    is_kept = (sizes >= (_LEAST_RAISED if level > 0 else _LEAST)) & (np.arange(count) > 0)
    for number in np.flatnonzero(is_kept) if level > 0 else ():
        patch = patches == number
        breadth = 2 * cv2.distanceTransform(patch.view(np.uint8), cv2.DIST_L2, 3).max()
        is_over = _lie_over(points[is_higher], points[patch & is_level], plane)
        carries = areas[is_higher][is_over].sum() >= _LEAST_CARRIED
        is_broad = breadth * np.sqrt(areas[patch & is_level].mean()) >= _NARROWEST
        is_kept[number] = is_broad and (carries or sizes[number] >= _SURELY_A_SURFACE)
    return np.asarray(is_kept[patches])


def _lie_over(points: Array, patch: Array, plane: Plane) -> Array:
    """Seen from straight above, since a tall thing in front of a patch also covers it."""
    flat, below = (np.float32(some @ plane.axes[:, :2]) for some in (points, patch))
    corners = cv2.convexHull(below)[:, 0]
    along = np.roll(corners, -1, axis=0) - corners
    inward = along[:, ::-1] * (-1, 1) / np.linalg.norm(along, axis=1, keepdims=True)
    return np.asarray(
        (flat @ inward.T > (corners * inward).sum(axis=1) + _NARROWEST / 4).all(axis=1)
    )


def _without_noise(mask: Array) -> Array:
    return np.asarray(
        cv2.morphologyEx(cv2.medianBlur(mask.view(np.uint8), 5), cv2.MORPH_OPEN, _KERNEL)
    )
