"""A blend of its class's examples must explain the object.

The value is the residual over its class's limit. Only a taught class with many examples from the
present camera has such a limit.
"""

import numpy as np

from uq_perception.flag.limits import Comparison, Limits, at_most
from uq_perception.flag.reasons import UNKNOWN
from uq_perception.flag.scores import Scores


def check(scores: Scores, limits: Limits) -> Comparison:
    return at_most(UNKNOWN, "residual", scores.residual, 1.0, ~np.isnan(scores.residual))
