"""From the engine's passes to scores, running further passes only while a decision is open."""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from uq_perception.arrays import Array, Rows
from uq_perception.flag import scores as formulas
from uq_perception.flag.measures import Measures
from uq_perception.flag.recalibration import Recalibration
from uq_perception.flag.scores import ScoreName, Scores
from uq_perception.flag.size import SizeEvidence

MIN_PASSES = 2  # for an acceptance, in any method that has more than one
_EARLY_STAGES = (MIN_PASSES, 3, 5)  # after five, the default recipe has shown each of its views


@dataclass(frozen=True)
class PassOutputs(Rows):
    """Each is objects x passes x classes, since size has yet to have its say in the label."""

    probabilities: Array
    novelty: Array
    aleatoric: Array
    veto: Array  # over 0 where the bans forbid that class; NaN for a head that has none
    from_bans: Array  # its distance from them, as the logarithm of a usual one

    @classmethod
    def empty(cls, passes: int, classes: int) -> "PassOutputs":
        return cls(*np.empty((5, 0, passes, classes)))

    @classmethod
    def of(
        cls, probabilities: Array, novelty: Array, aleatoric: Array | None = None
    ) -> "PassOutputs":
        """For a head whose scores, objects x passes, are the same for every class."""
        lacking = np.full_like(novelty, np.nan)
        scores = novelty, lacking if aleatoric is None else aleatoric, lacking, lacking
        shape = probabilities.shape
        return cls(probabilities, *(np.broadcast_to(values[..., None], shape) for values in scores))

    @property
    def novelty_by_shape(self) -> Array:
        """Each object's, for the class that it would get without its size."""
        return _mean_for(self.probabilities.mean(axis=1).argmax(axis=1), self.novelty)

    def part(self, rows: Array, passes: Array) -> "PassOutputs":
        return PassOutputs(*(values[rows][:, passes] for values in vars(self).values()))

    def followed_by(self, later: "PassOutputs") -> "PassOutputs":
        pairs = zip(vars(self).values(), vars(later).values(), strict=True)
        return PassOutputs(*(np.concatenate(pair, axis=1) for pair in pairs))


Gather = Callable[[Array, Array], PassOutputs]
"""The outputs for these rows of the objects, from these passes."""


def early_stops(passes: int, per_view: int = 1) -> tuple[int, ...]:
    """The schedule that may stop early: 2, 3, 5, 15. Passes that share a view stay together."""
    stages = _EARLY_STAGES if per_view == 1 else (per_view, 2 * per_view)
    return (*(stage for stage in stages if stage < passes), passes)


@dataclass(frozen=True)
class StopRule:
    """A decision is open while the remaining passes would often carry a value across its limit.

    Each stage but the last has margins: how far its mean usually lies from the mean of all passes.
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
        novelty = np.fmax(novelty, scores.veto)
        accepted = (novelty < -novelty_margin) & (score < -score_margin)
        refused = (novelty > novelty_margin) | (score > score_margin)
        return np.asarray(~(accepted | refused))


@dataclass(frozen=True)
class PassSummary:
    size: SizeEvidence
    recalibration: Recalibration | None = None

    def summarise(self, outputs: PassOutputs, measures: Measures) -> Scores:
        by_pass = self.size.weigh(outputs.probabilities, measures)
        count, passes = by_pass.shape[:2]
        mean = by_pass.mean(axis=1)
        if self.recalibration:
            mean = self.recalibration.apply(mean)
        labels, lacking = mean.argmax(axis=1), np.full(count, np.nan)
        return Scores(
            probabilities=mean,
            entropy=formulas.entropy(mean),
            mutual_information=formulas.mutual_information(by_pass) if passes > 1 else lacking,
            variance=formulas.variance(by_pass) if passes > 1 else lacking,
            novelty=_mean_for(labels, outputs.novelty),
            aleatoric=_mean_for(labels, outputs.aleatoric),
            veto=_mean_for(labels, outputs.veto),
            from_bans=_mean_for(labels, outputs.from_bans),
            passes=np.full(count, passes),
            size_error=self.size.size_error(labels, measures),
            size_room=self.size.room(labels, measures),
            dimension_error=self.size.dimension_error(labels, measures),
            is_too_flat=self.size.is_too_flat(labels, measures),
            scale_offset=lacking,
            scale_error=measures.scale_error,
            cut_off=measures.cut_off,
            is_outside=measures.is_outside,
            glare=measures.glare,
            blur=measures.blur,
        )

    def staged(self, gather: Gather, measures: Measures, rule: StopRule) -> Scores:
        """Calibration and the robot both come through here, so thresholds fit what is deployed."""
        rows = np.arange(len(measures))
        outputs = gather(rows, np.arange(rule.schedule[0]))
        by_shape = outputs.probabilities.mean(axis=1)
        is_known = outputs.novelty_by_shape <= rule.novelty_limit
        offsets = np.where(is_known, self.size.scale_offsets(by_shape, measures), np.nan)
        measures = self.size.with_scale_checked(measures, offsets)
        scores = self.summarise(outputs, measures)
        finished: list[tuple[Array, Scores]] = []
        for stage, (done, passes) in enumerate(itertools.pairwise(rule.schedule)):
            still_open = rule.is_open(scores, stage)
            if not still_open.any():
                break
            finished.append((rows[~still_open], scores[~still_open]))
            rows = rows[still_open]
            outputs = outputs[still_open].followed_by(gather(rows, np.arange(done, passes)))
            scores = self.summarise(outputs, measures[rows])
        if finished:
            all_rows, parts = zip(*finished, (rows, scores), strict=True)
            scores = Scores.joined(parts)[np.argsort(np.concatenate(all_rows))]
        # A shape that comes in several sizes fits several scales, so later frames ignore it.
        shares_shape = self.size.shares_shape(by_shape.argmax(axis=1))
        return replace(scores, scale_offset=np.where(shares_shape, np.nan, offsets))


def _mean_for(labels: Array, values: Array) -> Array:
    """Over the passes, each object's value for its label."""
    return np.asarray(values[np.arange(len(labels)), :, labels].mean(axis=1))
