"""Calibration: from a bundle and labelled images to the bundle with thresholds for them."""

import logging
import math
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress

import numpy as np

from uq_perception.arrays import Array
from uq_perception.engine.emulated_fp16_backend import EmulatedFp16
from uq_perception.engine.engine import Engine
from uq_perception.engine.selection import choose_backend, precisions_of
from uq_perception.errors import BackendUnavailableError, UQError, suggest
from uq_perception.fitting.conditions import with_scale, with_usual_quality
from uq_perception.fitting.image_record import VENUE, ImageRecord
from uq_perception.fitting.recalibrate import fit_recalibration
from uq_perception.fitting.selection import clean_parts, untaught_parts
from uq_perception.fitting.thresholds import (
    LabelledOutputs,
    Proposal,
    certified,
    fit_thresholds,
    standing,
)
from uq_perception.fitting.venue import with_venue
from uq_perception.flag.passes import PassOutputs, PassSummary, early_stops
from uq_perception.flag.size import SizeEvidence
from uq_perception.io.datasets.dataset import REFUSED, Dataset, Sample
from uq_perception.io.datasets.splits import Partition
from uq_perception.model.heads import make_head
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


def calibrate(
    bundle: Bundle,
    dataset: Dataset,
    goal: CalibrationGoal,
    *,
    decoys: Sequence[Sample] = (),
    backend: str = "cpu",
    finder: str | None = None,
    add: bool = False,
) -> Bundle:
    """Thresholds for each precision of the CPU and of `backend`, with and without early stops.

    Held-out images fix every limit but the score's, and validation images then certify that one.
    """
    check_request(bundle, dataset, goal, finder)
    record, is_taught = ImageRecord.of(bundle, dataset), bundle.manifest.is_teachable
    record = record if add or is_taught else record.without_venue()
    parts = (untaught_parts if is_taught else clean_parts)(dataset, record)
    engines, finder = engines_for(bundle, backend), finder or _default_finder(bundle, dataset)
    plain, decoys = engines["fp32"], [*dataset.decoys, *decoys]
    decoy_crops = observe(decoys, bundle.manifest, None, plain.outline).crops
    decoy_count, conditions = (
        len(decoy_crops),
        Conditions(depth=dataset.has_depth, by_class=bundle.manifest.conditions.by_class),
    )
    if not is_taught:  # half of the decoys are remembered, and the others test the threshold
        new = [sample for sample in parts.fit if not record.part_of(sample)]
        bundle = with_venue(bundle, plain, new, decoy_crops[::2], add)
        bundle = with_scale(bundle, dataset, parts, plain, is_new=bool(new))
        decoy_crops, conditions = decoy_crops[1::2], bundle.manifest.conditions
    manifest, memory = bundle.manifest, bundle.arrays(MEMORY)
    summary = PassSummary(SizeEvidence(manifest.size, manifest.classes))
    passes, thresholds = np.arange(manifest.passes), list[Thresholds]()
    schedules = early_stops(manifest.passes, manifest.passes_per_view), (manifest.passes,)
    for precision, engine in engines.items():
        runner = PassRunner(engine, make_head(manifest, memory))
        finder, *observed = _observed(parts, bundle, engine, finder)
        held_out, val = (LabelledOutputs(seen, runner.run(seen.crops, passes)) for seen in observed)
        if not thresholds:
            _warn_of_missed(finder, val.seen)
        untaught = held_out.outputs[held_out.seen.truth == FOREIGN]
        strangers = [runner.run(decoy_crops, passes), *[untaught] * is_taught]
        decoy_novelty = PassOutputs.joined(strangers).novelty_by_shape
        refits = not is_taught or held_out.seen.known.sum() >= _ENOUGH_HELD_OUT
        if refits and not thresholds:
            conditions = with_usual_quality(conditions, held_out.seen)
            summary = _recalibrated(summary, held_out, goal)
        elif not thresholds:
            conditions, summary = _kept(manifest, goal, summary, dataset, decoy_count)
        for schedule in dict.fromkeys(schedules):
            if refits:
                proposal = fit_thresholds(
                    held_out,
                    decoy_novelty,
                    summary,
                    goal,
                    precision=precision,
                    schedule=schedule,
                    val_objects=len(val.seen),
                    max_novelty=_max_novelty(manifest, memory),
                    caution_step=CAUTION_STEP if is_taught else None,
                )
            else:
                proposal = _standing(manifest, precision, schedule)
            proven = certified(proposal, val, summary, goal, conditions, manifest.classes)
            is_emulated = isinstance(engine.backend, EmulatedFp16)
            thresholds.append(proven.model_copy(update={"emulated": is_emulated}))
        engine.close()
    calibration = Calibration(
        data=dataset.name,
        finder=finder,
        goal=goal,
        held_out_objects=int(held_out.seen.known.sum()),
        decoys=decoy_count,
        recalibration=summary.recalibration,
        thresholds=tuple(thresholds),
    )
    if is_taught and dataset.has_scenes:
        conditions = conditions.model_copy(update={"cameras": tuple(sorted({*val.seen.cameras}))})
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
    backends = [choose_backend(backend)]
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


def _max_novelty(manifest: Manifest, memory: Mapping[str, Array]) -> float:
    """However strange the venue, novelty over 0 is past a taught class's limit, or near a decoy."""
    return (
        0.0
        if manifest.is_teachable or (manifest.head == "network" and "decoys" in memory)
        else math.inf
    )


def _kept(
    manifest: Manifest, goal: CalibrationGoal, summary: PassSummary, dataset: Dataset, decoys: int
) -> tuple[Conditions, PassSummary]:
    """What a taught bundle already has, where there are too few held-out objects to do better."""
    assert manifest.calibration
    bound = goal.model_dump(include={"max_risk", "confidence", "caution"})
    if goal != manifest.calibration.goal.model_copy(update=bound):
        raise UQError(
            f"fewer than {_ENOUGH_HELD_OUT} untaught objects lie outside the val split, so only "
            "--max-risk, --confidence and --caution can be changed; add images"
        )
    if decoys:
        logger.warning("too few new images to fit a limit against the decoys; `teach` them")
    conditions = manifest.conditions.model_copy(update={"depth": dataset.has_depth, "cameras": ()})
    return conditions, PassSummary(summary.size, manifest.calibration.recalibration)


def _standing(manifest: Manifest, precision: Precision, schedule: tuple[int, ...]) -> Proposal:
    fitted = thresholds_for(manifest, Settings(adaptive=len(schedule) > 1), precision)
    return standing(fitted.model_copy(update={"precision": precision}))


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
