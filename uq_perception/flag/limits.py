"""What a check is given, and what it gives back. NaN never passes."""

import math
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from uq_perception.arrays import Array
from uq_perception.flag.scores import ScoreName, Scores

Caution = Literal["lowest", "low", "normal", "high"]
# By how many steps each moves the limit on novelty.
CAUTION_STEPS: dict[Caution, int] = {"lowest": 3, "low": 1, "normal": 0, "high": -1}

_STRICTER = 0.25


@dataclass(frozen=True)
class Limits:
    score: ScoreName
    score_limit: float
    novelty_limit: float = math.inf
    familiar_novelty: float = math.inf
    usual_glare: Array | float = math.inf  # of each class, or of all
    usual_blur: Array | float = math.inf
    near_miss: float = 0.0  # by how much novelty may pass its limit and prove nothing
    is_refusal: Array | bool = False  # of each class: whether its name means "never grasp"
    is_like_a_ban: Array | bool = False  # of each class

    def is_near_miss(self, scores: Scores) -> Array:
        excess = scores.novelty - self.novelty_limit
        return np.asarray((excess > 0) & (excess <= self.near_miss))

    def is_very_clear(self, scores: Scores) -> Array:
        is_sure = scores.named(self.score) <= _STRICTER * self.score_limit
        return np.asarray(is_sure & (scores.novelty <= self.novelty_limit))


class Comparison(NamedTuple):
    """One value of each object, held against its limit."""

    reason: str
    name: str
    values: Array
    limits: Array  # NaN where the values only say yes or no
    fails: Array
    applies: Array | bool = True


def for_labels(by_class: Array | float, scores: Scores) -> Array:
    return np.asarray(np.full(scores.probabilities.shape[1], by_class)[scores.predicted])


def at_most(
    reason: str, name: str, values: Array, limit: Array | float, applies: Array | bool = True
) -> Comparison:
    limits = np.full(values.shape, limit)
    return Comparison(reason, name, values, limits, ~(values <= limits) & applies, applies)


def refused_if(reason: str, name: str, fails: Array) -> Comparison:
    return Comparison(reason, name, fails, np.full(len(fails), np.nan), fails)
