"""Size as evidence. A size is a box's diagonal, in widths of the training camera's frame.

The network sees shape only. Each class has a range of sizes, and an object outside a class's
range makes that class less likely: p(class | shape, size) ~ p(class | shape) p(size | class).

The scale is measured where the table's distance is known. Otherwise it is assumed to be the
calibrated one, unless something speaks against that: depth that should be there and is not, a
frame of another shape, or the sizes of the objects that shape alone has named.
"""

import itertools
import math
from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from pydantic import PositiveFloat

from uq_perception.arrays import Array, Image
from uq_perception.flag.measures import Measures
from uq_perception.geometry.box import Box
from uq_perception.geometry.tabletop import TableReading
from uq_perception.io.text import Schema

WRONG_SIZE = math.log(1.25)  # outside a class's range, in log size
SCALE_TOLERANCE = 0.08  # likewise, before an object speaks against the assumed scale
_SPREAD = 0.07  # how fast likelihood falls outside the range
_MAX_PENALTY = 6.0  # nats: size tips a close call, and never overrules a clear shape
_CLEAR_SHAPE = 0.8  # probability
_ASPECT_TOLERANCE = math.log(1.05)
_RESCALE_ABOVE = 0.05
LOOSENESS = np.array([3, 3, 1])  # depth measures a height far better than an outline
_RECENT, _FEWEST_RECENT = 8, 3  # objects

Dimensions = dict[str, tuple[PositiveFloat, PositiveFloat, PositiveFloat]]
Ranges = dict[str, tuple[PositiveFloat, PositiveFloat]]


class SizeModel(Schema):
    ranges: Ranges = {}  # noqa: RUF012
    frame_width_mm: PositiveFloat | None = None
    # A taught bundle has these two instead. A camera is named by its pixels, as in 640x480.
    ranges_mm: Ranges = {}  # noqa: RUF012
    by_camera: dict[str, Ranges] = {}  # noqa: RUF012
    same_shape: tuple[tuple[str, ...], ...] = ()
    dimensions_mm: Dimensions = {}  # noqa: RUF012
    tolerance_mm: PositiveFloat = 2.5

    @property
    def names(self) -> set[str]:
        return set().union(self.ranges, self.ranges_mm, *self.by_camera.values(), *self.same_shape)

    @property
    def uses_depth(self) -> bool:
        return bool(self.frame_width_mm or self.ranges_mm or self.dimensions_mm)


@dataclass(frozen=True)
class Ruler:
    """From boxes to sizes."""

    frame_width_mm: float | None = None
    aspect: float | None = None  # of the calibration's frames
    venue_factor: float = 1.0  # how much larger objects looked at calibration than in training

    def measure(
        self, box: Box, image: Image, reading: TableReading, pixels: float | None = None
    ) -> tuple[float, bool]:
        """The size, or NaN; and whether its scale is only assumed. `pixels` is its diagonal."""
        pixels = box.diagonal if pixels is None else pixels
        if box == Box.of(image):
            return math.nan, False
        if self.frame_width_mm and reading.table:
            return 1000 * pixels * reading.table.metres_per_pixel(box) / self.frame_width_mm, False
        if (self.frame_width_mm and reading.expects_depth) or not self.suits(image):
            return math.nan, False
        return pixels / image.shape[1] / self.venue_factor, True

    def suits(self, image: Image) -> bool:
        """Whether the frame has the calibrated shape, and so may have the calibrated scale."""
        aspect = image.shape[1] / image.shape[0]
        return not self.aspect or abs(math.log(aspect / self.aspect)) <= _ASPECT_TOLERANCE

    def camera_of(self, image: Image) -> int:
        return 0


@dataclass(frozen=True)
class TaughtRuler(Ruler):
    """It measures in millimetres, and assumes a scale only for a camera that it was taught with."""

    frame_width_mm: float | None = 1.0
    cameras: tuple[str, ...] = ()

    def suits(self, image: Image) -> bool:
        return camera_name(*image.shape[1::-1]) in self.cameras

    def camera_of(self, image: Image) -> int:
        return self.cameras.index(camera_name(*image.shape[1::-1])) if self.suits(image) else -1


