"""Little of the object may have a hue that its class's examples lack.

Lessons that are all of one colour give that cue no weight, so this holds whatever they say. A
class whose photos differ in colour gets as much room as they need.
"""

import numpy as np

from uq_perception.flag.limits import Comparison, Limits, at_most
from uq_perception.flag.reasons import UNKNOWN
from uq_perception.flag.scores import Scores


def check(scores: Scores, limits: Limits) -> Comparison:
    return at_most(UNKNOWN, "colour", scores.other_hue, 1.0, ~np.isnan(scores.other_hue))
