"""What a person marked "never grasp" is refused under that name, however like a class it is.

Something that is far from the bans too is merely unknown, and novelty says so.
"""

from uq_perception.flag.limits import Comparison, Limits, for_labels, refused_if
from uq_perception.flag.reasons import UNKNOWN
from uq_perception.flag.scores import Scores

NAME = "marked never to be grasped"


def check(scores: Scores, limits: Limits) -> Comparison:
    is_like = (scores.from_bans <= 0) | (scores.novelty <= limits.novelty_limit)
    is_banned = ((scores.veto > 0) & is_like) | for_labels(limits.is_refusal, scores)
    return refused_if(UNKNOWN, NAME, is_banned)
