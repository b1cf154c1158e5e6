"""The checks that an object must pass to be grasped. A new one is a file and a line here."""

from collections.abc import Callable

from uq_perception.flag.checks import (
    ambiguity,
    blown_out,
    blur,
    dimensions,
    doubted_scale,
    flat,
    full_view,
    glare,
    height,
    like_a_ban,
    near_miss,
    never_grasp,
    novelty,
    region,
    size,
    valid,
)
from uq_perception.flag.limits import Comparison, Limits
from uq_perception.flag.scores import Scores

Check = Callable[[Scores, Limits], Comparison]

# In the order in which they explain a refusal.
ALL_CHECKS: tuple[Check, ...] = (
    valid.check,
    region.check,
    full_view.check,
    blown_out.check,
    never_grasp.check,
    novelty.check,
    like_a_ban.check,
    size.check,
    flat.check,
    dimensions.check,
    glare.check,
    blur.check,
    near_miss.check,
    ambiguity.check,
    height.check,
    doubted_scale.check,
)
BEFORE_PASSES = (region.check, full_view.check)  # these need only the measures
SCORE_ALONE: tuple[Check, ...] = (valid.check, region.check, ambiguity.check)  # as baselines test
