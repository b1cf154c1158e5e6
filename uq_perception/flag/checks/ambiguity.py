"""The passes must agree on one class. This is the limit that the risk bound certifies."""

from uq_perception.flag.limits import Comparison, Limits, at_most
from uq_perception.flag.reasons import AMBIGUOUS
from uq_perception.flag.scores import Scores


def check(scores: Scores, limits: Limits) -> Comparison:
    return at_most(AMBIGUOUS, limits.score, scores.named(limits.score), limits.score_limit)
