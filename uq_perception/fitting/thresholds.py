"""Fits the flag's settings on held-out objects, then certifies one threshold on validation ones."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from uq_perception.arrays import Array
from uq_perception.flag import risk
from uq_perception.flag.drift import FAMILIAR_QUANTILE
from uq_perception.flag.passes import PassOutputs, PassSummary, StopRule
from uq_perception.flag.scores import SCORE_NAMES, ScoreName, Scores
from uq_perception.model.manifest import (
    UNPROVEN,
    CalibrationGoal,
    Certificate,
    Manifest,
    Precision,
    Thresholds,
)
from uq_perception.perception.observations import FOREIGN, Observations

# Under ln 2, the entropy of a coin toss: however few errors the data shows, a toss is not accepted.
MAX_ENTROPY = 0.6
_MIN_ENTROPY = 0.01  # below it, differences are rounding
_CANDIDATES = 40
_TAIL_START, _ENOUGH_IN_TAIL = 0.8, 10
_MARGIN_QUANTILE = 0.8
_MOST_DECOYS_PASSED = 0.02
_LEAST_KNOWN_KEPT = 0.9


@dataclass(frozen=True)
class LabelledOutputs:
    """Observations with the outputs of all passes, from which any schedule can be replayed."""

    seen: Observations
    outputs: PassOutputs

    def scores(self, summary: PassSummary, rule: StopRule) -> Scores:
        return summary.staged(self.outputs.part, self.seen.measures, rule)


class Proposal(NamedTuple):
    """Thresholds that no validation object has had a say in, and the score limits to try."""

    thresholds: Thresholds
    candidates: Array


def fit_thresholds(
    held_out: LabelledOutputs,
    decoy_novelty: Array,
    summary: PassSummary,
    goal: CalibrationGoal,
    *,
    precision: Precision,
    schedule: tuple[int, ...],
    val_objects: int,
    max_novelty: float = math.inf,
    caution_step: float | None = None,
) -> Proposal:
    known, truth = held_out.seen.known, held_out.seen.truth
    full = held_out.scores(summary, StopRule(schedule[-1:]))[known]
    early = [held_out.scores(summary, StopRule((passes,)))[known] for passes in schedule[:-1]]
    candidates, score = _candidates(full, goal, max(val_objects, 1)), full.named(goal.score)
    thresholds = Thresholds(
        precision=precision,
        schedule=schedule,
        novelty=min(_novelty_limit(full.novelty, decoy_novelty, goal), max_novelty),
        score=float(candidates[0]),
        familiar_novelty=float(np.quantile(full.novelty, FAMILIAR_QUANTILE)),
        caution_step=caution_step,
        expected_score=_expected_limit(score, full.predicted != truth[known], candidates, goal),
        score_margins=tuple(_margin(s.named(goal.score) ** 0.5, score**0.5) for s in early),
        novelty_margins=tuple(_margin(s.novelty, full.novelty) for s in early),
        score_ranges=_ranges(full),
        certificate=UNPROVEN,
    )
    return Proposal(thresholds, candidates)


def certified(
    proposal: Proposal,
    val: LabelledOutputs,
    summary: PassSummary,
    goal: CalibrationGoal,
    manifest: Manifest,
) -> Thresholds:
    """With the highest candidate that these objects prove, and with what they showed.

    Where they prove none, the proposal's own limit stays, or the lowest if it lets an error by.
    """
    (fitted, candidates), seen = proposal, val.seen
    deployed = fitted.at(goal.caution)
    scores = val.scores(summary, deployed.stop_rule(goal.score))
    wrong, flag = scores.predicted != seen.truth, deployed.flag(goal.score, manifest)

    def accepted_at(limit: float) -> Array:
        return replace(flag, score_limit=limit).accepts(scores)

    proven = risk.certify(accepted_at, wrong, candidates, goal.max_risk, goal.confidence)
    unproven = float(candidates[0]) if wrong[accepted_at(fitted.score)].any() else fitted.score
    limit = unproven if proven is None else proven
    fitted = fitted.model_copy(update={"score": limit})
    return with_certificate(fitted, scores, accepted_at(limit), seen, goal, proven is not None)


def with_certificate(
    fitted: Thresholds,
    scores: Scores,
    accepted: Array,
    seen: Observations,
    goal: CalibrationGoal,
    is_proven: bool,
) -> Thresholds:
    counts = int((scores.predicted != seen.truth)[accepted].sum()), int(accepted.sum())
    growth = None if is_proven else risk.growth_needed(*counts, goal.max_risk, goal.confidence)
    certificate = Certificate(
        certified=is_proven,
        images=seen.images,
        wrong=counts[0],
        accepted=counts[1],
        more_images=math.ceil(seen.images * (growth - 1)) if growth else None,
        untaught=int((seen.truth == FOREIGN).sum()),
        untaught_accepted=int((seen.truth == FOREIGN)[accepted].sum()),
    )
    ranges = _ranges(scores[seen.known]) if seen.known.any() else fitted.score_ranges
    return fitted.model_copy(update={"certificate": certificate, "score_ranges": ranges})


def _ranges(scores: Scores) -> dict[ScoreName, tuple[float, float]]:
    return {
        name: (float(values.min()), float(values.max()))
        for name in SCORE_NAMES
        if np.isfinite(values := scores.named(name)).all()
    }


def rising_limits(first: float, last: float) -> Array:
    return np.asarray(np.linspace(math.sqrt(first), math.sqrt(last), _CANDIDATES) ** 2)


def _novelty_limit(known: Array, decoys: Array, goal: CalibrationGoal) -> float:
    """Keeps `known_kept` of new known objects. The user's decoys may tighten it, up to a point."""
    limit = upper_quantile(known, goal.known_kept)
    if len(decoys):
        floor = np.quantile(known, min(_LEAST_KNOWN_KEPT, goal.known_kept))
        below_decoys = np.quantile(decoys, _MOST_DECOYS_PASSED, method="lower") - 1e-3
        limit = min(limit, max(below_decoys, floor))
    return float(limit)


