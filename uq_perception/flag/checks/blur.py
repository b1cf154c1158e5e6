"""Under more blur than calibration saw, the passes must agree more closely."""

import math

from uq_perception.flag.limits import Comparison, Limits, at_most
from uq_perception.flag.reasons import BLURRED
from uq_perception.flag.scores import Scores


def check(scores: Scores, limits: Limits) -> Comparison:
    has_blur = scores.blur > (limits.usual_blur or math.inf)
    score, name = scores.named(limits.score), f"{limits.score} under blur"
    return at_most(BLURRED, name, score, limits.strict_score_limit, has_blur)
