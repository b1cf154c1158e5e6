"""The flag: why an object must not be grasped. NaN never passes."""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from uq_perception.arrays import Array
from uq_perception.uncertainty.scores import ScoreName, Scores

AMBIGUOUS, UNKNOWN, WRONG_SIZE, INVALID = "ambiguous", "unknown", "wrong_size", "invalid"

RuleName = Literal["risk-bound", "rank-histogram", "threshold", "none"]
RULE_NAMES: tuple[RuleName, ...] = get_args(RuleName)

_HISTOGRAM_BINS = 100


@dataclass(frozen=True)
class Flag:
    score: ScoreName
    score_limit: float
    novelty_limit: float | None  # None asks only "which of ours?", and never "one of ours?"

    @classmethod
    def rank_histogram(cls, score: ScoreName, low: float, high: float) -> "Flag":
        """The study's rule: accept the first of 100 bins over a reference set's range."""
        return cls(score, low + (high - low) / _HISTOGRAM_BINS, None)

    def is_unknown(self, scores: Scores) -> Array:
        if self.novelty_limit is None:
            return np.zeros(len(scores), bool)
        return np.asarray(~(scores.novelty <= self.novelty_limit) | scores.wrong_size)

    def accepts(self, scores: Scores) -> Array:
        clear = scores.named(self.score) <= self.score_limit
        return np.asarray(self._is_valid(scores) & ~self.is_unknown(scores) & clear)

    def reasons(self, scores: Scores) -> list[tuple[str, ...]]:
        """Empty exactly for the accepted. An unknown is not also ambiguous: no look will help."""
        rows = zip(
            self.accepts(scores),
            self._is_valid(scores),
            self.is_unknown(scores),
            scores.wrong_size,
            strict=True,
        )
        return [_reasons(*row) for row in rows]

    def _is_valid(self, scores: Scores) -> Array:
        return np.asarray(np.isfinite(scores.entropy + scores.novelty + scores.named(self.score)))


def _reasons(accepted: bool, valid: bool, unknown: bool, wrong_size: bool) -> tuple[str, ...]:
    if accepted:
        return ()
    if not valid:
        return (INVALID,)
    if unknown:
        return (UNKNOWN, WRONG_SIZE) if wrong_size else (UNKNOWN,)
    return (AMBIGUOUS,)
