"""All of the object must lie within the `region`, where one is set."""

from uq_perception.flag.limits import Comparison, Limits, refused_if
from uq_perception.flag.measures import Measures
from uq_perception.flag.reasons import CUT_OFF
from uq_perception.flag.scores import Scores


def check(scores: Scores | Measures, limits: Limits) -> Comparison:
    return refused_if(CUT_OFF, "outside the region", scores.is_outside)
