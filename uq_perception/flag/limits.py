"""What a check is given, and what it gives back. NaN never passes."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from uq_perception.arrays import Array
from uq_perception.flag.scores import ScoreName

_STRICTER = 0.25


@dataclass(frozen=True)
class Limits:
    score: ScoreName
    score_limit: float
    novelty_limit: float = math.inf
    familiar_novelty: float = math.inf
    usual_glare: float | None = None  # None where calibration did not record it
    usual_blur: float | None = None

    @property
    def strict_score_limit(self) -> float:
        """For an object that is not seen as well as those of calibration were."""
        return _STRICTER * self.score_limit


class Comparison(NamedTuple):
    """One value of each object, held against one limit."""

    reason: str
    name: str
    values: Array
    limit: float  # NaN where the values only say yes or no
    fails: Array
    applies: Array | bool = True


def at_most(
    reason: str, name: str, values: Array, limit: float, applies: Array | bool = True
) -> Comparison:
    return Comparison(reason, name, values, float(limit), ~(values <= limit) & applies, applies)


def refused_if(reason: str, name: str, fails: Array) -> Comparison:
    return Comparison(reason, name, fails, math.nan, fails)
