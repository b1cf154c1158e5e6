"""Where there is depth, the object's three sides must be its class's, within their tolerances."""

import numpy as np

from uq_perception.flag.limits import Comparison, Limits, at_most
from uq_perception.flag.reasons import WRONG_SIZE
from uq_perception.flag.scores import Scores


def check(scores: Scores, limits: Limits) -> Comparison:
    errors = scores.dimension_error
    return at_most(WRONG_SIZE, "dimension error", errors, 1.0, np.isfinite(errors))
