"""From an object's cues to its class, and to whether it is like that class.

An object's distance d from a class is the root of a weighted mean of its cues' residuals. Its
limit lies about half way between two yardsticks:

    limit = spread ** 0.45 * rival ** 0.55,    novelty = ln(d / limit)

`spread` is how far the examples that it resembles lie from their class's other photos. `rival` is
how far the object lies from the next class: poor light moves a known object away from all classes
alike, while an untaught lookalike lies between them.
"""

from collections.abc import Sequence

import numpy as np
from pydantic import PositiveFloat

from uq_perception.arrays import Array
from uq_perception.flag.passes import PassOutputs
from uq_perception.io.text import Schema
from uq_perception.model.likeness.cues import TRUST, CueName
from uq_perception.model.likeness.memory import Compared

_RIVAL_POWER = 0.55
# A far rival says nothing of the lookalikes that were not taught, and few rivals say little.
_FARTHEST_RIVAL = (1.05, 1.1, 1.15, 1.28)  # with no other class, one, two, and more
_SHARPNESS = 36  # p(class) is proportional to d ** -_SHARPNESS
_NEARER_THAN_REFUSED = 1.1
_LIKE_REFUSED = 1.0  # a distance; from further away, an object is merely unknown
_FAR = 1e3


class ClassLimits(Schema):
    weights: dict[CueName, PositiveFloat]
    other_hue: PositiveFloat  # the most that `colour.change_of_hue` may be


Likeness = dict[str, ClassLimits]
"""By class."""


class Judge:
    def __init__(
        self,
        likeness: Likeness,
        classes: Sequence[str],
        same_shape: Sequence[Sequence[str]],
        spreads: Array,
    ) -> None:
        """`spreads` is that column of the examples."""
        limits = [likeness[name] for name in classes]
        self._weights = np.array([[one.weights[cue] for cue in TRUST] for one in limits])
        self._other_hue_limits = np.array([one.other_hue for one in limits])
        self._log_spreads = np.log(np.append(spreads, 1))  # the last stands for no example
        self._is_twin = np.eye(len(classes), dtype=bool)  # only size tells them apart
        for group in same_shape:
            self._is_twin |= np.outer(*[np.isin(classes, group)] * 2)

    def __call__(self, compared: Compared) -> PassOutputs:
        every = distances(compared.residuals, self._weights)
        to_classes, to_refused = every[..., :-1], every[..., -1]
        own = np.where(self._is_twin, to_classes, _FAR).min(axis=-1)
        rivals = np.where(self._is_twin, _FAR, to_classes)
        farthest = np.take(_FARTHEST_RIVAL, (rivals < _FAR).sum(axis=-1), mode="clip")
        rival = np.minimum(np.minimum(rivals.min(axis=-1), to_refused), farthest)
        spread = np.exp((compared.shares * self._log_spreads[compared.sources]).sum(axis=-1))
        limit = spread[..., :-1] ** (1 - _RIVAL_POWER) * rival**_RIVAL_POWER
        weights = (own.min(axis=-1, keepdims=True) / own) ** _SHARPNESS
        return PassOutputs(
            probabilities=weights / weights.sum(axis=-1, keepdims=True),
            novelty=np.log(own / np.minimum(limit, to_refused / _NEARER_THAN_REFUSED)),
            other_hue=compared.other_hue[..., :-1] / self._other_hue_limits,
            aleatoric=np.full_like(own, np.nan),
            refusal=np.log(np.minimum(own * _NEARER_THAN_REFUSED, _LIKE_REFUSED) / to_refused),
        )


def distances(residuals: Array, weights: Array) -> Array:
    """From ... x groups x cues to ... x classes x groups, weighed as each class weighs its cues."""
    total = weights @ np.nan_to_num(residuals).swapaxes(-1, -2)
    weight = weights @ np.isfinite(residuals).swapaxes(-1, -2)
    return np.sqrt(np.divide(total, weight, np.full_like(total, _FAR**2), where=weight > 0))
