"""From crops and measures to scores: one bundle, one engine, one set of thresholds."""

import logging
import math
from dataclasses import replace

from threadpoolctl import ThreadpoolController

from uq_perception.arrays import Array
from uq_perception.engine.engine import Engine, return_freed_memory
from uq_perception.errors import UQError
from uq_perception.flag.checks import SCORE_ALONE
from uq_perception.flag.flag import Flag
from uq_perception.flag.measures import Measures
from uq_perception.flag.passes import Gather, PassOutputs, PassSummary
from uq_perception.flag.scores import Scores
from uq_perception.flag.size import SizeEvidence
from uq_perception.model.heads import Head, make_head
from uq_perception.model.manifest import Manifest, Thresholds
from uq_perception.model.store import MEMORY
from uq_perception.perception.certificate import schedule_of, thresholds_for
from uq_perception.perception.settings import Settings

logger = logging.getLogger(__name__)

_OBJECTS_AT_ONCE = 128


class PassRunner:
    """Runs the engine, and keeps of its features only what they say."""

    def __init__(self, engine: Engine, head: Head | None = None) -> None:
        self._engine = engine
        self._head = head or make_head(engine.bundle.manifest, engine.bundle.arrays(MEMORY))
        self._thread_pools = ThreadpoolController()
        return_freed_memory()

    def run(self, crops: Array, passes: Array) -> PassOutputs:
        if not len(crops):
            return PassOutputs.empty(len(passes), len(self._engine.bundle.manifest.classes))
        parts = [crops[i : i + _OBJECTS_AT_ONCE] for i in range(0, len(crops), _OBJECTS_AT_ONCE)]
        return PassOutputs.joined(
            [self.interpret(self._engine.classify(part, passes), part) for part in parts]
        )

    def interpret(self, outputs: dict[str, Array], crops: Array) -> PassOutputs:
        # Idle BLAS threads spin for a while, which would halve the engine's speed on two cores.
        with self._thread_pools.limit(limits=1, user_api="blas"):
            return self._head.interpret(outputs, crops)


class ObjectScorer:
    def __init__(self, engine: Engine, settings: Settings) -> None:
        manifest = engine.bundle.manifest
        if manifest.calibration is None:
            raise UQError("the bundle has no thresholds; run `uq-perception calibrate`")
        fitted = thresholds_for(manifest, settings, engine.precision)
        self.runner, thresholds = PassRunner(engine), fitted.at(settings.caution)
        self.thresholds, self.flag = thresholds, _flag(manifest, thresholds, settings)
        self.cautious_flag = (
            _flag(manifest, fitted.at("high"), settings)
            if settings.rule == "risk-bound"
            else self.flag
        )
        may_stop = self.flag.score == manifest.calibration.goal.score and (
            schedule_of(manifest, settings) == thresholds.schedule
        )
        self._stop = thresholds.stop_rule(self.flag.score)
        if not may_stop:
            self._stop = replace(self._stop, schedule=(manifest.passes,))
        if settings.rule == "threshold":
            self._stop = replace(self._stop, score_limit=self.flag.score_limit)
        size = SizeEvidence(manifest.size, manifest.classes)
        self.summary = PassSummary(size, manifest.calibration.recalibration)

    def scores_from(self, gather: Gather, measures: Measures) -> Scores:
        return self.summary.staged(gather, measures, self._stop)

    def scores(self, crops: Array, measures: Measures) -> Scores:
        def gather(rows: Array, passes: Array) -> PassOutputs:
            return self.runner.run(crops[rows], passes)

        return self.scores_from(gather, measures)


def _flag(manifest: Manifest, thresholds: Thresholds, settings: Settings) -> Flag:
    assert manifest.calibration
    calibrated = manifest.calibration.goal.score
    score = calibrated if settings.score == "calibrated" else settings.score
    if score not in thresholds.score_ranges:
        raise UQError(f"a method with one pass has no {score}; use entropy")
    if settings.rule == "rank-histogram":
        return Flag.rank_histogram(score, *thresholds.score_ranges[score])
    if settings.rule == "none":
        logger.warning("the rule is `none`: everything is accepted, decoys too")
        return Flag(score, math.inf, checks=SCORE_ALONE)
    flag = thresholds.flag(score, manifest)
    if settings.rule == "threshold":
        return replace(flag, score_limit=settings.threshold)
    if score != calibrated:
        raise UQError(
            f"the risk bound was certified for {calibrated}; run `calibrate --score {score}`, "
            "or choose another rule"
        )
    return flag
