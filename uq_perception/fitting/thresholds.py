"""Fits the flag's settings on held-out objects, then certifies one threshold on validation ones."""

import math
from dataclasses import dataclass, replace

import numpy as np

from uq_perception.arrays import Array
from uq_perception.flag import risk
from uq_perception.flag.drift import FAMILIAR_QUANTILE
from uq_perception.flag.flag import Flag
from uq_perception.flag.passes import PassOutputs, PassSummary, StopRule
from uq_perception.flag.scores import SCORE_NAMES, Scores
from uq_perception.model.manifest import (
    CalibrationGoal,
    Certificate,
    Conditions,
    Precision,
    Thresholds,
)
from uq_perception.perception.observations import Observations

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


def fit_thresholds(
    held_out: LabelledOutputs,
    val: LabelledOutputs,
    decoy_novelty: Array,
    summary: PassSummary,
    goal: CalibrationGoal,
    conditions: Conditions,
    *,
    precision: Precision,
    schedule: tuple[int, ...],
    max_novelty: float = math.inf,
) -> Thresholds:
    known, truth = held_out.seen.known, held_out.seen.truth
    full = held_out.scores(summary, StopRule(schedule[-1:]))[known]
    early = [held_out.scores(summary, StopRule((passes,)))[known] for passes in schedule[:-1]]
    novelty = min(_novelty_limit(full.novelty, decoy_novelty, goal), max_novelty)
    familiar = float(np.quantile(full.novelty, FAMILIAR_QUANTILE))
    candidates = _candidates(full, goal, max(len(val.seen), 1))
    rule = StopRule(
        schedule,
        goal.score,
        _expected_limit(full.named(goal.score), full.predicted != truth[known], candidates, goal),
        tuple(margin(s.named(goal.score) ** 0.5, full.named(goal.score) ** 0.5) for s in early),
        novelty,
        tuple(margin(s.novelty, full.novelty) for s in early),
    )

    # Everything above is now fixed. Only from here on do the validation objects count.
    scores = val.scores(summary, rule)
    flag = Flag(goal.score, math.inf, novelty, familiar, conditions.glare, conditions.blur)
    limit, certificate = certified(flag, scores, val.seen, candidates, goal)
    labelled = scores[val.seen.known] if val.seen.known.any() else full
    return Thresholds(
        precision=precision,
        schedule=schedule,
        novelty=novelty,
        score=limit,
        familiar_novelty=familiar,
        expected_score=rule.score_limit,
        score_margins=rule.score_margins,
        novelty_margins=rule.novelty_margins,
        score_ranges={
            name: (float(values.min()), float(values.max()))
            for name in SCORE_NAMES
            if np.isfinite(values := labelled.named(name)).all()
        },
        certificate=certificate,
    )


def certified(
    flag: Flag, scores: Scores, seen: Observations, candidates: Array, goal: CalibrationGoal
) -> tuple[float, Certificate]:
    """The highest candidate that these objects prove, or else the lowest, and what they showed."""
    wrong = scores.predicted != seen.truth
    proven = risk.certify(
        lambda candidate: replace(flag, score_limit=candidate).accepts(scores),
        wrong,
        candidates,
        goal.max_risk,
        goal.confidence,
    )
    limit = float(candidates[0]) if proven is None else proven
    accepted = replace(flag, score_limit=limit).accepts(scores)
    counts = int(wrong[accepted].sum()), int(accepted.sum())
    growth = risk.growth_needed(*counts, goal.max_risk, goal.confidence) if proven is None else None
    return limit, Certificate(
        certified=proven is not None,
        images=seen.images,
        wrong=counts[0],
        accepted=counts[1],
        more_images=math.ceil(seen.images * (growth - 1)) if growth else None,
    )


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


def margin(early: Array, final: Array) -> float:
    return float(np.quantile(np.abs(early - final), _MARGIN_QUANTILE))
