"""Calibration: from a bundle and labelled images to the bundle with thresholds for them."""

import logging
import math
import re
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial

import numpy as np

from uq_perception.arrays import Array
from uq_perception.engine.emulated_fp16_backend import EmulatedFp16
from uq_perception.engine.engine import Engine
from uq_perception.engine.selection import choose_backend, precisions_of
from uq_perception.errors import BackendUnavailableError, UQError, suggest
from uq_perception.fitting.conditions import with_scale, with_usual_quality
from uq_perception.fitting.image_record import VENUE, ImageRecord
from uq_perception.fitting.novelty_limit import certified_novelty
from uq_perception.fitting.recalibrate import fit_recalibration
from uq_perception.fitting.selection import clean_parts, untaught_parts
from uq_perception.fitting.thresholds import (
    LabelledOutputs,
    Proposal,
    certified,
    fit_thresholds,
)
from uq_perception.fitting.venue import with_venue
from uq_perception.flag.passes import PassOutputs, PassSummary, early_stops
from uq_perception.flag.size import SizeEvidence
from uq_perception.io.datasets.dataset import REFUSED, Dataset, Sample
from uq_perception.io.datasets.splits import Partition
from uq_perception.model.heads import Head, make_head
from uq_perception.model.likeness.thresholds import CAUTION_STEP
from uq_perception.model.manifest import (
    Calibration,
    CalibrationGoal,
    Conditions,
    Manifest,
    Precision,
    Thresholds,
)
from uq_perception.model.store import IMAGE_RECORD, MEMORY, Bundle
from uq_perception.perception.certificate import thresholds_for
from uq_perception.perception.finders import make_finder
from uq_perception.perception.observations import FOREIGN, Observations, observe
from uq_perception.perception.scorer import PassRunner
from uq_perception.perception.settings import Settings

logger = logging.getLogger(__name__)

LABELLED_BOXES = "labelled boxes"  # in place of a finder
_MOSTLY_FOUND = 0.7
_ENOUGH_HELD_OUT = 20  # objects, to fit a taught bundle's limits again


@dataclass(frozen=True)
class _Run:
    """What all passes make of the images, in one precision."""

    precision: Precision
    is_emulated: bool
    held_out: LabelledOutputs
    val: LabelledOutputs
    decoy_novelty: Array

    @classmethod
    def of(
        cls, engine: Engine, head: Head, held_out: Observations, val: Observations, decoys: Array
    ) -> "_Run":
        manifest = engine.bundle.manifest
        run = partial(PassRunner(engine, head).run, passes=np.arange(manifest.passes))
        fitting, testing = (LabelledOutputs(seen, run(seen.crops)) for seen in (held_out, val))
        untaught = fitting.outputs[(held_out.truth == FOREIGN) & manifest.is_teachable]
        novelty = PassOutputs.joined([run(decoys), untaught]).novelty_by_shape
        return cls(
            engine.precision, isinstance(engine.backend, EmulatedFp16), fitting, testing, novelty
        )


