"""The table as a plan: what lies where on it, and which part of it a camera sees."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from uq_perception.arrays import Array
from uq_perception.geometry.camera import Camera, Plane
from uq_perception.geometry.polygons import drawn, one_polygon
from uq_perception.geometry.poses import pose_of

_CELL, _MOST_CELLS = 0.001, 400  # metres; a larger thing is drawn more coarsely
_BRIDGED = np.ones((5, 5), np.uint8)  # cells; depth's points lie further apart than one
_SPECK = 4  # cells; depth scatters single points beside an edge
_RIM = 0.01  # of the image; a sliver of an object there would not be found
_RIM_STEP = 16  # pixels along a rim, which the lens may bend
_FARTHEST = 3.0  # metres
_ELONGATED, _AS_GOOD = 2.0, 1.08  # length over width; and a factor on the least area


class _Grid:
    """Cells on the table, under and around some points."""

    def __init__(self, points: Array, plane: Plane) -> None:
        self._axes, self._foot = plane.axes[:, :2], -plane.normal * plane.offset
        flat = points @ self._axes
        self._cell = max(_CELL, float(np.ptp(flat, axis=0).max()) / _MOST_CELLS)
        self._origin = flat.min(axis=0) - len(_BRIDGED) * self._cell
        self._shape = self.cells_of(points).max(axis=0)[::-1] + len(_BRIDGED) + 1

    def cells_of(self, points: Array) -> Array:
        return np.asarray(np.rint((points @ self._axes - self._origin) / self._cell), np.int32)

    def empty(self) -> Array:
        return np.zeros(self._shape, np.uint8)

    def filled(self, outline: Array) -> Array:
        return drawn(self.cells_of(outline), self._shape)

    def rim_of(self, plan: Array) -> Array:
        plan = cv2.morphologyEx(plan, cv2.MORPH_CLOSE, _BRIDGED)
        rims, _ = cv2.findContours(plan, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        least = min(_SPECK, max(map(cv2.contourArea, rims)))
        kept = (rim for rim in rims if cv2.contourArea(rim) >= least)
        rim = one_polygon([cv2.approxPolyDP(rim, 0.7, closed=True) for rim in kept])
        return np.asarray((rim * self._cell + self._origin) @ self._axes.T + self._foot)


class Footprint(NamedTuple):
    corners: Array  # n x 3, on the table
    height: float  # 0 is flat or unknown

    @classmethod
    def under(
        cls, points: Array, plane: Plane, height: float, outline: Array | None = None
    ) -> "Footprint":
        """What these measured points cover, seen from straight above.

        Depth has holes in shiny metal. Between the points, all within `outline` counts too.
        """
        grid = _Grid(points, plane)
        plan, cells = grid.empty(), grid.cells_of(points)
        plan[cells[:, 1], cells[:, 0]] = 1
        if outline is not None and len(outline):
            between = cv2.fillConvexPoly(grid.empty(), cv2.convexHull(cells), 1)
            plan |= between & grid.filled(outline)
        return cls(grid.rim_of(plan), height)

    @classmethod
    def within(cls, outlines: Sequence[Array], plane: Plane, height: float) -> "Footprint":
        """All that lies under any of these outlines, each n x 3."""
        grid = _Grid(np.vstack(outlines), plane)
        return cls(grid.rim_of(np.max([grid.filled(one) for one in outlines], axis=0)), height)

    def box(self, up: Array) -> tuple[Array, tuple[float, float, float]]:
        """The 4 x 4 pose and the sides of the least box that stands around it."""
        plane = Plane(up, -float(up @ self.corners[0]))
        position, rotation, size = standing_box(self.corners, plane, self.height)
        return pose_of(rotation, position), size

    def moved(self, pose: Array) -> "Footprint":
        return Footprint(moved(self.corners, pose), self.height)


class Overview(NamedTuple):
    """What one frame says of the table, beside its objects."""

    view: Array  # n x 3: the corners of the part that it shows
    # Outside all outlines. One with no height may be anything.
    unclaimed: tuple[Footprint, ...] = ()

    def moved(self, pose: Array) -> "Overview":
        return Overview(moved(self.view, pose), tuple(one.moved(pose) for one in self.unclaimed))


def standing_box(
    points: Array, plane: Plane, height: float
) -> tuple[Array, Array, tuple[float, float, float]]:
    """Its centre, its axes and its sides, for what stands under these points."""
    axes = plane.axes
    flat = (points @ axes[:, :2] * 1000).astype(np.float32)
    (x, y), (length, width), degrees = _box_around(flat)
    turn = cv2.Rodrigues(np.array([0, 0, np.radians((degrees + 90) % 180 - 90)]))[0]
    position = axes @ [x / 1000, y / 1000, height / 2 - plane.offset]
    return position, axes @ turn, (length / 1000, width / 1000, height)


def _box_around(flat: Array) -> tuple[Sequence[float], Sequence[float], float]:
    """Its centre, its sides with the longer first, and that side's heading in degrees.

    The least box of a bolt leans along one flank or the other. One along its axis is as good.
    """
    centre, sides, degrees = cv2.minAreaRect(flat)
    moments = cv2.moments(cv2.convexHull(flat))
    axis = np.degrees(np.arctan2(2 * moments["mu11"], moments["mu20"] - moments["mu02"]) / 2)
    turn = cv2.getRotationMatrix2D((0, 0), axis, 1)[:, :2]
    low, high = (end(flat @ turn.T, axis=0) for end in (np.min, np.max))
    length, width = (high - low).tolist()
    if length > _ELONGATED * width and length * width <= _AS_GOOD * sides[0] * sides[1]:
        return ((low + high) / 2 @ turn).tolist(), (length, width), float(axis)
    return centre, sorted(sides, reverse=True), degrees + 90 * (sides[0] < sides[1])


def up_of(view: Array, camera_position: Array) -> Array:
    """The normal of the table that these corners lie on."""
    normal = np.linalg.svd(view - view.mean(axis=0))[2][-1]
    return np.asarray(normal * np.sign(normal @ (camera_position - view[0])))


def moved(points: Array, pose: Array) -> Array:
    """In another frame, given this frame's 4 x 4 pose in it."""
    return np.asarray(points @ pose[:3, :3].T + pose[:3, 3])


def on_table(pixels: Array, camera: Camera, plane: Plane) -> Array:
    """Where an outline's points fall on the table. Those at or above the horizon are left out."""
    points = plane.meet(camera.rays(pixels - 0.5))
    return np.asarray(points[points[:, 2] < _FARTHEST])


def view_of(camera: Camera, plane: Plane, shown: Array | None = None) -> Array:
    """`shown` is a convex mask of the image, at any resolution, where not all of it counts."""
    shares = np.dstack(np.meshgrid(*[np.linspace(0, 1, 9)] * 2)).reshape(-1, 2)
    if shown is not None:
        rims, _ = cv2.findContours(shown.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
        shares = (np.concatenate(rims)[::_RIM_STEP, 0] + 0.5) / shown.shape[::-1]
    pixels = shares.clip(_RIM, 1 - _RIM) * (camera.width, camera.height)
    points = on_table(pixels, camera, plane)
    if len(points) < 3:
        return points
    flat = (points @ plane.axes[:, :2]).astype(np.float32)
    return np.asarray(points[cv2.convexHull(flat, returnPoints=False)[:, 0]])
