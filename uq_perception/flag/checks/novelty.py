"""The object must lie near the known classes in feature space, as its head measures that."""

from uq_perception.flag.limits import Comparison, Limits, at_most
from uq_perception.flag.reasons import UNKNOWN
from uq_perception.flag.scores import Scores


def check(scores: Scores, limits: Limits) -> Comparison:
    applies = ~limits.is_near_miss(scores)
    return at_most(UNKNOWN, "novelty", scores.novelty, limits.novelty_limit, applies)
