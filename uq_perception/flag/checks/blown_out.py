"""An object that is mostly glare leaves too little to judge it by."""

import numpy as np

from uq_perception.flag.limits import Comparison, Limits, at_most, for_labels
from uq_perception.flag.reasons import GLARE
from uq_perception.flag.scores import Scores

_BLOWN_OUT = 0.75  # of the object's middle


def check(scores: Scores, limits: Limits) -> Comparison:
    limit = np.maximum(_BLOWN_OUT, for_labels(limits.usual_glare, scores))
    return at_most(GLARE, "share blown out", scores.glare, limit)
