"""How much a set of passes disagrees. Probabilities are objects x passes x classes."""

from dataclasses import dataclass, fields
from typing import Literal, get_args

import numpy as np

from uq_perception.arrays import Array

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
class Scores:
    """One row for each object."""

    probabilities: Array  # objects x classes
    entropy: Array
    mutual_information: Array
    variance: Array
    novelty: Array
    aleatoric: Array
    wrong_size: Array
    passes: Array

    def __len__(self) -> int:
        return len(self.entropy)

    def __getitem__(self, rows: Array) -> "Scores":
        return Scores(*(getattr(self, field.name)[rows] for field in fields(self)))

    @classmethod
    def empty(cls, classes: int) -> "Scores":
        none = np.empty(0)
        return cls(np.empty((0, classes)), none, none, none, none, none, none > 0, none)

    @classmethod
    def joined(cls, parts: "list[Scores]") -> "Scores":
        return cls(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(cls)))

    @property
    def predicted(self) -> Array:
        return np.asarray(self.probabilities.argmax(axis=1))

    @property
    def confidence(self) -> Array:
        return np.asarray(self.probabilities.max(axis=1))

    def named(self, name: ScoreName) -> Array:
        return np.asarray(getattr(self, name))
