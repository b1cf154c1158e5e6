"""What stands on the table, and where, as depth has it."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from uq_perception.arrays import Array, Image
from uq_perception.geometry.box import Box
from uq_perception.geometry.camera import Camera, Plane, fit_plane, ray_grid
from uq_perception.geometry.depth_parts import find_parts
from uq_perception.geometry.footprints import Footprint, Overview, on_table, standing_box, view_of
from uq_perception.geometry.levels import find_levels
from uq_perception.geometry.polygons import drawn, hull_of, solid_pieces
from uq_perception.geometry.tabletop import MIN_AREA, Located, Placement, Tabletop

_WORKING_WIDTH = 320  # pixels of depth; finer costs time and adds only noise
_WORKING_FOCUS = 220  # pixels; a wide lens needs more of them
_MIN_PIXELS = 24  # of an object, since noise comes in specks
_LABEL_MARGIN = 1.1  # the classifier is trained on boxes as loose as people draw them
_MIN_POINTS, _MIN_MEASURED = 8, 0.35  # for a height: points, and their share of the object
_ABOVE, _COVERED_RIM = 0.005, 0.1  # metres above its top, along this share of its outline
_MIN_OF_OUTLINE, _MOSTLY_LEVEL = 0.15, 0.93  # shares of the pixels within an outline
_UPPER, _SIDE_REACH = 0.35, 0.6  # of an object's height; the second is how far its sides can show
_RIVAL = 0.5  # of the best part's fit to a box: then the box is not of one object
_BASELINE, _NEAREST = 0.06, 0.05  # metres: between a depth camera's eyes, and in front of them
_LEAST_POCKET = 20  # times the least object's area; a smaller hole is a bore
_SURROUNDINGS = 6  # pixels around an outline, which say what it lies on
_HANDS_REACH = 0.16  # metres around an object: a higher surface may be in the longest palm's way
_KERNEL = np.ones((3, 3), np.uint8)


class Relief(NamedTuple):
    """What depth says of each pixel."""

    parts: Array  # of what stands on the table, from 1 on
    is_level: Array
    is_beyond: Array  # measured, and past the table's edge
    heights: Array  # of what stands, in these pixels


class _Measured(NamedTuple):
    points: Array
    height: float
    is_covered: bool


class DepthTable(Tabletop):
    """`plane` is the largest surface. Each object is measured from the one that it lies on."""

    def __init__(self, camera: Camera, plane: Plane, points: Array, depth: Array) -> None:
        super().__init__(camera, plane)
        self.depth, self._points, self._factor = depth, points, camera.width / points.shape[1]
        self._above_plane, self._focal = plane.height_of(points), camera.fx / self._factor
        self._levels = find_levels(points, self._above_plane, plane, self._focal)
        self._tops = self._levels.boxes() if self._levels else []
        self._heights = self._above_plane - (self._levels.ground if self._levels else 0)
        self._parts = find_parts(points, self._heights, plane.offset, self._focal)

    @classmethod
    def of(cls, camera: Camera, depth: Array) -> "DepthTable | None":
        """`depth` is aligned with the image, in metres, with NaN for holes."""
        lens = camera.resized(*depth.shape[1::-1])
        step = max(1, min(lens.width // _WORKING_WIDTH, int(lens.fx // _WORKING_FOCUS)))
        points = ray_grid(lens, step) * depth[::step, ::step, None]
        points[np.isnan(points[..., 0])] = np.nan
        plane = fit_plane(points[::3, ::3].reshape(-1, 3))
        return cls(camera, plane, points, depth) if plane else None

    @property
    def least_height(self) -> float:
        """That depth can tell from the table, in metres."""
        return self._parts.least_height

    @property
    def _fewest_pixels(self) -> float:
        """Of depth, for something to be an object."""
        pixel_area = (self._factor * self.plane.offset / self.camera.fx) ** 2
        return max(MIN_AREA / pixel_area, _MIN_PIXELS)

    def boxes(self) -> list[Box]:
        """Whatever stands, largest first."""
        rows = self._parts.stats.copy()
        for whole in self._carriers():
            rows[np.unique(self._parts.labels[whole])] = 0
            rows = np.vstack([rows, [*cv2.boundingRect(whole.view(np.uint8)), whole.sum()]])
        return [
            Box(*row[:4]).scaled(self._factor).grown(_LABEL_MARGIN)
            for row in sorted(rows[1:].tolist(), key=lambda row: -row[cv2.CC_STAT_AREA])
            if row[cv2.CC_STAT_AREA] >= self._fewest_pixels
        ]

    def _carriers(self) -> list[Array]:
        """A mask of each box that something stands on: its top, which is a level, and its sides."""
        if not self._tops:
            return []
        # From the largest plane a box is one part, though what it carries may be in it.
        plain = find_parts(self._points, self._above_plane, self.plane.offset, self._focal).labels
        labels, wholes = self._parts.labels, []
        for top in self._tops:
            whole = top | (plain == 1 + np.bincount(plain[top], minlength=2)[1:].argmax())
            is_higher = self._above_plane > np.nanmax(self._above_plane[top])
            others = [x for x in np.unique(labels[whole]) if x and is_higher[labels == x].any()]
            wholes.append(whole & ~np.isin(labels, others))
        return wholes

    def relief(self, width: int, height: int) -> Relief:
        is_level = np.abs(self._heights) < self.least_height
        is_beyond = np.isfinite(self._heights) & ~hull_of(is_level | self._parts.standing)
        pixels_per_metre = self.camera.fx / self.plane.offset * width / self.camera.width
        heights = np.where(self._parts.standing, self._heights, 0) * pixels_per_metre
        parts = self._parts.labels.copy()
        for number, whole in enumerate(self._carriers(), len(self._parts.stats)):
            parts[whole] = number
        maps = np.dstack([parts, is_level, is_beyond, heights]).astype(np.uint16)
        parts, level, beyond, heights = cv2.split(
            cv2.resize(maps, (width, height), None, 0, 0, cv2.INTER_NEAREST_EXACT)
        )
        return Relief(parts, level > 0, beyond > 0, heights)

    def can_see_into(self, rim: Array) -> bool:
        return True

    def plane_under(self, rim: Array) -> Plane:
        return (
            self.plane.raised(self._levels.under(*self._inside(rim)))
            if self._levels
            else self.plane
        )

    def is_flat(self, rim: Array) -> bool:
        window, inside = self._inside(rim)
        heights, standing = self._above(self.plane_under(rim), window)
        return bool(
            inside.any() and (~(standing | np.isnan(heights)))[inside].mean() > _MOSTLY_LEVEL
        )

    def locate(self, image: Image, box: Box, rim: Array | None = None) -> Located:
        plane = self.plane_under(box.corners if rim is None else rim)
        measured = self._measured(box, plane) if rim is None else self._measured_within(rim, plane)
        if not measured:
            return super().locate(image, box, rim)
        points, height, is_covered = measured
        outline = None if rim is None else on_table(rim, self.camera, plane.raised(height))
        placement = Placement(*standing_box(points, plane, height), is_covered)
        footprint = Footprint.under(points, plane, height, outline)
        return None if box.is_cut_off(image) else placement, footprint

    def overview(self, rims: Sequence[Array]) -> Overview:
        """Black or shiny things give no depth, so a hole that no object explains is not free."""
        is_hole, planes = np.isnan(self._heights), list(map(self.plane_under, rims))
        measured, is_explained = hull_of(~is_hole), self._explained_by(rims)
        is_other = (self._parts.standing | (is_hole & measured)) & ~is_explained
        unclaimed = [self._unclaimed(pixels) for pixels in self._pieces_of(is_other)]
        unclaimed += self._steps(rims, planes, is_explained)
        highest = min(planes, key=lambda plane: plane.offset, default=self.plane)
        view = view_of(self.camera, highest, None if measured.all() else measured)
        return Overview(view, tuple(filter(None, unclaimed)))

    def _pieces_of(self, mask: Array) -> list[Array]:
        return solid_pieces(mask, self._fewest_pixels, _LEAST_POCKET * self._fewest_pixels)

    def _steps(
        self, rims: Sequence[Array], planes: Sequence[Plane], is_explained: Array
    ) -> list[Footprint]:
        """Surfaces that are obstacles too: a box, and what rises beside an object in a recess."""
        if not self._levels:
            return []
        surface = self._levels.surface
        masks = [(top, self.plane) for top in self._tops]
        is_other = ~np.any([np.isnan(surface), is_explained, *self._tops], axis=0)
        for rim, plane in zip(rims, planes, strict=True):
            is_higher = surface > self.plane.offset - plane.offset + self.least_height
            if (is_higher := is_higher & is_other).any():
                apart = cv2.distanceTransform(
                    1 - drawn(rim / self._factor, surface.shape), cv2.DIST_L2, 3
                )
                reach = _HANDS_REACH * self.camera.fx / self._factor / plane.offset
                masks.append((is_higher & (apart < reach), plane))
        return [
            Footprint.under(points, plane, float(np.median(plane.height_of(points))))
            for mask, plane in masks
            for pixels in self._pieces_of(mask & np.isfinite(self._heights))
            for points in [self._points[pixels[:, 1], pixels[:, 0]]]
        ]

    def _explained_by(self, rims: Sequence[Array]) -> Array:
        """These objects, and the holes beside each that it hides from a stereo camera's one eye."""
        is_hole, explained = np.isnan(self._heights), np.zeros(self._heights.shape, np.uint8)
        for rim in rims:
            own = drawn(rim / self._factor, explained.shape)
            top = self._heights[(own > 0) & self._parts.standing].max(initial=0)
            parallax = 1 / max(self.plane.offset - top, _NEAREST) - 1 / self.plane.offset
            own = cv2.dilate(own, _KERNEL, iterations=2)
            for _ in range(round(_BASELINE * parallax * self.camera.fx / self._factor)):
                own |= cv2.dilate(own, _KERNEL[:1]) & is_hole
            explained |= own
        return explained > 0

    def _unclaimed(self, pixels: Array) -> Footprint | None:
        """Its height is 0 where too little of it was measured."""
        own = pixels[:, 1], pixels[:, 0]
        plane = self.plane.raised(float(self._levels.ground[own].min()) if self._levels else 0.0)
        points, standing, height = self._points[own], self._parts.standing[own], 0.0
        heights = plane.height_of(points)
        if np.count_nonzero(standing) >= min(self._fewest_pixels, len(pixels) / 2):
            height = float(np.percentile(heights[standing], 95))
        holes = on_table((pixels[np.isnan(heights)] + 0.5) * self._factor, self.camera, plane)
        stacked = np.vstack([points[standing & (heights > _UPPER * height)], holes])
        return Footprint.under(stacked, plane, height) if len(stacked) else None

    def _above(self, plane: Plane, window: tuple[slice, slice]) -> tuple[Array, Array]:
        """Each pixel's height over that surface, and whether it stands on it."""
        if not self._levels:
            return self._heights[window], self._parts.standing[window]
        heights = self._above_plane[window] - (self.plane.offset - plane.offset)
        return heights, (heights > self.least_height) & (heights < self._parts.most_height)

    def _inside(self, rim: Array) -> tuple[tuple[slice, slice], Array]:
        """A window of the depth image, and which of its pixels lie within the outline."""
        corners = np.round(rim / self._factor).astype(np.int32)
        low, sides = (
            corners.min(axis=0) - _SURROUNDINGS,
            np.ptp(corners, axis=0) + 2 * _SURROUNDINGS + 1,
        )
        around = Box(*low.tolist(), *sides.tolist()).intersection(Box.of(self._heights))
        return around.slices, drawn(
            corners - around[:2], (int(around.height), int(around.width))
        ) > 0

    def _measured_within(self, rim: Array, plane: Plane) -> _Measured | None:
        """As `_measured`. An outline keeps neighbours out, and spans the holes in depth."""
        window, inside = self._inside(rim)
        heights, standing = self._above(plane, window)
        measured = inside & standing
        if measured.sum() < max(_MIN_POINTS, _MIN_OF_OUTLINE * inside.sum()):
            return None
        height = round(float(np.percentile(heights[measured], 92)), 6)
        # Depth smears an edge down to the table, and loses whatever is thin.
        upper = measured & (heights > _UPPER * height)
        apart = cv2.distanceTransform((~upper).astype(np.uint8), cv2.DIST_L2, 3)
        reach = _SIDE_REACH * height * self.camera.fx / self._factor / plane.offset + 2
        core = cv2.erode(inside.astype(np.uint8), _KERNEL) > 0
        lost = np.argwhere((core if core.any() else inside) & (apart > reach))[:, ::-1]
        pixels = (lost + np.array([window[1].start, window[0].start])) * self._factor
        points = [self._points[window][upper]]
        points += [plane.meet(self.camera.rays(pixels))] if len(lost) else []
        if not np.isfinite(stacked := np.vstack(points)).all():  # past where the lens model holds
            return None
        return _Measured(stacked, height, _lies_against(inside.astype(np.uint8), heights, height))

    def _measured(self, box: Box, plane: Plane) -> _Measured | None:
        """The part that fits the box best; None where too little of it has a height."""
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
        heights, standing = self._above(plane, window)
        measured = (part > 0) & standing
        holes = np.isnan(self._heights[inner.grown(0.6).slices]).sum()
        if measured.sum() < max(
            _MIN_POINTS, _MIN_MEASURED * max(part.sum(), measured.sum() + holes)
        ):
            return None
        height = round(float(np.percentile(heights[measured], 95)), 6)
        shares_box = sum(fit > _RIVAL * max(fits.values()) for fit in fits.values()) > 1
        is_covered = shares_box or _lies_against(part, heights, height)
        return _Measured(self._points[window][measured], height, bool(is_covered))


def _lies_against(part: Array, heights: Array, top: float) -> bool:
    rim = heights[cv2.dilate(part, _KERNEL, iterations=3) > part]
    return bool((rim > top + _ABOVE).sum() > _COVERED_RIM * len(rim))