def camera_name(width: int, height: int) -> str:
    return f"{width}x{height}"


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
        tables = [model.ranges_mm or model.ranges, *(model.by_camera.values() or [model.ranges])]
        limits = [[table.get(name, (1e-9, 1e9)) for name in classes] for table in tables]
        self._low, self._high = np.moveaxis(np.log(limits), 2, 0)
        self._has_range = np.array([[name in table for name in classes] for table in tables])
        self._twins = [[classes.index(name) for name in group] for group in model.same_shape]
        self._faces = {
            classes.index(name): np.array(list(itertools.permutations(sides))) / 1000
            for name, sides in model.dimensions_mm.items()
        }
        self._tolerances = model.tolerance_mm / 1000 * LOOSENESS

    def testimony(self, probabilities: Array, measures: Measures) -> Array:
        """For each object that shape alone names: how far its size is from that class's, or NaN.

        `probabilities` is objects x classes. A twin is taken for whichever twin fits best.
        """
        rows, offsets = np.arange(len(measures)), self._offsets(measures)
        by_shape = probabilities.copy()
        for twins in self._twins:
            by_shape[:, twins] = by_shape[:, twins].sum(axis=1, keepdims=True)
            nearest = np.abs(offsets[:, twins]).argmin(axis=1)
            offsets[:, twins] = offsets[:, twins][rows, nearest, None]
        named = by_shape.argmax(axis=1)
        is_clear = (by_shape[rows, named] > _CLEAR_SHAPE) & self._has_range[_table(measures), named]
        return np.where(is_clear & measures.assumed_scale, offsets[rows, named], np.nan)

    def is_twin(self, labels: Array) -> Array:
        return np.isin(labels, [twin for twins in self._twins for twin in twins])

    def with_scale_checked(self, measures: Measures, testimony: Array) -> Measures:
        """A frame's scale is in doubt where half of its testimony says too large, or too small.

        One such object may itself be wrong, and stays `wrong_size`. Two agree, so the scale is.
        """
        errors, diagonals = measures.scale_error.copy(), measures.diagonal.copy()
        for frame in np.unique(measures.frame[np.abs(testimony) > SCALE_TOLERANCE]):
            rows = measures.frame == frame
            said = testimony[rows & np.isfinite(testimony)]
            against = max(said[said > SCALE_TOLERANCE], said[said < -SCALE_TOLERANCE], key=len)
            if 2 * len(against) >= len(said):
                errors[rows] = np.median(against)
                diagonals[rows] = np.nan if len(against) > 1 else diagonals[rows]
        return replace(measures, scale_error=errors, diagonal=diagonals)

    def weigh(self, probabilities: Array, measures: Measures) -> Array:
        """Objects x passes x classes, given the sizes."""
        trusted = np.where(measures.scale_error == 0, measures.diagonal, np.nan)
        offsets = np.nan_to_num(self._offsets(replace(measures, diagonal=trusted)))
        penalty = np.minimum(0.5 * (offsets / _SPREAD) ** 2, _MAX_PENALTY)
        weighed = probabilities.astype(np.float64)
        for twins in self._twins:  # whatever the network prefers among them, it is not shape
            weighed[..., twins] = weighed[..., twins].mean(axis=2, keepdims=True)
        weighed *= np.exp(-penalty)[:, None, :]
        with np.errstate(invalid="ignore"):  # an all-zero output becomes NaN, which is flagged
            return np.asarray(weighed / weighed.sum(axis=2, keepdims=True))

    def size_error(self, labels: Array, measures: Measures) -> Array:
        """How far outside its label's range each object is, in log size."""
        offsets = self._offsets(measures)[np.arange(len(labels)), labels]
        return np.asarray(np.abs(np.nan_to_num(offsets)))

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
        sizes, table = np.log(measures.diagonal)[:, None], _table(measures)
        return np.asarray(sizes - np.clip(sizes, self._low[table], self._high[table]))


def _table(measures: Measures) -> Array:
    return np.where(measures.assumed_scale, 1 + measures.camera, 0)


class ScaleMonitor:
    """Carries what earlier frames' objects said of the scale to a frame that holds only a nut."""

    def __init__(self) -> None:
        self._recent: deque[float] = deque(maxlen=_RECENT)

    def observe(self, testimonies: Iterable[float]) -> None:
        """Give each object once, however long it stays in view."""
        self._recent.extend(filter(math.isfinite, testimonies))

    @property
    def error(self) -> float:
        """In log size; 0 while the assumed scale holds."""
        error = float(np.median(self._recent)) if len(self._recent) >= _FEWEST_RECENT else 0.0
        return error if abs(error) > SCALE_TOLERANCE else 0.0
