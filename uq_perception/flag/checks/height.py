"""A class with stated dimensions needs a height wherever depth should give one."""

import numpy as np

from uq_perception.flag.limits import Comparison, Limits, refused_if
from uq_perception.flag.reasons import AMBIGUOUS
from uq_perception.flag.scores import Scores


def check(scores: Scores, limits: Limits) -> Comparison:
    return refused_if(AMBIGUOUS, "no height from depth", ~np.isfinite(scores.dimension_error))
