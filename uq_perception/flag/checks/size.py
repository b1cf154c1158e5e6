"""Where there is a scale, the object's size must lie near its class's range."""

import numpy as np

from uq_perception.flag.limits import Comparison, Limits, at_most
from uq_perception.flag.reasons import WRONG_SIZE
from uq_perception.flag.scores import Scores


def check(scores: Scores, limits: Limits) -> Comparison:
    return at_most(WRONG_SIZE, "size factor", np.exp(scores.size_error), np.exp(scores.size_room))
