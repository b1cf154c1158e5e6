"""From the engine's passes to scores, running further passes only while a decision is open."""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from uq_perception.arrays import Array
from uq_perception.uncertainty import scores as measures
from uq_perception.uncertainty.recalibration import Recalibration
from uq_perception.uncertainty.scores import ScoreName, Scores
from uq_perception.uncertainty.size import SizeEvidence

MIN_PASSES = 2  # for an acceptance, in any method that has more than one
_EARLY_STAGES = (MIN_PASSES, 3, 5)  # after five, the default recipe has shown each of its views


class PassOutputs(NamedTuple):
    """Each is objects x passes, and `probabilities` x classes too."""

    probabilities: Array
    novelty: Array
    aleatoric: Array

    def part(self, rows: Array, passes: Array) -> "PassOutputs":
        return PassOutputs(*(values[rows][:, passes] for values in self))


Gather = Callable[[Array, Array], PassOutputs]
"""The evidence for these rows of the objects, from these passes."""


def early_stops(passes: int) -> tuple[int, ...]:
    """The schedule that may stop early: 2, 3, 5, 15."""
    return (*(stage for stage in _EARLY_STAGES if stage < passes), passes)


@dataclass(frozen=True)
class StopRule:
    """A decision is open while the remaining passes could carry a value across its limit.

    Each stage but the last has margins: how far its mean may lie from the mean of all passes.
    The score is compared by its root, whose error varies less with its size.
    """

    schedule: tuple[int, ...]
    score: ScoreName = "entropy"
    score_limit: float = 0.0
    score_margins: tuple[float, ...] = ()
    novelty_limit: float = 0.0
    novelty_margins: tuple[float, ...] = ()

    def is_open(self, scores: Scores, stage: int) -> Array:
        novelty = scores.novelty - self.novelty_limit
        score = np.sqrt(scores.named(self.score)) - math.sqrt(self.score_limit)
        novelty_margin, score_margin = self.novelty_margins[stage], self.score_margins[stage]
        accepted = (novelty < -novelty_margin) & (score < -score_margin)
        refused = (novelty > novelty_margin) | (score > score_margin)
        return np.asarray(~(accepted | refused))


@dataclass(frozen=True)
class PassSummary:
    size: SizeEvidence
    recalibration: Recalibration | None = None

    def summarise(self, outputs: PassOutputs, sizes: Array) -> Scores:
        by_pass = self.size.weigh(outputs.probabilities, sizes)
        count, passes = by_pass.shape[:2]
        mean = by_pass.mean(axis=1)
        if self.recalibration:
            mean = self.recalibration.apply(mean)
        lacking = np.full(count, np.nan)
        return Scores(
            probabilities=mean,
            entropy=measures.entropy(mean),
            mutual_information=measures.mutual_information(by_pass) if passes > 1 else lacking,
            variance=measures.variance(by_pass) if passes > 1 else lacking,
            novelty=outputs.novelty.mean(axis=1),
            aleatoric=outputs.aleatoric.mean(axis=1),
            wrong_size=self.size.is_wrong(mean.argmax(axis=1), sizes),
            passes=np.full(count, passes),
        )

    def staged(self, gather: Gather, sizes: Array, rule: StopRule) -> Scores:
        """Calibration and the robot both come through here, so thresholds fit what is deployed."""
        rows = np.arange(len(sizes))
        outputs = gather(rows, np.arange(rule.schedule[0]))
        scores = self.summarise(outputs, sizes)
        finished: list[tuple[Array, Scores]] = []
        for stage, (done, passes) in enumerate(itertools.pairwise(rule.schedule)):
            still_open = rule.is_open(scores, stage)
            if not still_open.any():
                break
            finished.append((rows[~still_open], scores[~still_open]))
            rows = rows[still_open]
            pairs = zip(outputs, gather(rows, np.arange(done, passes)), strict=True)
            outputs = PassOutputs(*(np.concatenate([a[still_open], b], axis=1) for a, b in pairs))
            scores = self.summarise(outputs, sizes[rows])
        if not finished:
            return scores
        all_rows, parts = zip(*finished, (rows, scores), strict=True)
        return Scores.joined(list(parts))[np.argsort(np.concatenate(all_rows))]
