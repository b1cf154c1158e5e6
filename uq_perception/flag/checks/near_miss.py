"""Novelty just over its limit refuses this sight of the object, and leaves another look open."""

from uq_perception.flag.limits import Comparison, Limits, at_most
from uq_perception.flag.reasons import AMBIGUOUS
from uq_perception.flag.scores import Scores


def check(scores: Scores, limits: Limits) -> Comparison:
    applies = limits.is_near_miss(scores)
    return at_most(AMBIGUOUS, "novelty", scores.novelty, limits.novelty_limit, applies)
