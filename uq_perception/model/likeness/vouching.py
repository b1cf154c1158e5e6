"""Vouch: is it as like that class as the class's own lessons are?

    novelty = sum(weight[cue] * (distance[cue] - reach[cue] - rival[cue] / 2))

A class's reach is how far its lessons lie from each other: their mean, and some deviations more.
Few lessons say little, so both count only as their number grows. `rival` is the object's distance
from the next class, since poor light or a poor outline moves a known part away from all classes
alike. A cue weighs more, the better it tells the class's lessons from everything else.
"""

import numpy as np
from pydantic import PositiveFloat

from uq_perception.arrays import Array
from uq_perception.io.text import Schema
from uq_perception.model.likeness.cues import CUES, CueName

_MEAN_HALF_AT, _DEVIATION_HALF_AT = 5.0, 40.0  # lessons, at which each counts by half
_DEVIATIONS, _MARGIN = 3.3, 0.03
_STRAY = 7.0  # median deviations; a lesson that is unlike the rest counts as no further away
_WIDEST_GAP = 1.5
_FAR = 10.0
_TRUST = np.array([cue.trust for cue in CUES.values()])
# In the features, a far rival says nothing of lookalikes that were not taught. So there the rival
# counts only up to a point, and only against how far it lies from the lessons themselves.
_IS_FEATURES = np.array([name == "features" for name in CUES])
_FARTHEST, _FARTHEST_FROM_LESSONS = np.where(_IS_FEATURES, 0.5, np.inf), 0.8


class Boundary(Schema):
    """Of one class."""

    weights: dict[CueName, PositiveFloat]
    reach: dict[CueName, float]

    @classmethod
    def fit(cls, own: Array, rivals: Array) -> "Boundary":
        """Both are its lessons x cues: their distances from each other, and from the next group."""
        count, mean, deviation = np.transpose([_moments(column) for column in own.T])
        share, rival = count / (count + _MEAN_HALF_AT), np.array([*map(_median, rivals.T)])
        # A blend of n examples leaves 1 + 1 / n times their variance. Half of that is allowed for.
        usual = share * mean + (1 - share) * np.log((1 + 1 / max(len(own), 1)) / 1.2) / 4
        reach = usual + _DEVIATIONS * deviation * count / (count + _DEVIATION_HALF_AT) - _MARGIN
        reach -= _IS_FEATURES * np.fmin(rival, _FARTHEST_FROM_LESSONS) / 2
        weights = _TRUST * np.exp(np.nan_to_num(rival - usual).clip(0, _WIDEST_GAP))
        return cls(weights=by_cue(weights / weights.sum()), reach=by_cue(reach))


def novelty(own: Array, rivals: Array, weights: Array, reach: Array) -> Array:
    """All are ... x classes x cues. A cue that a class lacks does not count."""
    rivals = np.fmin(rivals, _FARTHEST)
    excess = own - reach - np.where(np.isfinite(rivals), rivals, 0) / 2
    weights, excess = (np.where(np.isnan(excess), 0, values) for values in (weights, excess))
    total = (weights * excess).sum(axis=-1)
    has_examples = np.isfinite(own[..., 0])
    return np.divide(total, weights.sum(axis=-1), np.full_like(total, _FAR), where=has_examples)


def by_cue(values: Array) -> dict[CueName, float]:
    return {name: float(f"{value:.3g}") for name, value in zip(CUES, values, strict=True)}


def _moments(values: Array) -> tuple[int, float, float]:
    values = values[np.isfinite(values)]
    if not len(values):
        return 0, 0.0, 0.0
    middle = np.median(values)
    values = np.minimum(values, middle + _STRAY * np.median(np.abs(values - middle)))
    return len(values), values.mean(), values.std()


def _median(values: Array) -> float:
    values = values[np.isfinite(values)]
    return float(np.median(values)) if len(values) else np.nan
