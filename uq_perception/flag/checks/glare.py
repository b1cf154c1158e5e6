"""Under more glare than calibration saw, the passes must agree more closely."""

import math

from uq_perception.flag.limits import Comparison, Limits, at_most
from uq_perception.flag.reasons import GLARE
from uq_perception.flag.scores import Scores


def check(scores: Scores, limits: Limits) -> Comparison:
    has_glare = scores.glare > (limits.usual_glare or math.inf)
    score, name = scores.named(limits.score), f"{limits.score} under glare"
    return at_most(GLARE, name, score, limits.strict_score_limit, has_glare)
