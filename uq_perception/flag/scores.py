"""How much a set of passes disagrees. Probabilities are objects x passes x classes."""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from uq_perception.arrays import Array, Rows

ScoreName = Literal["entropy", "mutual_information", "variance"]
SCORE_NAMES: tuple[ScoreName, ...] = get_args(ScoreName)

TINY = 1e-30  # keeps 0 * log(0) at 0, and lets NaN through


def entropy(probabilities: Array) -> Array:
    """-sum(p ln p) over the last axis, in nats."""
    terms = probabilities * np.log(np.maximum(probabilities, TINY))
    return np.asarray(np.maximum(-terms.sum(axis=-1), 0.0))


def mutual_information(probabilities: Array) -> Array:
    """The entropy of the mean less the mean entropy: the part that is due to the model."""
    difference = entropy(probabilities.mean(axis=1)) - entropy(probabilities).mean(axis=1)
    return np.asarray(np.maximum(difference, 0.0))


def variance(probabilities: Array) -> Array:
    """Of the predicted class's probability."""
    predicted = probabilities.mean(axis=1).argmax(axis=1)
    return np.asarray(probabilities[np.arange(len(predicted)), :, predicted].var(axis=1))


def cross_entropy(mean_probabilities: Array, labels: Array) -> Array:
    """-ln of the true class's probability; `mean_probabilities` is objects x classes."""
    true = mean_probabilities[np.arange(len(labels)), labels]
    return np.asarray(-np.log(np.maximum(true, TINY)))


def scaled(score: Array, low: float, high: float) -> Array:
    """The score's place from 0 to 1 in a reference set's range."""
    return np.asarray(np.clip((score - low) / max(high - low, 1e-12), 0.0, 1.0))


@dataclass(frozen=True)
class Scores(Rows):
    probabilities: Array  # objects x classes
    entropy: Array
    mutual_information: Array
    variance: Array
    novelty: Array
    aleatoric: Array
    veto: Array
    from_bans: Array
    passes: Array
    size_error: Array  # outside its label's range, in log size
    size_room: Array  # how much of that its label allows
    dimension_error: Array  # in tolerances
    is_too_flat: Array
    scale_offset: Array  # how far off the assumed scale seems, if shape alone names it; or NaN
    # These are its measures.
    scale_error: Array
    cut_off: Array
    is_outside: Array
    glare: Array
    blur: Array

    @property
    def predicted(self) -> Array:
        return np.asarray(self.probabilities.argmax(axis=1))

    @property
    def confidence(self) -> Array:
        return np.asarray(self.probabilities.max(axis=1))

    def named(self, name: ScoreName) -> Array:
        return np.asarray(getattr(self, name))
