"""The engine must have given numbers."""

import numpy as np

from uq_perception.flag.limits import Comparison, Limits, refused_if
from uq_perception.flag.reasons import INVALID
from uq_perception.flag.scores import Scores


def check(scores: Scores, limits: Limits) -> Comparison:
    total = scores.entropy + scores.novelty + scores.named(limits.score)
    return refused_if(INVALID, "the engine gave no number", ~np.isfinite(total))
