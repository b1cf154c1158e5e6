"""Part of an object can look like the whole of another, so all of it must be seen."""

from uq_perception.flag.limits import Comparison, Limits, refused_if
from uq_perception.flag.measures import Measures
from uq_perception.flag.reasons import CUT_OFF
from uq_perception.flag.scores import Scores


def check(scores: Scores | Measures, limits: Limits) -> Comparison:
    return refused_if(CUT_OFF, "not in full view", scores.cut_off)
