"""Size as evidence. A size is the diagonal of an object's box or outline.

The network sees shape only. Each class has a range of sizes, and an object outside a class's
range makes that class less likely: p(class | shape, size) ~ p(class | shape) p(size | class).

A scale that is only assumed comes into doubt when the objects that shape alone has named all seem
too large, or too small.
"""

import itertools
import math
from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np
from pydantic import Field, PositiveFloat

from uq_perception.arrays import Array
from uq_perception.flag.measures import Measures
from uq_perception.io.text import Schema

ANY_CAMERA = "any"  # whose frames have the calibrated shape
SCALE_TOLERANCE = 0.08  # outside a class's range, in log size, before it counts
MOST_ROOM, OUTLINE_ROOM = 1.25, 1.08
_SPREAD = 0.07  # how fast likelihood falls outside the range
_MAX_PENALTY = 6.0  # nats: size tips a close call, and never overrules a clear shape
_LOOSEST = 1.9  # a box's diagonal, over the length that depth measures; a tight one has 1.41
_CLEAR_SHAPE = 0.8  # probability
_SAME_SHAPE = 0.006
_RESCALE_ABOVE = 0.05
LOOSENESS = np.array([3, 3, 1])  # depth measures a height far better than an outline
_PLAIN_HEIGHT = 1.5  # times the least that depth can show
_RECENT, _FEWEST_RECENT = 8, 3  # objects

Dimensions = dict[str, tuple[PositiveFloat, PositiveFloat, PositiveFloat]]
Ranges = dict[str, tuple[PositiveFloat, PositiveFloat]]


class SizeModel(Schema):
    ranges_mm: Ranges = {}  # noqa: RUF012
    by_camera: dict[str, Ranges] = {}  # noqa: RUF012  (in frame widths; as 640x480, or ANY_CAMERA)
    same_shape: tuple[tuple[str, ...], ...] = ()
    dimensions_mm: Dimensions = {}  # noqa: RUF012
    tolerance_mm: PositiveFloat = 2.5
    heights_mm: dict[str, PositiveFloat] = {}  # noqa: RUF012  (the least that each is known to have)
    # The factor by which a size may lie outside a narrow range. An outline needs less than a box.
    least_room: float = Field(default=MOST_ROOM, ge=1, le=MOST_ROOM)

    @property
    def names(self) -> set[str]:
        return set().union(
            self.ranges_mm, *self.by_camera.values(), *self.same_shape, self.heights_mm
        )

    @property
    def uses_depth(self) -> bool:
        return bool(self.ranges_mm or self.dimensions_mm)


def ranges_for_any_camera(ranges: Ranges, frame_width_mm: float | None) -> dict[str, object]:
    """A `SizeModel`'s keys for ranges in frame widths, whose length on the table may be known."""
    in_mm = {
        name: (round(low * frame_width_mm, 6), round(high * frame_width_mm, 6))
        for name, (low, high) in ranges.items()
        if frame_width_mm
    }
    return {"ranges_mm": in_mm, "by_camera": {ANY_CAMERA: ranges}}


def camera_name(width: int, height: int) -> str:
    return f"{width}x{height}"


def have_one_shape(first: Array | Sequence[int], second: Sequence[int]) -> Array:
    """Of frames, by width and height: neither a border nor a resizing makes another camera."""
    ratios = np.divide(first, second)
    return np.asarray(np.abs(ratios[..., 0] - ratios[..., 1]) < _SAME_SHAPE * ratios[..., 1])


def fit_ranges(labels: Sequence[str], sizes: Array) -> dict[str, tuple[float, float]]:
    """Percentiles, so that one careless box does not widen a class."""
    names, known = np.array(labels), np.isfinite(sizes)
    return {
        name: tuple(np.percentile(sizes[known & (names == name)], [2, 98]).round(4).tolist())
        for name in dict.fromkeys(names[known].tolist())
    }


def fit_venue_factor(
    ranges: Mapping[str, tuple[float, float]], labels: Sequence[str], sizes: Array
) -> float:
    """A camera at another height sees every class larger or smaller by one factor."""
    ratios = [
        size / math.sqrt(math.prod(ranges[label]))
        for label, size in zip(labels, sizes.tolist(), strict=True)
        if label in ranges and math.isfinite(size)
    ]
    factor = float(np.median(ratios)) if ratios else 1.0
    return factor if abs(math.log(factor)) >= _RESCALE_ABOVE else 1.0


