"""A class that the lessons cannot tell from a ban is refused with it."""

from uq_perception.flag.limits import Comparison, Limits, for_labels, refused_if
from uq_perception.flag.reasons import UNKNOWN
from uq_perception.flag.scores import Scores


def check(scores: Scores, limits: Limits) -> Comparison:
    is_like = for_labels(limits.is_like_a_ban, scores)
    return refused_if(UNKNOWN, "its class cannot be told from a ban", is_like)
