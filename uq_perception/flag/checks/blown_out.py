"""An object that is mostly glare leaves too little to judge it by."""

import math

from uq_perception.flag.limits import Comparison, Limits, at_most
from uq_perception.flag.reasons import GLARE
from uq_perception.flag.scores import Scores

_BLOWN_OUT = 0.75  # of the object's middle


def check(scores: Scores, limits: Limits) -> Comparison:
    limit = max(_BLOWN_OUT, limits.usual_glare or math.inf)
    return at_most(GLARE, "share blown out", scores.glare, limit)