def calibrate(
    bundle: Bundle,
    dataset: Dataset,
    goal: CalibrationGoal,
    *,
    decoys: Sequence[Sample] = (),
    backend: str = "cpu",
    finder: str | None = None,
    add: bool = False,
    may_widen: bool = True,
) -> Bundle:
    """Thresholds for each precision of the CPU and of `backend`, with and without early stops.

    Held-out images fix every limit but the score's, and validation images then certify that one.
    A taught bundle has its limits already, so there all images certify the one on novelty.
    """
    check_request(bundle, dataset, goal, finder)
    record, is_taught = ImageRecord.of(bundle, dataset), bundle.manifest.is_teachable
    record = record if add or is_taught else record.without_venue()
    decoys = [*dataset.decoys, *decoys]
    holds_out = bool(decoys) or not _keeps_its_limits(bundle.manifest, goal)
    parts = (
        untaught_parts(dataset, record, holds_out) if is_taught else clean_parts(dataset, record)
    )
    engines, finder = engines_for(bundle, backend), finder or _default_finder(bundle, dataset)
    decoy_crops = testing = observe(decoys, bundle.manifest, None, engines["fp32"].outline).crops
    if not is_taught:  # half of the decoys are remembered, and the others test the threshold
        new, testing = [s for s in parts.fit if not record.part_of(s)], decoy_crops[1::2]
        bundle = with_venue(bundle, engines["fp32"], new, decoy_crops[::2], add)
        bundle = with_scale(bundle, dataset, parts, engines["fp32"], is_new=bool(new))
    manifest, runs = bundle.manifest, list[_Run]()
    head = make_head(manifest, bundle.arrays(MEMORY))
    for engine in engines.values():
        with closing(engine):
            finder, held_out, val = _observed(parts, bundle, engine, finder)
            runs.append(_Run.of(engine, head, held_out, val, testing))
    first = runs[0]
    _warn_of_missed(finder, first.val.seen)
    summary = PassSummary(SizeEvidence(manifest.size, manifest.classes))
    conditions = _conditions(manifest, dataset, first.val.seen)
    held_out_objects = int(first.held_out.seen.known.sum())
    refits = not is_taught or held_out_objects >= _ENOUGH_HELD_OUT
    if refits:
        conditions = with_usual_quality(conditions, first.held_out.seen)
        summary = _recalibrated(summary, first.held_out, goal)
    else:
        summary = _kept(manifest, goal, summary, len(decoy_crops))
    deployed = manifest.model_copy(update={"conditions": conditions})

    def tested(run: _Run, schedule: tuple[int, ...]) -> Thresholds:
        trial = run.val, summary, goal, deployed
        if refits:
            return certified(_fitted(bundle, summary, goal, run, schedule), *trial)
        return certified_novelty(_standing(manifest, run, schedule), *trial, may_widen)

    schedules = early_stops(manifest.passes, manifest.passes_per_view), (manifest.passes,)
    thresholds = tuple(
        tested(run, schedule).model_copy(update={"emulated": run.is_emulated})
        for run in runs
        for schedule in dict.fromkeys(schedules)
    )
    calibration = Calibration(
        data=dataset.name,
        finder=finder,
        goal=goal,
        held_out_objects=held_out_objects,
        decoys=len(decoy_crops),
        recalibration=summary.recalibration,
        thresholds=thresholds,
    )
    files = {IMAGE_RECORD: record.noting(VENUE, parts).packed()}
    return bundle.changed(files, conditions=conditions).calibrated(calibration)


def check_request(
    bundle: Bundle, dataset: Dataset, goal: CalibrationGoal, finder: str | None
) -> None:
    classes = bundle.manifest.classes
    used = {a.label for split in dataset.splits.values() for s in split for a in s.annotations}
    spellings = {re.sub(r"\W|_", "", name.lower()) for name in classes}
    for name in sorted(used - {REFUSED, *classes}):
        may_be_untaught = bundle.manifest.is_teachable and used & set(classes)
        if not may_be_untaught or re.sub(r"\W|_", "", name.lower()) in spellings:
            raise UQError(
                f"the bundle has no class '{name}' ({suggest(name, classes)}); `teach` and `train` "
                "add classes, and decoys go in a folder named _unknown"
            )
        logger.warning("the bundle has no class '%s', so those objects count as untaught", name)
    if goal.score != "entropy" and bundle.manifest.passes == 1:
        raise UQError(f"a method with one pass has no {goal.score}; use entropy")
    if finder == "depth" and not dataset.has_depth:
        raise UQError(f"{dataset.name} holds no depth; `capture` saves it with each frame")


def engines_for(bundle: Bundle, backend: str) -> dict[Precision, Engine]:
    """Beside a GPU, ONNX Runtime is left alone: importing it can abort on a Jetson."""
    backends = [choose_backend(backend, bundle=bundle)]  # the one that the robot will choose
    has_gpu = "fp16" in backends[0].precisions
    if has_gpu:
        with suppress(BackendUnavailableError):
            backends.insert(0, choose_backend("openvino"))
    else:
        try:
            backends.append(EmulatedFp16())
        except BackendUnavailableError as error:
            logger.info("no FP16 thresholds are fitted: %s", error)
    return {p: Engine(bundle, b, p) for b in backends for p in precisions_of(b, bundle)}


def _conditions(manifest: Manifest, dataset: Dataset, val: Observations) -> Conditions:
    """A trained bundle's are set already, with its scale."""
    if not manifest.is_teachable:
        return manifest.conditions
    cameras = tuple(sorted({*val.cameras})) if dataset.has_scenes else ()
    return manifest.conditions.model_copy(update={"depth": dataset.has_depth, "cameras": cameras})


