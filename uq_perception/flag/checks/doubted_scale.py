"""While the assumed scale is in doubt, size proves nothing, so the object must look familiar."""

from uq_perception.flag.limits import Comparison, Limits, at_most
from uq_perception.flag.reasons import AMBIGUOUS
from uq_perception.flag.scores import Scores


def check(scores: Scores, limits: Limits) -> Comparison:
    name, is_doubted = "novelty at another scale", scores.scale_error != 0
    return at_most(AMBIGUOUS, name, scores.novelty, limits.familiar_novelty, is_doubted)