def upper_quantile(values: Array, share: float) -> float:
    """Of few values a high quantile is just the largest, so fit an exponential tail instead."""
    if share <= _TAIL_START or len(values) * (1 - share) >= _ENOUGH_IN_TAIL:
        return float(np.quantile(values, share))
    start = np.quantile(values, _TAIL_START)
    scale = (values[values >= start] - start).mean()
    return float(start + scale * math.log((1 - _TAIL_START) / (1 - share)))


def _candidates(held_out: Scores, goal: CalibrationGoal, val_objects: int) -> Array:
    """Rising thresholds. The first accepts enough objects to survive one error, if any can."""
    values = held_out.named(goal.score)
    last = MAX_ENTROPY
    if goal.score != "entropy":  # as strict, by the share that it accepts
        last = np.quantile(values, (held_out.entropy <= MAX_ENTROPY).mean())
    needed = 1.15 * risk.accepted_needed(1, goal.max_risk, goal.confidence)
    first = min(np.quantile(values, np.clip(needed / val_objects, 0.25, 0.9)), last)
    candidates = rising_limits(first, last)
    return np.asarray(candidates[candidates >= _MIN_ENTROPY * (goal.score == "entropy")])


def _expected_limit(values: Array, wrong: Array, candidates: Array, goal: CalibrationGoal) -> float:
    """The stop rule needs a threshold to aim at before there is one."""
    allowed = [
        limit
        for limit in candidates
        if wrong[values <= limit].sum() <= 0.8 * goal.max_risk * (values <= limit).sum()
    ]
    return float(allowed[-1] if allowed else candidates[0])


def _margin(early: Array, final: Array) -> float:
    return float(np.quantile(np.abs(early - final), _MARGIN_QUANTILE))