def _fitted(
    bundle: Bundle,
    summary: PassSummary,
    goal: CalibrationGoal,
    run: _Run,
    schedule: tuple[int, ...],
) -> Proposal:
    """However strange the venue, novelty over 0 is past a taught class's limit, or near a decoy."""
    is_taught = bundle.manifest.is_teachable
    has_decoys = bundle.manifest.head == "network" and "decoys" in bundle.arrays(MEMORY)
    return fit_thresholds(
        run.held_out,
        run.decoy_novelty,
        summary,
        goal,
        precision=run.precision,
        schedule=schedule,
        val_objects=len(run.val.seen),
        max_novelty=0.0 if is_taught or has_decoys else math.inf,
        caution_step=CAUTION_STEP if is_taught else None,
    )


def _keeps_its_limits(manifest: Manifest, goal: CalibrationGoal) -> bool:
    bound = goal.model_dump(include={"max_risk", "confidence", "caution"})
    earlier = manifest.calibration
    return earlier is not None and goal == earlier.goal.model_copy(update=bound)


def _kept(
    manifest: Manifest, goal: CalibrationGoal, summary: PassSummary, decoys: int
) -> PassSummary:
    """What a taught bundle already has, where there are too few held-out objects to do better."""
    assert manifest.calibration
    if not _keeps_its_limits(manifest, goal):
        raise UQError(
            f"fewer than {_ENOUGH_HELD_OUT} untaught objects lie outside the val split, so only "
            "--max-risk, --confidence and --caution can be changed; add images"
        )
    if decoys:
        logger.warning("too few new images to fit a limit against the decoys; `teach` them")
    return PassSummary(summary.size, manifest.calibration.recalibration)


def _standing(manifest: Manifest, run: _Run, schedule: tuple[int, ...]) -> Thresholds:
    fitted = thresholds_for(manifest, Settings(adaptive=len(schedule) > 1), run.precision)
    return fitted.model_copy(update={"precision": run.precision})


def _default_finder(bundle: Bundle, dataset: Dataset) -> str:
    if not dataset.has_scenes:
        return "whole-frame"
    if bundle.manifest.finder:
        return "learned"
    return "depth" if dataset.has_depth else LABELLED_BOXES


def _observed(
    parts: Partition, bundle: Bundle, engine: Engine, finder: str
) -> tuple[str, Observations, Observations]:
    """The finder that could be used, and what it makes of the held-out and validation images."""
    samples, find = [parts.held_out, parts.val], None
    if finder == LABELLED_BOXES:  # an empty table has no box, and is no object
        samples = [[sample for sample in part if sample.annotations] for part in samples]
    else:
        find = make_finder(Settings.model_validate({"finder": finder, "backend": "cpu"}), engine)
    held_out, val = (observe(part, bundle.manifest, find, engine.outline) for part in samples)
    can_fit = held_out.known.any() or bundle.manifest.is_teachable
    if can_fit and (val.known.any() or not parts.val):
        return finder, held_out, val
    if finder in (LABELLED_BOXES, "whole-frame"):
        raise UQError("none of the images that were set aside for calibration can be used")
    logger.warning("the %s finder finds none of the labelled objects; using their boxes", finder)
    return _observed(parts, bundle, engine, LABELLED_BOXES)


def _warn_of_missed(finder: str, seen: Observations) -> None:
    if (found := int(seen.known.sum())) < _MOSTLY_FOUND * seen.labelled:
        logger.warning(
            "the %s finder finds only %d of %d labelled objects, and the robot will not see the "
            "rest; try `finder: depth`, or give your own detector's boxes with `finder: external`",
            finder,
            found,
            seen.labelled,
        )


def _recalibrated(
    summary: PassSummary, held_out: LabelledOutputs, goal: CalibrationGoal
) -> PassSummary:
    if not goal.recalibration:
        return summary
    seen = held_out.seen
    means = summary.summarise(held_out.outputs, seen.measures).probabilities[seen.known]
    fitted = fit_recalibration(goal.recalibration, means, seen.truth[seen.known])
    return PassSummary(summary.size, fitted)
