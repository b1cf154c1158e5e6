"""From crops and sizes to scores and flags: one bundle, one engine, one set of thresholds."""

import logging
import math
from collections.abc import Sequence

import numpy as np
from threadpoolctl import ThreadpoolController

from uq_perception.arrays import Array, Image
from uq_perception.bundle.manifest import Manifest, Precision, Thresholds
from uq_perception.bundle.store import MEMORY
from uq_perception.engine.engine import Engine
from uq_perception.errors import UQError
from uq_perception.perception.settings import Settings
from uq_perception.uncertainty.flag import Flag
from uq_perception.uncertainty.novelty import FeatureBank
from uq_perception.uncertainty.passes import PassOutputs, PassSummary, StopRule, early_stops
from uq_perception.uncertainty.scores import ScoreName, Scores
from uq_perception.uncertainty.size import SizeEvidence, SizeModel
from uq_perception.vision.box import Box
from uq_perception.vision.tabletop import Tabletop

logger = logging.getLogger(__name__)

_OBJECTS_AT_ONCE = 128


class PassRunner:
    """Runs the engine, and keeps of its features only how novel they are."""

    def __init__(self, engine: Engine, memory: FeatureBank | None = None) -> None:
        self._engine = engine
        self._memory = memory or FeatureBank(engine.bundle.arrays(MEMORY))
        self._thread_pools = ThreadpoolController()

    def run(self, crops: Array, passes: Array) -> PassOutputs:
        starts = range(0, len(crops), _OBJECTS_AT_ONCE)
        parts = [self._run(crops[start : start + _OBJECTS_AT_ONCE], passes) for start in starts]
        return PassOutputs(*map(np.concatenate, zip(*parts, strict=True)))

    def _run(self, crops: Array, passes: Array) -> PassOutputs:
        outputs = self._engine.classify(crops, passes)
        if "certainty" in outputs:  # the method has its own measure of distance
            novelty = 1 - outputs["certainty"]
        else:
            # Idle BLAS threads spin for a while, which would halve the engine's speed on two cores.
            with self._thread_pools.limit(limits=1, user_api="blas"):
                novelty = self._memory.novelty(outputs["features"])
        aleatoric = outputs.get("aleatoric", np.full_like(novelty, np.nan))
        return PassOutputs(outputs["probabilities"], novelty, aleatoric)


class ObjectScorer:
    def __init__(self, engine: Engine, settings: Settings) -> None:
        manifest = engine.bundle.manifest
        if manifest.calibration is None:
            raise UQError("the bundle has no thresholds; run `uq-perception calibrate`")
        # The study's rule is defined over all passes.
        adaptive = settings.adaptive and settings.rule != "rank-histogram"
        schedule = early_stops(manifest.passes) if adaptive else (manifest.passes,)
        self.thresholds = _thresholds_for(manifest, engine.precision, schedule)
        self.flag = _flag(settings, self.thresholds, manifest.calibration.goal.score)
        given = settings.rule == "threshold"
        may_stop = self.flag.score == manifest.calibration.goal.score and (
            schedule == self.thresholds.schedule
        )
        self._stop = StopRule(
            schedule if may_stop else (manifest.passes,),
            self.flag.score,
            self.flag.score_limit if given else self.thresholds.expected_score,
            self.thresholds.score_margins,
            self.thresholds.novelty,
            self.thresholds.novelty_margins,
        )
        self._runner = PassRunner(engine)
        size = SizeEvidence(manifest.size, manifest.classes)
        self._scorer = PassSummary(size, manifest.calibration.recalibration)
        if settings.rule == "risk-bound" and not self.thresholds.certificate.certified:
            logger.warning("the bundle is uncertified: its risk bound is not proven")

    def scores(self, crops: Array, sizes: Array) -> Scores:
        """For one object or more."""
        return self._scorer.staged(
            lambda rows, passes: self._runner.run(crops[rows], passes), sizes, self._stop
        )


def measure(
    boxes: Sequence[Box], image: Image, model: SizeModel, table: Tabletop | None = None
) -> Array:
    """The sizes that `SizeEvidence` takes: by the table's scale if known, else by the frame's."""
    sizes = np.empty((len(boxes), 2))
    for row, box in enumerate(boxes):
        size = box.diagonal / image.shape[1]
        if table and model.frame_width_mm:
            size = box.diagonal * table.metres_per_pixel(box) * 1000 / model.frame_width_mm
        if box == Box.of(image) or math.isnan(size):
            sizes[row] = 0, np.inf
        else:
            sizes[row] = size, np.inf if box.touches_edge(image) else size
    return sizes


def _thresholds_for(
    manifest: Manifest, precision: Precision, schedule: tuple[int, ...]
) -> Thresholds:
    assert manifest.calibration
    nearest = max(
        manifest.calibration.thresholds,
        key=lambda t: (t.schedule == schedule, t.precision == precision, t.precision == "fp32"),
    )
    if (nearest.precision, nearest.schedule) != (precision, schedule):
        logger.warning(
            "the bundle was never calibrated in %s with passes %s, so the thresholds for %s stand "
            "in, without their risk bound; run `uq-perception calibrate` on this machine",
            precision,
            list(schedule),
            nearest.precision,
        )
    return nearest


def _flag(settings: Settings, thresholds: Thresholds, calibrated: ScoreName) -> Flag:
    score = calibrated if settings.score == "calibrated" else settings.score
    if score not in thresholds.score_ranges:
        raise UQError(f"a method with one pass has no {score}; use entropy")
    if settings.rule == "rank-histogram":
        return Flag.rank_histogram(score, *thresholds.score_ranges[score])
    if settings.rule == "none":
        logger.warning("the rule is `none`: everything is accepted, decoys too")
        return Flag(score, math.inf, None)
    if settings.rule == "threshold":
        return Flag(score, settings.threshold, thresholds.novelty)
    if score != calibrated:
        raise UQError(
            f"the risk bound was certified for {calibrated}; run `calibrate --score {score}`, "
            "or choose another rule"
        )
    return Flag(score, thresholds.score, thresholds.novelty)
