"""More blur than is usual for its class passes only on an object that is very clear."""

import numpy as np

from uq_perception.flag.limits import Comparison, Limits, at_most, for_labels
from uq_perception.flag.reasons import BLURRED
from uq_perception.flag.scores import Scores


def check(scores: Scores, limits: Limits) -> Comparison:
    usual = for_labels(limits.usual_blur, scores)
    applies = ~limits.is_very_clear(scores) & np.isfinite(scores.blur)
    return at_most(BLURRED, "blur", scores.blur, usual, applies)
