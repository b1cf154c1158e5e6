"""From the engine's passes to scores, running further passes only while a decision is open."""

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


class Evidence(NamedTuple):
    """Each is objects x passes, and `probabilities` x classes too."""

    probabilities: Array
    novelty: Array
    aleatoric: Array

    def part(self, rows: Array, passes: Array) -> "Evidence":
        return Evidence(*(values[rows][:, passes] for values in self))


Gather = Callable[[Array, Array], Evidence]
"""The evidence for these rows of the objects, from these passes."""


def doubling_schedule(passes: int) -> tuple[int, ...]:
    """2, 4, 8, 15."""
    stages = [MIN_PASSES << power for power in range(passes.bit_length())]
    return (*(stage for stage in stages if stage < passes), passes)


@dataclass(frozen=True)
class StopRule:
    """A decision is open while the remaining passes could carry a value across its limit.

    A margin is how far the mean of two passes may lie from the mean of all; it shrinks as a
    sample's error does. The score is compared by its root, whose error varies less with its size.
    """

    schedule: tuple[int, ...]
    score: ScoreName = "entropy"
    score_limit: float = 0.0
    score_margin: float = 0.0
    novelty_limit: float = 0.0
    novelty_margin: float = 0.0

    def is_open(self, scores: Scores, passes: int) -> Array:
        total = self.schedule[-1]
        shrink = math.sqrt((1 / passes - 1 / total) / (1 / MIN_PASSES - 1 / total))
        novelty = scores.novelty - self.novelty_limit
        score = np.sqrt(scores.named(self.score)) - math.sqrt(self.score_limit)
        novelty_margin, score_margin = self.novelty_margin * shrink, self.score_margin * shrink
        accepted = (novelty < -novelty_margin) & (score < -score_margin)
        refused = (novelty > novelty_margin) | (score > score_margin)
        return np.asarray(~(accepted | refused))


@dataclass(frozen=True)
class Scorer:
    size: SizeEvidence
    recalibration: Recalibration | None = None

    def summarise(self, evidence: Evidence, sizes: Array) -> Scores:
        by_pass = self.size.weigh(evidence.probabilities, sizes)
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
            novelty=evidence.novelty.mean(axis=1),
            aleatoric=evidence.aleatoric.mean(axis=1),
            wrong_size=self.size.is_wrong(mean.argmax(axis=1), sizes),
            passes=np.full(count, passes),
        )

    def staged(self, gather: Gather, sizes: Array, rule: StopRule) -> Scores:
        """Calibration and the robot both come through here, so thresholds fit what is deployed."""
        rows = np.arange(len(sizes))
        evidence = gather(rows, np.arange(rule.schedule[0]))
        scores = self.summarise(evidence, sizes)
        finished: list[tuple[Array, Scores]] = []
        for done, passes in zip(rule.schedule, rule.schedule[1:], strict=False):
            still_open = rule.is_open(scores, done)
            if not still_open.any():
                break
            finished.append((rows[~still_open], scores[~still_open]))
            rows = rows[still_open]
            pairs = zip(evidence, gather(rows, np.arange(done, passes)), strict=True)
            evidence = Evidence(*(np.concatenate([a[still_open], b], axis=1) for a, b in pairs))
            scores = self.summarise(evidence, sizes[rows])
        if not finished:
            return scores
        all_rows, parts = zip(*finished, (rows, scores), strict=True)
        return Scores.joined(list(parts))[np.argsort(np.concatenate(all_rows))]
