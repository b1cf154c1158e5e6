"""The flag: the tests that an object must pass to be grasped. NaN never passes."""

import math
from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

import numpy as np

from uq_perception.arrays import Array
from uq_perception.flag import size
from uq_perception.flag.scores import ScoreName, Scores

AMBIGUOUS, UNKNOWN, WRONG_SIZE, INVALID = "ambiguous", "unknown", "wrong_size", "invalid"
CUT_OFF, GLARE, BLURRED = "cut_off", "glare", "blurred"
DOUBTS = frozenset({AMBIGUOUS, CUT_OFF, GLARE, BLURRED})  # which another look may settle

RuleName = Literal["risk-bound", "rank-histogram", "threshold", "none"]
RULE_NAMES: tuple[RuleName, ...] = get_args(RuleName)

_HISTOGRAM_BINS = 100
_BLOWN_OUT = 0.75  # of an object's middle: too little is left to judge it by
_STRICTER = 0.25  # of the score's limit, for an object that is not seen as at calibration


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


class Test(NamedTuple):
    reason: str
    name: str
    values: Array
    limit: float  # NaN where the values only say yes or no
    fails: Array
    applies: Array | bool = True


@dataclass(frozen=True)
class Flag:
    score: ScoreName
    score_limit: float
    novelty_limit: float | None  # None tests the score alone, as the baselines do
    familiar_novelty: float = math.inf
    usual_glare: float | None = None  # None where calibration did not record it
    usual_blur: float | None = None

    @classmethod
    def rank_histogram(cls, score: ScoreName, low: float, high: float) -> "Flag":
        """The study's rule: accept the first of 100 bins over a reference set's range."""
        return cls(score, low + (high - low) / _HISTOGRAM_BINS, None)

    def accepts(self, scores: Scores) -> Array:
        return np.asarray(~np.any([test.fails for test in self.tests(scores)], axis=0))

    def is_unknown(self, scores: Scores) -> Array:
        tests = [t.fails for t in self.tests(scores) if t.reason in (UNKNOWN, WRONG_SIZE)]
        return np.asarray(np.any([np.zeros(len(scores), bool), *tests], axis=0))

    def verdicts(self, scores: Scores) -> list[Verdict]:
        tests = self.tests(scores)
        return [
            _verdict(
                [
                    FailedTest(test.reason, test.name, float(test.values[row]), test.limit)
                    for test in tests
                    if test.fails[row]
                ]
            )
            for row in range(len(scores))
        ]

    def tests(self, scores: Scores) -> list[Test]:
        """In the order in which they explain a refusal."""
        score = scores.named(self.score)
        is_invalid = ~np.isfinite(scores.entropy + scores.novelty + score)
        invalid = _yes_or_no(INVALID, "the engine gave no number", is_invalid)
        ambiguous = _at_most(AMBIGUOUS, self.score, score, self.score_limit)
        if self.novelty_limit is None:
            return [invalid, ambiguous]
        strict, scale_is_off = _STRICTER * self.score_limit, scores.scale_error != 0
        usual_glare = self.usual_glare or math.inf
        has_glare, has_blur = (
            scores.glare > usual_glare,
            scores.blur > (self.usual_blur or math.inf),
        )
        has_height = np.isfinite(scores.dimension_error)
        return [
            invalid,
            _yes_or_no(CUT_OFF, "not in full view", scores.cut_off),
            _at_most(GLARE, "share blown out", scores.glare, max(_BLOWN_OUT, usual_glare)),
            _at_most(UNKNOWN, "novelty", scores.novelty, self.novelty_limit),
            _at_most(WRONG_SIZE, "size factor", np.exp(scores.size_error), np.exp(size.WRONG_SIZE)),
            _at_most(WRONG_SIZE, "dimension error", scores.dimension_error, 1.0, has_height),
            _at_most(GLARE, f"{self.score} under glare", score, strict, has_glare),
            _at_most(BLURRED, f"{self.score} under blur", score, strict, has_blur),
            ambiguous,
            _yes_or_no(AMBIGUOUS, "no height from depth", ~has_height),
            _at_most(
                AMBIGUOUS,
                "novelty at another scale",
                scores.novelty,
                self.familiar_novelty,
                scale_is_off,
            ),
        ]


def _at_most(
    reason: str, name: str, values: Array, limit: float, applies: Array | bool = True
) -> Test:
    return Test(reason, name, values, float(limit), ~(values <= limit) & applies, applies)


def _yes_or_no(reason: str, name: str, fails: Array) -> Test:
    return Test(reason, name, fails, math.nan, fails)


def _verdict(failed: list[FailedTest]) -> Verdict:
    """The first test speaks for all: of half an object we cannot say that it is unknown."""
    reasons = [test.reason for test in failed]
    if reasons[:1] in ([UNKNOWN], [WRONG_SIZE]):
        named = (UNKNOWN, WRONG_SIZE) if WRONG_SIZE in reasons else (UNKNOWN,)
        return Verdict(named, tuple(test for test in failed if test.reason in named))
    return Verdict(tuple(reasons[:1]), tuple(failed[:1]))
