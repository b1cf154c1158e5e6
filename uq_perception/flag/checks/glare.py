"""More glare than is usual for its class passes only on an object that is very clear."""

from uq_perception.flag.limits import Comparison, Limits, at_most, for_labels
from uq_perception.flag.reasons import GLARE
from uq_perception.flag.scores import Scores


def check(scores: Scores, limits: Limits) -> Comparison:
    usual = for_labels(limits.usual_glare, scores)
    applies = ~limits.is_very_clear(scores)
    return at_most(GLARE, "glare", scores.glare, usual, applies)
