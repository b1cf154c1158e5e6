"""What a person marked "never grasp" is refused under that name, however like a class it is."""

from uq_perception.flag.limits import Comparison, Limits, for_labels, refused_if
from uq_perception.flag.reasons import UNKNOWN
from uq_perception.flag.scores import Scores

NAME = "marked never to be grasped"


def check(scores: Scores, limits: Limits) -> Comparison:
    return refused_if(UNKNOWN, NAME, (scores.refusal > 0) | for_labels(limits.is_refusal, scores))
