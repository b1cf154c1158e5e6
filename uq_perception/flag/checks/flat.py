"""Where depth shows bare table, a class that has height is only a picture of itself."""

from uq_perception.flag.limits import Comparison, Limits, refused_if
from uq_perception.flag.reasons import WRONG_SIZE
from uq_perception.flag.scores import Scores


def check(scores: Scores, limits: Limits) -> Comparison:
    return refused_if(WRONG_SIZE, "level with the table", scores.is_too_flat)
