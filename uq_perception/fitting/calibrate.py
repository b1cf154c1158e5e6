"""Calibration: from a bundle and labelled images to the bundle with thresholds for them."""

import logging
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from uq_perception.arrays import Array
from uq_perception.engine.emulated_fp16_backend import EmulatedFp16
from uq_perception.engine.engine import Engine
from uq_perception.engine.selection import choose_backend, precisions_of
from uq_perception.errors import BackendUnavailableError, UQError, suggest
from uq_perception.fitting.conditions import fit_scale, with_usual_quality
from uq_perception.fitting.features import MAX_ROWS, memorise, packed
from uq_perception.fitting.image_record import VENUE, ImageRecord
from uq_perception.fitting.recalibrate import fit_recalibration
from uq_perception.fitting.selection import clean_parts
from uq_perception.fitting.thresholds import LabelledOutputs, fit_thresholds
from uq_perception.flag.novelty import FeatureBank
from uq_perception.flag.passes import PassSummary, early_stops
from uq_perception.flag.size import SizeEvidence
from uq_perception.io.datasets.dataset import DECOY, Dataset, Sample
from uq_perception.io.datasets.splits import Partition
from uq_perception.model.manifest import (
    TRAINED_FORMAT,
    Calibration,
    CalibrationGoal,
    Precision,
    Thresholds,
)
from uq_perception.model.store import IMAGE_RECORD, MEMORY, Bundle
from uq_perception.perception.finders import make_finder
from uq_perception.perception.observations import Observations, observe
from uq_perception.perception.scorer import PassRunner
from uq_perception.perception.settings import Settings

logger = logging.getLogger(__name__)

LABELLED_BOXES = "labelled boxes"  # in place of a finder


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

    New images join the memory, in place of any earlier venue's unless `add` is set.
    """
    check_request(bundle, dataset, goal, finder)
    record, memory = ImageRecord.of(bundle, dataset), bundle.arrays(MEMORY)
    if not add:
        record, memory = record.without_venue(), _without_venue(memory, bundle)
    parts = clean_parts(dataset, record)
    engines = engines_for(bundle, backend)
    venue = observe([s for s in parts.fit if not record.part_of(s)], bundle.manifest, None)
    decoy_crops = observe([*dataset.decoys, *decoys], bundle.manifest, None).crops
    # Half of the decoys are remembered, and the others test the threshold.
    for kind, crops in (("known", venue.crops[venue.known]), ("decoys", decoy_crops[::2])):
        if len(crops):
            _remember(memory, f"venue_{kind}", memorise(engines["fp32"], crops))
    bundle = bundle.changed(
        {MEMORY: packed(memory), IMAGE_RECORD: record.noting(VENUE, parts).packed()},
        format_version=max(bundle.manifest.format_version, TRAINED_FORMAT),
        conditions=fit_scale(bundle.manifest, dataset, parts.fit + parts.held_out),
    )
    if dataset.has_scenes and not venue.images:  # the training images, which format 1 did not note
        aspect = {"aspect": bundle.manifest.conditions.aspect}
        bundle = bundle.changed(training=aspect | bundle.manifest.training)
    finder = finder or _default_finder(bundle, dataset)

    # However strange the venue, what lies nearer to a decoy than to a known object is unknown.
    is_relative = "decoys" in memory and "certainty" not in bundle.manifest.outputs
    thresholds: list[Thresholds] = []
    summary = PassSummary(SizeEvidence(bundle.manifest.size, bundle.manifest.classes))
    passes = np.arange(bundle.manifest.passes)
    for precision, engine in engines.items():
        runner = PassRunner(engine, FeatureBank(memory))
        finder, *observed = _observed(parts, bundle, engine, finder)
        held_out, val = (LabelledOutputs(seen, runner.run(seen.crops, passes)) for seen in observed)
        if not thresholds:
            conditions = with_usual_quality(bundle.manifest.conditions, held_out.seen)
            summary = _recalibrated(summary, held_out, goal)
        decoy_novelty = runner.run(decoy_crops[1::2], passes).novelty.mean(axis=1)
        thresholds += [
            fit_thresholds(
                held_out,
                val,
                decoy_novelty,
                summary,
                goal,
                conditions,
                precision=precision,
                schedule=schedule,
                max_novelty=0.0 if is_relative else np.inf,
            ).model_copy(update={"emulated": isinstance(engine.backend, EmulatedFp16)})
            for schedule in dict.fromkeys(
                [early_stops(len(passes), bundle.manifest.passes_per_view), (len(passes),)]
            )
        ]
        engine.close()
    calibration = Calibration(
        data=dataset.name,
        finder=finder,
        goal=goal,
        held_out_objects=int(held_out.seen.known.sum()),
        decoys=len(decoy_crops),
        recalibration=summary.recalibration,
        thresholds=tuple(thresholds),
    )
    return bundle.changed(conditions=conditions).calibrated(calibration)


def check_request(
    bundle: Bundle, dataset: Dataset, goal: CalibrationGoal, finder: str | None
) -> None:
    classes = bundle.manifest.classes
    used = {a.label for split in dataset.splits.values() for s in split for a in s.annotations}
    for name in sorted(used - {DECOY, *classes}):
        raise UQError(
            f"the bundle has no class '{name}' ({suggest(name, classes)}); `teach` and `train` add "
            "classes, and decoys go in a folder named _unknown"
        )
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


def _without_venue(memory: dict[str, Array], bundle: Bundle) -> dict[str, Array]:
    kept = {name: rows for name, rows in memory.items() if not name.startswith("venue_")}
    if len(kept) < len(memory) and bundle.manifest.calibration:
        logger.warning(
            "what the bundle remembered of the earlier venue (%s) is dropped; --add keeps it",
            bundle.manifest.calibration.data,
        )
    return kept


def _remember(memory: dict[str, Array], name: str, features: Array) -> None:
    rows = np.concatenate([memory.get(name, features[:0]), features])
    memory[name] = rows[np.unique(np.linspace(0, len(rows) - 1, MAX_ROWS).round().astype(int))]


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
    held_out, val = (observe(part, bundle.manifest, find) for part in samples)
    if held_out.known.any() and (val.known.any() or not parts.val):
        return finder, held_out, val
    if finder in (LABELLED_BOXES, "whole-frame"):
        raise UQError("none of the images that were set aside for calibration can be used")
    logger.warning("the %s finder finds none of the labelled objects; using their boxes", finder)
    return _observed(parts, bundle, engine, LABELLED_BOXES)


def _recalibrated(
    summary: PassSummary, held_out: LabelledOutputs, goal: CalibrationGoal
) -> PassSummary:
    if not goal.recalibration:
        return summary
    seen = held_out.seen
    means = summary.summarise(held_out.outputs, seen.measures).probabilities[seen.known]
    fitted = fit_recalibration(goal.recalibration, means, seen.truth[seen.known])
    return PassSummary(summary.size, fitted)
