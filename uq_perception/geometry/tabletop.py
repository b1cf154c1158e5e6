"""What stands on the table, and where: from depth, or from a known plane without it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import cv2
import numpy as np

from uq_perception.arrays import Array, Image
from uq_perception.geometry.box import Box
from uq_perception.geometry.camera import Camera, Plane, fit_plane, ray_grid
from uq_perception.geometry.depth_parts import find_parts
from uq_perception.geometry.footprints import Footprint, Overview, on_table, standing_box, view_of

_WORKING_WIDTH = 320  # pixels of depth; finer costs time and adds only noise
_WORKING_FOCUS = 220  # pixels; a wide lens needs more of them
_MIN_AREA, _MIN_PIXELS = 80e-6, 24  # square metres; and pixels, since noise comes in specks
_LABEL_MARGIN = 1.1  # the classifier is trained on boxes as loose as people draw them
_MIN_POINTS, _MIN_MEASURED = 8, 0.35  # for a height: points, and their share of the object
_ABOVE, _COVERED_RIM = 0.005, 0.1  # metres above its top, along this share of its outline
_MIN_OF_OUTLINE, _MOSTLY_LEVEL = 0.15, 0.93  # shares of the pixels within an outline
_UPPER, _SIDE_REACH = 0.35, 0.6  # of an object's height; the second is how far its sides can show
_RIVAL = 0.5  # of the best part's fit to a box: then the box is not of one object
_BASELINE, _NEAREST = 0.06, 0.05  # metres: between a depth camera's eyes, and in front of them
_KERNEL = np.ones((3, 3), np.uint8)


@dataclass(frozen=True)
class Placement:
    position: Array  # the centre, in the image's frame
    rotation: Array  # 3 x 3: x along the object, z up from the table
    size: tuple[float, float, float]  # length, width, height; a height of 0 is unknown
    is_covered: bool = False  # something higher lies against it, and may hide a part

    def moved(self, transform: Array) -> "Placement":
        """In another frame, given this frame's 4 x 4 pose in it."""
        turn, shift = transform[:3, :3], transform[:3, 3]
        return replace(self, position=turn @ self.position + shift, rotation=turn @ self.rotation)


class Relief(NamedTuple):
    """What depth says of each pixel."""

    parts: Array  # of what stands on the table, from 1 on
    is_level: Array
    is_beyond: Array  # measured, and past the table's edge
    heights: Array  # of what stands, in these pixels


