"""An object's outline, and the crop that shows the object alone: upright, and of one size.

Such a crop is the same whatever the table, the neighbours, the object's yaw and the box's margin.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from uq_perception.arrays import Array, Image
from uq_perception.geometry.box import MIN_SIDE, Box, WholePicture
from uq_perception.geometry.polygons import filled, one_polygon
from uq_perception.geometry.resampling import PADDING, resample
from uq_perception.model.croppers.window import PATCH, CropSpec

_MARGIN = 1.3  # a box may have missed the tip of a tool
_MOST_STRETCH = 2.0
_MASK_SIDE = 160  # of an outline that is made from a polygon
_LEAST_PART = 0.04  # of the largest part's area; less is a speck
_LEAST_SHARE = 0.002  # of the window
_ELONGATED = 1.6  # the ratio of an outline's two variances, above which they give it an axis
_MIDDLE, _MOST_OF = 0.2, 0.55  # of the window's side, and of the picture's
_FILL = 0.88  # of the crop's side, by the object's length
_LIKELY = 0.3  # a little table in the crop does less harm than a missing part
_FILL_BY_PATCHES = 0.96  # of either side, at most
_SOFT_RIM = 2  # cells of the mask, and then pixels of the crop, over which an edge fades
_RIM_WIDTH = 0.3  # patches that an outline touches for each patch of its length

# An outline fixes an object's axes but not their directions: these are across and down.
FLIPS = ((1, 1), (-1, -1), (-1, 1), (1, -1))

Outliner = Callable[[Array], Array]
"""From windows (objects x side x side x 3) to each pixel's probability of being the object's."""


@dataclass(frozen=True)
class Outline:
    window: Box  # of the image, in whole pixels
    mask: Array  # uint8, 0 or 1: the window stretched to a square, with the object's holes closed
    is_found: bool = True  # or else the mask is only the box that was asked about

    @classmethod
    def around(cls, points: Array) -> "Outline":
        """From a polygon in the image's pixels."""
        low, high = np.floor(points.min(axis=0)) - 1, np.ceil(points.max(axis=0)) + 1
        scale = _MASK_SIDE / max(high - low)
        mask = np.zeros(np.ceil((high - low) * scale).astype(int)[::-1], np.uint8)
        corners = ((points - low) / (high - low) * mask.shape[::-1] - 0.5) * 16
        cv2.fillPoly(mask, [corners.round().astype(np.int32)], 1, shift=4)
        return cls(Box(*low.tolist(), *(high - low).tolist()), filled(mask))

    @cached_property
    def points(self) -> Array:
        """n x 2, in the image: the centres of the mask's rim."""
        rims, _ = cv2.findContours(self.mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        cells = one_polygon(rims) + 0.5
        return np.asarray(cells * self._step + self.window[:2], np.float32)

    @property
    def rim(self) -> Array | None:
        return self.points if self.is_found else None

    @property
    def diagonal(self) -> float:
        """Of its own upright box, so the same at any yaw."""
        return math.hypot(*self.sides) if self.is_found else math.nan

    @cached_property
    def box(self) -> Box:
        return Box.enclosing(self.points)

    @cached_property
    def axes(self) -> Array:
        """Two unit rows: along the object, and across it."""
        moments, (step_x, step_y) = cv2.moments(self.mask, binaryImage=True), self._step
        xx, yy = moments["mu20"] * step_x**2, moments["mu02"] * step_y**2
        xy = moments["mu11"] * step_x * step_y
        angle, apart = math.atan2(2 * xy, xx - yy) / 2, math.hypot(2 * xy, xx - yy)
        if xx + yy + apart < _ELONGATED * (xx + yy - apart):
            _, (length, width), degrees = cv2.minAreaRect(self.points)
            angle = math.radians(degrees + 90 * (length < width))
        return np.array([[math.cos(angle), math.sin(angle)], [-math.sin(angle), math.cos(angle)]])

    @cached_property
    def sides(self) -> Array:
        """Its length and width, in the image's pixels."""
        return np.asarray(np.ptp(self.points @ self.axes.T, axis=0) + self._step.mean())

    def turned(self, degrees: float) -> "Outline":
        """The same, but with axes that are turned against the object's."""
        other, turn = replace(self), cv2.getRotationMatrix2D((0, 0), degrees, 1)[:, :2]
        vars(other)["axes"] = turn @ self.axes  # in place of the cached ones
        return other

    def cut(self, image: Image, spec: CropSpec) -> Image:
        along = self.points @ self.axes.T
        centre = (along.min(axis=0) + along.max(axis=0)) / 2 @ self.axes
        scale, size = self._scale_for(spec), np.array(spec.shape[::-1])
        linear = scale * self.axes

        # Most of a crop is padding, so only the part around the object is drawn.
        reach = scale * (self.sides / 2 + _SOFT_RIM * self._step.max()) + _SOFT_RIM
        corner = np.floor(size / 2 - reach).clip(min=0).astype(int)
        drawn = size - 2 * corner

        def warped(part: Array, **options: object) -> Array:
            """`part` covers the window, at any resolution."""
            step = np.array(self.window[2:]) / part.shape[1::-1]
            shift = linear @ (self.window[:2] + step / 2 - centre) + (drawn - 1) / 2
            matrix = np.column_stack([linear * step, shift])
            return cv2.warpAffine(part, matrix, drawn.tolist(), **options)

        # Shrinking first averages, which a warp does not.
        zoom = min(1.0, 1.3 * scale)
        width, height = (max(1, round(side * zoom)) for side in self.window[2:])
        pixels = warped(resample(image, self.window, width, height), borderValue=(PADDING,) * 3)
        mask = self.mask if spec.patches else cv2.dilate(self.mask, None)
        alpha = cv2.GaussianBlur(warped(mask.astype(np.float32)), (3, 3), 0)
        crop: Image = cv2.blendLinear(pixels, np.full_like(pixels, PADDING), alpha, 1 - alpha)
        crop[..., 2] += (alpha > 0.5) > shown_in(crop)  # or a grey object would pass for padding
        x, y = corner.tolist()
        return cv2.copyMakeBorder(crop, y, y, x, x, cv2.BORDER_CONSTANT, value=(PADDING,) * 3)

    def _scale_for(self, spec: CropSpec) -> float:
        """With a budget of patches, a thin tool is drawn larger than a broad one."""
        if not spec.patches:
            return float(_FILL * spec.size / self.sides.max())
        area = cv2.countNonZero(self.mask) * self._step.prod() / PATCH**2
        rim = _RIM_WIDTH * cv2.arcLength(self.points, closed=True) / PATCH
        within_budget = (math.sqrt(rim**2 + 4 * area * spec.patches) - rim) / (2 * area)
        return float(
            min(within_budget, *(_FILL_BY_PATCHES * np.divide(spec.shape[::-1], self.sides)))
        )

    @cached_property
    def _step(self) -> Array:
        return np.asarray(np.array(self.window[2:]) / self.mask.shape[::-1])


class Outlined(Box):
    """The box of an object whose outline is known already."""

    outline: Outline
    is_whole: bool  # or else something covers it, or the outline is in doubt

    @classmethod
    def by(cls, outline: Outline, image: Image, is_whole: bool = True) -> "Outlined":
        x, y, width, height = outline.box.rounded().intersection(Box.of(image))
        x, y = min(x, image.shape[1] - MIN_SIDE), min(y, image.shape[0] - MIN_SIDE)
        outlined = cls(max(x, 0), max(y, 0), max(width, MIN_SIDE), max(height, MIN_SIDE))
        outlined.outline, outlined.is_whole = outline, is_whole
        return outlined

    def followed(self, box: Box, shift: Array) -> "Outlined":
        """In that box, when the whole picture has moved by `shift`."""
        moved = Outlined(*box)
        window = self.outline.window.moved(*np.round(shift))
        moved.outline, moved.is_whole = Outline(window, self.outline.mask), self.is_whole
        return moved


def outlines(image: Image, boxes: Sequence[Box], outliner: Outliner, side: int) -> list[Outline]:
    """The outliner sees only mere boxes; a whole picture twice, first to find the object."""
    bare = [box for box in boxes if not isinstance(box, Outlined)]
    made = iter(_outlined(image, bare, outliner, side) if bare else ())
    found = [box.outline if isinstance(box, Outlined) else next(made) for box in boxes]
    for row, box in enumerate(boxes):
        if isinstance(box, WholePicture) and found[row].is_found:
            (closer,) = _outlined(
                image, [_without_neighbours(found[row], image).box], outliner, side
            )
            found[row] = _without_neighbours(closer, image) if closer.is_found else found[row]
    return found


def shown_in(crop: Image) -> Array:
    """uint8: 1 on the object, and 0 on the padding around it."""
    return np.asarray(cv2.inRange(crop, (PADDING,) * 3, (PADDING,) * 3) == 0).view(np.uint8)


def outliner_window(box: Box) -> Box:
    """What the outliner sees of the image, stretched to a square."""
    least = max(box.width, box.height) / _MOST_STRETCH
    return Box.around(*box.centre, max(box.width, least), max(box.height, least)).grown(_MARGIN)


def _outlined(image: Image, boxes: Sequence[Box], outliner: Outliner, side: int) -> list[Outline]:
    windows = [_at_least_a_pixel(outliner_window(box).rounded()) for box in boxes]
    masks = outliner(np.stack([resample(image, window, side, side) for window in windows]))
    return list(map(_outline, windows, masks))


def _without_neighbours(outline: Outline, image: Image) -> Outline:
    """A part that crosses the middle of a picture and spans most of it is the object by itself."""
    _, parts = cv2.connectedComponents(outline.mask)
    counts = np.bincount(parts[Box.of(parts).grown(_MIDDLE).slices].ravel(), minlength=2)
    if not counts[1:].any():
        return outline
    middle = Outline(outline.window, (parts == 1 + counts[1:].argmax()).view(np.uint8))
    return middle if max(middle.box[2:]) >= _MOST_OF * max(image.shape[:2]) else outline


def _at_least_a_pixel(window: Box) -> Box:
    return window._replace(width=max(window.width, 1), height=max(window.height, 1))


def _outline(window: Box, probabilities: Array) -> Outline:
    mask = np.zeros(probabilities.shape, np.uint8)
    parts, _ = cv2.findContours(
        (probabilities > _LIKELY).view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE
    )
    areas = [cv2.contourArea(part) for part in parts]
    if max(areas, default=0) < _LEAST_SHARE * mask.size:
        mask[Box.of(mask).grown(1 / _MARGIN).slices] = 1
        return Outline(window, mask, is_found=False)
    kept = [p for p, area in zip(parts, areas, strict=True) if area >= _LEAST_PART * max(areas)]
    return Outline(window, cv2.drawContours(mask, kept, -1, 1, cv2.FILLED))