class SizeEvidence:
    def __init__(self, model: SizeModel, classes: Sequence[str]) -> None:
        # The first table is for a measured scale, and the others for each camera's assumed one.
        tables = [model.ranges_mm, *model.by_camera.values()]
        limits = [[table.get(name, (1e-9, 1e9)) for name in classes] for table in tables]
        self._low, self._high = np.moveaxis(np.log(limits), 2, 0)
        self._has_range = np.array([[name in table for name in classes] for table in tables])
        self._same_shape = [[classes.index(name) for name in group] for group in model.same_shape]
        self._shares_shape = np.isin(
            classes, [name for group in model.same_shape for name in group]
        )
        self._is_shown_fixed = ANY_CAMERA not in model.by_camera
        self._faces = {
            classes.index(name): np.array(list(itertools.permutations(sides))) / 1000
            for name, sides in model.dimensions_mm.items()
        }
        self._tolerances = model.tolerance_mm / 1000 * LOOSENESS
        self._room = ((self._high - self._low) / 2).clip(*np.log([model.least_room, MOST_ROOM]))
        self._heights = np.array([model.heights_mm.get(name, 0) / 1000 for name in classes])

    def scale_offsets(self, probabilities: Array, measures: Measures) -> Array:
        """For each object that shape alone names: how far its size is from that class's, or NaN.

        `probabilities` is objects x classes. Of the classes of one shape, the best fit counts.
        """
        rows, offsets = np.arange(len(measures)), self._offsets(measures)
        by_shape = probabilities.copy()
        for group in self._same_shape:
            by_shape[:, group] = by_shape[:, group].sum(axis=1, keepdims=True)
            nearest = np.abs(offsets[:, group]).argmin(axis=1)
            offsets[:, group] = offsets[:, group][rows, nearest, None]
        named = by_shape.argmax(axis=1)
        has_range = self._has_range[self._tables(measures)[rows, named], named]
        is_clear = (by_shape[rows, named] > _CLEAR_SHAPE) & has_range
        return np.where(is_clear & measures.assumed_scale, offsets[rows, named], np.nan)

    def shares_shape(self, labels: Array) -> Array:
        return np.asarray(self._shares_shape[labels])

    def with_scale_checked(self, measures: Measures, offsets: Array) -> Measures:
        """A frame's scale is in doubt where half of its objects seem too large, or too small.

        They stay `wrong_size`, and size then vouches for none of the others. But nothing has shown
        that a trained bundle's camera is fixed, so there two that agree end the assumption.
        """
        errors, diagonals = measures.scale_error.copy(), measures.diagonal.copy()
        for frame in np.unique(measures.frame[np.abs(offsets) > SCALE_TOLERANCE]):
            rows = measures.frame == frame
            said = offsets[rows & np.isfinite(offsets)]
            against = max(said[said > SCALE_TOLERANCE], said[said < -SCALE_TOLERANCE], key=len)
            if 2 * len(against) >= len(said):
                errors[rows] = np.median(against)
                if len(against) > 1 and not self._is_shown_fixed:
                    diagonals[rows] = np.nan
        return replace(measures, scale_error=errors, diagonal=diagonals)

    def weigh(self, probabilities: Array, measures: Measures) -> Array:
        """Objects x passes x classes, given the sizes."""
        offsets = np.fmax(np.abs(self._offsets(measures)), 0) * (measures.scale_error == 0)[:, None]
        penalty = np.minimum(0.5 * (offsets / _SPREAD) ** 2, _MAX_PENALTY)
        weighed = probabilities.astype(np.float64)
        for group in self._same_shape:  # whatever the network prefers among them, it is not shape
            weighed[..., group] = weighed[..., group].mean(axis=2, keepdims=True)
        weighed *= np.exp(-penalty)[:, None, :]
        with np.errstate(invalid="ignore"):  # an all-zero output becomes NaN, which is flagged
            return np.asarray(weighed / weighed.sum(axis=2, keepdims=True))

    def size_error(self, labels: Array, measures: Measures) -> Array:
        """How far outside its label's range each object is, in log size."""
        offsets = self._offsets(measures)[np.arange(len(labels)), labels]
        return np.asarray(np.fmax(np.abs(offsets), 0))

    def room(self, labels: Array, measures: Measures) -> Array:
        """How much `size_error` each may have: a class whose sizes vary gets half its range."""
        return np.asarray(
            self._room[self._tables(measures)[np.arange(len(labels)), labels], labels]
        )

    def is_too_flat(self, labels: Array, measures: Measures) -> Array:
        return np.asarray(self._heights[labels] > _PLAIN_HEIGHT * measures.level_within)

    def dimension_error(self, labels: Array, measures: Measures) -> Array:
        """In tolerances, for the face that fits best. NaN where depth should tell and does not."""
        errors = np.zeros(len(labels))
        for row, (label, sides) in enumerate(
            zip(labels.tolist(), measures.dimensions, strict=True)
        ):
            if label in self._faces and np.isfinite(sides).all():
                misfit = (np.abs(self._faces[label] - sides) / self._tolerances).max(axis=1).min()
                errors[row] = misfit if sides[2] else np.nan
        return errors

    def _offsets(self, measures: Measures) -> Array:
        """Objects x classes: above (+) or below (-) the class's range, in log size."""
        tables, columns = self._tables(measures), np.arange(self._low.shape[1])
        in_frames = np.where(measures.assumed_scale, measures.diagonal, measures.frame_widths)
        sizes = np.log(np.where(tables > 0, in_frames[:, None], measures.diagonal[:, None]))
        length, _, height = 1000 * measures.dimensions.T
        is_loose = (height > 0) & ~measures.assumed_scale & (measures.diagonal > _LOOSEST * length)
        sizes[is_loose[:, None] & self._shares_shape] = np.nan  # then it names no twin
        low, high = self._low[tables, columns], self._high[tables, columns]
        return np.asarray(sizes - np.clip(sizes, low, high))

    def _tables(self, measures: Measures) -> Array:
        """Objects x classes. A class that was taught without depth keeps its camera's range."""
        is_assumed = measures.assumed_scale[:, None] | ~self._has_range[0]
        return np.where(is_assumed, 1 + measures.camera[:, None], 0)


class ScaleMonitor:
    """Carries what earlier frames' objects said of the scale to a frame that holds only a nut."""

    def __init__(self) -> None:
        self._recent: deque[float] = deque(maxlen=_RECENT)

    def observe(self, offsets: Iterable[float]) -> None:
        """Give each object once, however long it stays in view."""
        self._recent.extend(filter(math.isfinite, offsets))

    @property
    def error(self) -> float:
        """In log size; 0 while the assumed scale holds."""
        error = float(np.median(self._recent)) if len(self._recent) >= _FEWEST_RECENT else 0.0
        return error if abs(error) > SCALE_TOLERANCE else 0.0