class Tabletop:
    """One frame's view of the table."""

    def __init__(self, camera: Camera, plane: Plane, points: Array | None = None) -> None:
        self.camera, self.plane, self._points = camera, plane, points
        self.depth: Array | None = None  # as it came, for a lesson to keep
        if points is not None:
            self._factor = camera.width / points.shape[1]
            self._heights = plane.height_of(points)
            self._parts = find_parts(points, self._heights, plane.offset, camera.fx / self._factor)

    @classmethod
    def from_depth(cls, camera: Camera, depth: Array) -> "Tabletop | None":
        """`depth` is aligned with the image, in metres, with NaN for holes."""
        lens = camera.resized(*depth.shape[1::-1])
        step = max(1, min(lens.width // _WORKING_WIDTH, int(lens.fx // _WORKING_FOCUS)))
        points = ray_grid(lens, step) * depth[::step, ::step, None]
        points[np.isnan(points[..., 0])] = np.nan
        plane = fit_plane(points[::3, ::3].reshape(-1, 3))
        if not plane:
            return None
        table = cls(camera, plane, points)
        table.depth = depth
        return table

    @property
    def has_depth(self) -> bool:
        return self._points is not None

    @property
    def _fewest_pixels(self) -> float:
        """Of depth, for something to be an object."""
        pixel_area = (self._factor * self.plane.offset / self.camera.fx) ** 2
        return max(_MIN_AREA / pixel_area, _MIN_PIXELS)

    def boxes(self) -> list[Box]:
        """Whatever stands on the plane, largest first."""
        rows = sorted(self._parts.stats[1:].tolist(), key=lambda row: -row[cv2.CC_STAT_AREA])
        return [
            Box(*row[:4]).scaled(self._factor).grown(_LABEL_MARGIN)
            for row in rows
            if row[cv2.CC_STAT_AREA] >= self._fewest_pixels
        ]

    def relief(self, width: int, height: int) -> Relief:
        is_level = np.abs(self._heights) < self.least_height
        is_beyond = np.isfinite(self._heights) & ~_hull_of(is_level | self._parts.standing)
        pixels_per_metre = self.camera.fx / self.plane.offset * width / self.camera.width
        heights = np.where(self._parts.standing, self._heights, 0) * pixels_per_metre
        maps = np.dstack([self._parts.labels, is_level, is_beyond, heights]).astype(np.uint16)
        parts, level, beyond, heights = cv2.split(
            cv2.resize(maps, (width, height), None, 0, 0, cv2.INTER_NEAREST_EXACT)
        )
        return Relief(parts, level > 0, beyond > 0, heights)

    def metres_per_pixel(self, box: Box, rim: Array | None = None) -> float:
        """Across this object, at the table's distance; NaN above the horizon.

        A wide lens shrinks an object more one way than the other, so its outline counts.
        """
        pixels = (box.corners + np.roll(box.corners, 1, axis=0)) / 2 if rim is None else rim
        rays = self.camera.rays(np.vstack([box.centre, pixels]) - 0.5)
        angle = np.sqrt(rays[1:].var(axis=0).sum() / max(pixels.var(axis=0).sum(), 1e-9))
        return float(self.plane.meet(rays[:1])[0, 2] * angle)

    def locate(
        self, image: Image, box: Box, rim: Array | None = None
    ) -> tuple[Placement | None, Footprint | None]:
        """An object that the frame cuts off has only a footprint: its centre is not known.

        `rim` is its outline in pixels, where that is known.
        """
        measured = self._measured(box) if rim is None else self._measured_within(rim)
        if measured:
            points, height, _ = measured
            top = Plane(self.plane.normal, self.plane.offset - height)
            outline = None if rim is None else on_table(rim, self.camera, top)
            footprint: Footprint | None = Footprint.under(points, self.plane, height, outline)
        else:
            corners = on_table(box.corners if rim is None else rim, self.camera, self.plane)
            footprint = Footprint(corners, 0.0) if len(corners) else None
        if box.is_cut_off(image):
            return None, footprint
        if not measured:
            pixels = _outline_pixels(image, box) if rim is None else rim - 0.5
            measured = self.plane.meet(self.camera.rays(pixels)), 0.0, False
        return self._placement(*measured), footprint

    def overview(self, rims: Sequence[Array]) -> Overview:
        """`rims` are the outlines of the objects that were found.

        Black or shiny things give no depth, so a hole that no object explains is no free table.
        """
        if self._points is None:
            return Overview(view_of(self.camera, self.plane))
        is_hole = np.isnan(self._heights)
        measured = _hull_of(~is_hole)
        is_other = (self._parts.standing | (is_hole & measured)) & ~self._explained_by(rims)
        _, labels, stats, _ = cv2.connectedComponentsWithStats(is_other.view(np.uint8))
        large = 1 + np.flatnonzero(stats[1:, cv2.CC_STAT_AREA] >= self._fewest_pixels)
        unclaimed = (self._unclaimed(labels == label) for label in large)
        shown = None if measured.all() else measured
        return Overview(view_of(self.camera, self.plane, shown), tuple(filter(None, unclaimed)))

    def _explained_by(self, rims: Sequence[Array]) -> Array:
        """These objects, and the holes beside each that it hides from a stereo camera's one eye."""
        is_hole, explained = np.isnan(self._heights), np.zeros(self._heights.shape, np.uint8)
        for rim in rims:
            own = cv2.fillPoly(explained * 0, [np.round(rim / self._factor).astype(np.int32)], 1)
            top = self._heights[(own > 0) & self._parts.standing].max(initial=0)
            parallax = 1 / max(self.plane.offset - top, _NEAREST) - 1 / self.plane.offset
            own = cv2.dilate(own, _KERNEL, iterations=2)
            for _ in range(round(_BASELINE * parallax * self.camera.fx / self._factor)):
                own |= cv2.dilate(own, _KERNEL[:1]) & is_hole
            explained |= own
        return explained > 0

    def _unclaimed(self, own: Array) -> Footprint | None:
        """Its height is 0 where too little of it was measured."""
        assert self._points is not None
        standing, height = own & self._parts.standing, 0.0
        if np.count_nonzero(standing) >= self._fewest_pixels:
            height = float(np.percentile(self._heights[standing], 95))
        holes = (np.argwhere(own & np.isnan(self._heights))[:, ::-1] + 0.5) * self._factor
        points = [self._points[standing & (self._heights > _UPPER * height)]]
        points += [on_table(holes, self.camera, self.plane)] if len(holes) else []
        stacked = np.vstack(points)
        return Footprint.under(stacked, self.plane, height) if len(stacked) else None

    def _placement(self, points: Array, height: float, is_covered: bool) -> Placement | None:
        if not np.isfinite(points).all():
            return None
        return Placement(*standing_box(points, self.plane, height), is_covered)

    @property
    def least_height(self) -> float:
        """That depth can tell from the table, in metres."""
        return self._parts.least_height

    def is_flat(self, rim: Array) -> bool:
        """Whether depth finds nearly all within this outline level with the table."""
        if self._points is None:
            return False
        window, inside = self._inside(rim)
        is_level = ~(self._parts.standing[window] | np.isnan(self._heights[window]))
        return bool(inside.any() and is_level[inside].mean() > _MOSTLY_LEVEL)

    def _inside(self, rim: Array) -> tuple[tuple[slice, slice], Array]:
        """A window of the depth image, and which of its pixels lie within the outline."""
        corners = np.round(rim / self._factor).astype(np.int32)
        around = Box(*(corners.min(axis=0) - 4).tolist(), *(np.ptp(corners, axis=0) + 9).tolist())
        around = around.intersection(Box.of(self._heights))
        mask = np.zeros((int(around.height), int(around.width)), np.uint8)
        cv2.fillPoly(mask, [corners - np.array(around[:2], np.int32)], 1)
        return around.slices, mask > 0

    def _measured_within(self, rim: Array) -> tuple[Array, float, bool] | None:
        """As `_measured`. An outline keeps neighbours out, and spans the holes in depth."""
        if self._points is None:
            return None
        window, inside = self._inside(rim)
        heights, measured = self._heights[window], inside & self._parts.standing[window]
        if measured.sum() < max(_MIN_POINTS, _MIN_OF_OUTLINE * inside.sum()):
            return None
        height = round(float(np.percentile(heights[measured], 92)), 6)
        # Depth smears an edge down to the table, and loses whatever is thin.
        upper = measured & (heights > _UPPER * height)
        apart = cv2.distanceTransform((~upper).astype(np.uint8), cv2.DIST_L2, 3)
        reach = _SIDE_REACH * height * self.camera.fx / self._factor / self.plane.offset + 2
        core = cv2.erode(inside.astype(np.uint8), _KERNEL) > 0
        lost = np.argwhere((core if core.any() else inside) & (apart > reach))[:, ::-1]
        pixels = (lost + np.array([window[1].start, window[0].start])) * self._factor
        points = [self._points[window][upper]]
        points += [self.plane.meet(self.camera.rays(pixels))] if len(lost) else []
        if not np.isfinite(stacked := np.vstack(points)).all():  # past where the lens model holds
            return None
        return stacked, height, _lies_against(inside.astype(np.uint8), heights, height)

    def _measured(self, box: Box) -> tuple[Array, float, bool] | None:
        """Of the part that fits the box best: its points, its height, and whether it is covered.

        None where depth has measured too little of it to know its height.
        """
        if self._points is None:
            return None
        inner = box.scaled(1 / self._factor)
        around = Box.around(*inner.centre, inner.width + 6, inner.height + 6)
        window, parts = around.intersection(Box.of(self._heights)).slices, self._parts
        counts = np.bincount(parts.labels[inner.slices].ravel(), minlength=2)
        # Of two that share the box, the one that lies wholly inside it is meant.
        areas = parts.stats[:, cv2.CC_STAT_AREA]
        fits = {k: counts[k] ** 2 / areas[k] for k in np.flatnonzero(counts) if k}
        if not fits:
            return None
        part = (parts.labels[window] == max(fits, key=fits.__getitem__)).astype(np.uint8)
        measured, heights = (part > 0) & parts.standing[window], self._heights[window]
        holes = np.isnan(self._heights[inner.grown(0.6).slices]).sum()
        if measured.sum() < max(
            _MIN_POINTS, _MIN_MEASURED * max(part.sum(), measured.sum() + holes)
        ):
            return None
        height = round(float(np.percentile(heights[measured], 95)), 6)
        shares_box = sum(fit > _RIVAL * max(fits.values()) for fit in fits.values()) > 1
        is_covered = shares_box or _lies_against(part, heights, height)
        return self._points[window][measured], height, bool(is_covered)


def _hull_of(mask: Array) -> Array:
    rims, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    hull = np.zeros(mask.shape, np.uint8)
    if rims:
        cv2.fillConvexPoly(hull, cv2.convexHull(np.concatenate(rims)), 1)
    return hull > 0


def _lies_against(part: Array, heights: Array, top: float) -> bool:
    rim = heights[cv2.dilate(part, _KERNEL, iterations=3) > part]
    return bool((rim > top + _ABOVE).sum() > _COVERED_RIM * len(rim))


def _outline_pixels(image: Image, box: Box) -> Array:
    """n x 2: the pixels in `box` that differ from its rim, or its corners where none stand out."""
    region = cv2.blur(image[box.slices], (3, 3)).astype(np.int16)
    rim = np.concatenate([region[0], region[-1], region[:, 0], region[:, -1]])
    contrast = np.abs(region - np.median(rim, axis=0)).max(axis=2).astype(np.uint8)
    _, mask = cv2.threshold(contrast, 0, 1, cv2.THRESH_BINARY | cv2.THRESH_OTSU)
    count, parts, stats, _ = cv2.connectedComponentsWithStats(mask)
    if count < 2:
        return box.corners
    largest = parts == 1 + stats[1:, cv2.CC_STAT_AREA].argmax()
    return np.asarray(np.argwhere(largest)[:, ::-1] + np.array([box.x, box.y]))
