"""Size as evidence. A size is a box's diagonal, in widths of the training camera's frame.

The network sees shape only. Each class has a range of sizes, and an object outside a class's
range makes that class less likely: p(class | shape, size) ~ p(class | shape) p(size | class).
"""

import itertools
from collections.abc import Mapping, Sequence

import numpy as np
from pydantic import PositiveFloat

from uq_perception.arrays import Array
from uq_perception.text import Schema

_SPREAD = 0.07  # how fast likelihood falls outside the range, in log size
_MAX_PENALTY = 6.0  # nats: size tips a close call, and never overrules a clear shape
_WRONG_SIZE = np.log(1.25)
_LOOSENESS = np.array([3, 3, 1])  # depth measures a height far better than an outline

Dimensions = dict[str, tuple[PositiveFloat, PositiveFloat, PositiveFloat]]


class SizeModel(Schema):
    ranges: dict[str, tuple[PositiveFloat, PositiveFloat]] = {}  # noqa: RUF012
    frame_width_mm: PositiveFloat | None = None
    same_shape: tuple[tuple[str, ...], ...] = ()
    dimensions_mm: Dimensions = {}  # noqa: RUF012
    tolerance_mm: PositiveFloat = 2.5

    def fits(self, label: str, size: tuple[float, float, float]) -> bool:
        """Whether a length, width and height from depth, in metres, can be `label` on some face."""
        if label not in self.dimensions_mm or not size[2]:
            return True
        faces = np.array(list(itertools.permutations(self.dimensions_mm[label])))
        errors = np.abs(faces - np.array(size) * 1000)
        return bool((errors <= self.tolerance_mm * _LOOSENESS).all(axis=1).any())


def fit_ranges(sizes: Mapping[str, Sequence[float]]) -> dict[str, tuple[float, float]]:
    """Percentiles, so that one careless box does not widen a class."""
    limits = {name: np.percentile(seen, [2, 98]).round(4) for name, seen in sizes.items() if seen}
    return {name: (float(low), float(high)) for name, (low, high) in limits.items()}


class SizeEvidence:
    """Sizes come as objects x 2: the least and the most that each object can measure.

    The two are equal for an object in full view; one cut by the frame's edge has no upper
    limit; where the scale is unknown they are 0 and infinity.
    """

    def __init__(self, model: SizeModel, classes: Sequence[str]) -> None:
        limits = [model.ranges.get(name, (1e-9, 1e9)) for name in classes]
        self._low, self._high = np.log(limits).T
        self._twins = [[classes.index(name) for name in group] for group in model.same_shape]

    def weigh(self, probabilities: Array, sizes: Array) -> Array:
        """Objects x passes x classes, given the sizes."""
        penalty = np.minimum(0.5 * (self._excess(sizes) / _SPREAD) ** 2, _MAX_PENALTY)
        weighed = probabilities.astype(np.float64)
        for twins in self._twins:  # whatever the network prefers among them, it is not shape
            weighed[..., twins] = weighed[..., twins].mean(axis=2, keepdims=True)
        weighed *= np.exp(-penalty)[:, None, :]
        with np.errstate(invalid="ignore"):  # an all-zero output becomes NaN, which is flagged
            return np.asarray(weighed / weighed.sum(axis=2, keepdims=True))

    def is_wrong(self, predicted: Array, sizes: Array) -> Array:
        return np.asarray(self._excess(sizes)[np.arange(len(sizes)), predicted] > _WRONG_SIZE)

    def _excess(self, sizes: Array) -> Array:
        """Objects x classes: how far outside the class's range, in log size."""
        least, most = np.log(np.maximum(sizes, 1e-12)).T[..., None]
        return np.asarray(np.maximum(np.maximum(self._low - most, least - self._high), 0.0))


def unknown_sizes(count: int) -> Array:
    return np.tile([0.0, np.inf], (count, 1))
