"""Certifies a taught bundle's limit on novelty, which decides nearly all of its verdicts."""

from typing import NamedTuple

import numpy as np

from uq_perception.arrays import Array
from uq_perception.fitting.thresholds import LabelledOutputs, with_certificate
from uq_perception.flag import risk
from uq_perception.flag.limits import CAUTION_STEPS
from uq_perception.flag.passes import PassSummary
from uq_perception.flag.scores import Scores
from uq_perception.model.likeness.thresholds import CAUTION_STEP
from uq_perception.model.manifest import CalibrationGoal, Manifest, Thresholds
from uq_perception.perception.observations import FOREIGN

_TRIES_PER_STEP, _MOST_STEPS_DOWN = 4, 2


class _Try(NamedTuple):
    thresholds: Thresholds
    scores: Scores
    accepted: Array
    wrong: int


def certified_novelty(
    standing: Thresholds,
    val: LabelledOutputs,
    summary: PassSummary,
    goal: CalibrationGoal,
    manifest: Manifest,
    may_widen: bool,
) -> Thresholds:
    """Limits are tried from strict to wide, up to the first that fails (see `flag.risk`).

    Only untaught objects can show that a limit past the chosen caution still refuses them. Even
    then it goes no further than the first mistake that it adds. Where no limit is proven, the
    standing one stays, or the strictest if that lets a mistake by.
    """

    def tried(novelty: float) -> _Try:
        thresholds = standing.model_copy(update={"novelty": novelty})
        deployed = thresholds.at(goal.caution)
        scores = val.scores(summary, deployed.stop_rule(goal.score))
        accepted = deployed.flag(goal.score, manifest).accepts(scores)
        wrong = int((scores.predicted != val.seen.truth)[accepted].sum())
        return _Try(thresholds, scores, accepted, wrong)

    # Few objects would fail a strict limit only because it accepts too few of them.
    enough = 2 * risk.accepted_needed(0, goal.max_risk, goal.confidence)
    down = min(val.seen.labelled // enough, _MOST_STEPS_DOWN)
    has_untaught = may_widen and FOREIGN in val.seen.truth
    up = CAUTION_STEPS["lowest"] - CAUTION_STEPS[goal.caution] if has_untaught else 0
    limits = np.arange(-down * _TRIES_PER_STEP, up * _TRIES_PER_STEP + 1) / _TRIES_PER_STEP
    proven = None
    for limit in (limits * CAUTION_STEP).round(4).tolist():
        one = tried(limit)
        holds = risk.is_certified(
            one.wrong, int(one.accepted.sum()), goal.max_risk, goal.confidence
        )
        if not holds or (proven and limit > 0 and one.wrong > proven.wrong):
            break
        proven = one
    chosen = proven or tried(min(standing.novelty, 0.0))
    if not proven and chosen.wrong:
        chosen = tried(min(standing.novelty, -_MOST_STEPS_DOWN * CAUTION_STEP))
    return with_certificate(*chosen[:3], val.seen, goal, proven is not None)
