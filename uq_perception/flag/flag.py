"""The flag: applies every check to every object, and says why each refused one was refused."""

import math
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from uq_perception.arrays import Array
from uq_perception.flag.checks import ALL_CHECKS, BEFORE_PASSES, SCORE_ALONE, Check
from uq_perception.flag.limits import Comparison, Limits
from uq_perception.flag.measures import Measures
from uq_perception.flag.reasons import BLURRED, FOREIGN, GLARE
from uq_perception.flag.scores import ScoreName, Scores

RuleName = Literal["risk-bound", "rank-histogram", "threshold", "none"]

_HISTOGRAM_BINS = 100


class FailedTest(NamedTuple):
    reason: str
    test: str
    value: float
    limit: float

    def __str__(self) -> str:
        if math.isnan(self.limit):
            return self.test
        return f"{self.test} {self.value:.3g} > {self.limit:.3g}"


class Verdict(NamedTuple):
    """Both are empty exactly for an accepted object."""

    reasons: tuple[str, ...]
    failed: tuple[FailedTest, ...]


@dataclass(frozen=True)
class Flag(Limits):
    checks: tuple[Check, ...] = ALL_CHECKS

    @classmethod
    def rank_histogram(cls, score: ScoreName, low: float, high: float) -> "Flag":
        """The study's rule: accept the first of 100 bins over a reference set's range."""
        return cls(score, low + (high - low) / _HISTOGRAM_BINS, checks=SCORE_ALONE)

    def comparisons(self, scores: Scores) -> list[Comparison]:
        return [check(scores, self) for check in self.checks]

    def refusals_unseen(self, measures: Measures) -> list[FailedTest | None]:
        """For each object, the first test that it fails before any pass is run."""
        tests = [check(measures, self) for check in BEFORE_PASSES if check in self.checks]
        return [next(iter(_failed(tests, row)), None) for row in range(len(measures))]

    def accepts(self, scores: Scores) -> Array:
        return np.asarray(~np.any([one.fails for one in self.comparisons(scores)], axis=0))

    def is_foreign(self, scores: Scores) -> Array:
        fails = [one.fails for one in self.comparisons(scores) if one.reason in FOREIGN]
        return np.asarray(np.any([np.zeros(len(scores), bool), *fails], axis=0))

    def verdicts(self, scores: Scores) -> list[Verdict]:
        comparisons = self.comparisons(scores)
        return [_verdict(_failed(comparisons, row)) for row in range(len(scores))]


def _failed(comparisons: list[Comparison], row: int) -> list[FailedTest]:
    return [
        FailedTest(one.reason, one.name, float(one.values[row]), float(one.limits[row]))
        for one in comparisons
        if one.fails[row]
    ]


def _verdict(failed: list[FailedTest]) -> Verdict:
    """The first failure speaks for all: of half an object we cannot say that it is unknown.

    What is none of the classes keeps all such reasons, and any glare or blur that may be the cause.
    """
    if failed and failed[0].reason in FOREIGN:
        failed = [test for test in failed if test.reason in {*FOREIGN, GLARE, BLURRED}]
    else:
        failed = failed[:1]
    return Verdict(tuple(dict.fromkeys(test.reason for test in failed)), tuple(failed))
