"""Calibration: from a bundle and labelled images to the bundle with thresholds for them."""

import logging
from collections.abc import Sequence

import numpy as np

from uq_perception.arrays import Array
from uq_perception.bundle.manifest import Calibration, CalibrationGoal, Precision, Thresholds
from uq_perception.bundle.store import MEMORY, Bundle
from uq_perception.calibration.features import memorise, packed
from uq_perception.calibration.recalibrate import fit_recalibration
from uq_perception.calibration.thresholds import LabelledOutputs, fit_thresholds
from uq_perception.data.dataset import DECOY, Dataset, Sample
from uq_perception.data.splits import Partition, partition, warn_of_weaknesses
from uq_perception.engine.engine import Engine
from uq_perception.engine.selection import choose_backend, precisions_of
from uq_perception.errors import UQError, suggest
from uq_perception.perception.finders import LearnedFinder
from uq_perception.perception.observations import Observations, observe
from uq_perception.perception.scorer import PassRunner
from uq_perception.uncertainty.novelty import FeatureBank
from uq_perception.uncertainty.passes import PassSummary, early_stops
from uq_perception.uncertainty.size import SizeEvidence, SizeModel

logger = logging.getLogger(__name__)

_RESCALE_ABOVE = 0.05


def calibrate(
    bundle: Bundle,
    dataset: Dataset,
    goal: CalibrationGoal,
    *,
    decoys: Sequence[Sample] = (),
    backend: str = "cpu",
) -> Bundle:
    """Thresholds for each precision of the CPU and of `backend`, with and without early stops.

    Images other than the training ones join the memory, in place of any earlier venue's.
    """
    _check(bundle, dataset, goal)
    parts = partition(dataset)
    warn_of_weaknesses(dataset, parts)
    backends = [choose_backend(name) for name in dict.fromkeys(["cpu", backend])]
    engines = {p: Engine(bundle, b, p) for b in backends for p in precisions_of(b, bundle)}
    decoy_crops = observe([*dataset.decoys, *decoys], bundle.manifest, None).crops
    memory = {k: v for k, v in bundle.arrays(MEMORY).items() if not k.startswith("venue_")}
    if parts.digest != bundle.manifest.training.get("data_sha256"):
        venue = observe(parts.fit, bundle.manifest, None)
        memory["venue_known"] = memorise(engines["fp32"], venue.crops[venue.known])
        bundle = bundle.changed(
            size=_rescaled(bundle.manifest.size, bundle.manifest.classes, venue)
        )
    if len(decoy_crops):  # half are remembered, and the others test the threshold
        memory["venue_decoys"] = memorise(engines["fp32"], decoy_crops[::2])
    own_finder = dataset.has_scenes and bundle.manifest.finder is not None

    # However strange the venue, what lies nearer to a decoy than to a known object is unknown.
    is_relative = "decoys" in memory and "certainty" not in bundle.manifest.outputs
    max_novelty = 0.0 if is_relative else np.inf
    thresholds: list[Thresholds] = []
    scorer = PassSummary(SizeEvidence(bundle.manifest.size, bundle.manifest.classes))
    passes = np.arange(bundle.manifest.passes)
    for precision, engine in engines.items():
        runner = PassRunner(engine, FeatureBank(memory))
        held_out, val = (
            LabelledOutputs(seen, runner.run(seen.crops, passes))
            for seen in _observed(parts, engine, own_finder)
        )
        if goal.recalibration and not scorer.recalibration:
            known = held_out.seen.known
            means = scorer.summarise(held_out.outputs, held_out.seen.sizes).probabilities[known]
            fitted = fit_recalibration(goal.recalibration, means, held_out.seen.truth[known])
            scorer = PassSummary(scorer.size, fitted)
        novelty: Array = np.empty(0)
        if len(decoy_crops) > 1:
            novelty = runner.run(decoy_crops[1::2], passes).novelty.mean(axis=1)
        thresholds += [
            fit_thresholds(
                held_out,
                val,
                novelty,
                scorer,
                goal,
                precision=precision,
                schedule=s,
                max_novelty=max_novelty,
            )
            for s in dict.fromkeys([early_stops(len(passes)), (len(passes),)])
        ]
        engine.close()
    calibration = Calibration(
        data=dataset.name,
        finder=dataset.finder if own_finder or not dataset.has_scenes else "labelled boxes",
        goal=goal,
        held_out_objects=int(held_out.seen.known.sum()),
        decoys=len(decoy_crops),
        recalibration=scorer.recalibration,
        thresholds=tuple(thresholds),
    )
    return bundle.changed({MEMORY: packed(memory)}, calibration=calibration)


def summary(calibration: Calibration) -> str:
    """A line for each set of thresholds: certified, or what it would take."""
    goal = calibration.goal
    lines = [
        f"Asked: at most {goal.max_risk:.1%} of accepted objects wrong, "
        f"with {goal.confidence:.0%} confidence."
    ]
    for fitted in calibration.thresholds:
        proof = fitted.certificate
        if proof.certified:
            verdict = "certified"
        elif proof.more_images:
            verdict = f"UNCERTIFIED; about {proof.more_images} more validation images would do"
        else:
            verdict = "UNCERTIFIED; more images will not do: train on them, or raise --max-risk"
        lines.append(
            f"  {_name(fitted.precision, fitted.schedule)}: {goal.score} <= {fitted.score:.3g}, "
            f"novelty <= {fitted.novelty:.3g}; {proof.wrong} of {proof.accepted} accepted "
            f"are wrong; {verdict}"
        )
    return "\n".join(lines)


def _name(precision: Precision, schedule: tuple[int, ...]) -> str:
    return f"{precision}, passes {'/'.join(map(str, schedule))}"


def _check(bundle: Bundle, dataset: Dataset, goal: CalibrationGoal) -> None:
    classes = bundle.manifest.classes
    used = {a.label for split in dataset.splits.values() for s in split for a in s.annotations}
    for name in sorted(used - {DECOY, *classes}):
        raise UQError(
            f"the bundle has no class '{name}' ({suggest(name, classes)}); `train` adds classes, "
            "and decoys go in a folder named _unknown"
        )
    if goal.score != "entropy" and bundle.manifest.passes == 1:
        raise UQError(f"a method with one pass has no {goal.score}; use entropy")


def _observed(parts: Partition, engine: Engine, own_finder: bool) -> list[Observations]:
    finder = LearnedFinder(engine) if own_finder else None
    samples = parts.held_out, parts.val
    if not finder:  # an empty table has no box, and is no object
        samples = tuple([s for s in part if s.annotations] for part in samples)  # type: ignore[assignment]
    found = [observe(part, engine.bundle.manifest, finder) for part in samples]
    if finder and not all(seen.known.any() for seen in found):
        logger.warning("the finder finds none of the labelled objects; train it for longer")
        return _observed(parts, engine, own_finder=False)
    if not all(seen.known.any() for seen in found):
        raise UQError("none of the images that were set aside for calibration can be read")
    return found


def _rescaled(model: SizeModel, classes: Sequence[str], venue: Observations) -> SizeModel:
    """A camera at another height sees every class larger or smaller by one factor."""
    ratios = [
        most / np.sqrt(np.prod(model.ranges[classes[label]]))
        for label, (_, most) in zip(venue.truth, venue.sizes, strict=True)
        if label >= 0 and np.isfinite(most) and classes[label] in model.ranges
    ]
    factor = float(np.median(ratios)) if ratios else 1.0
    if abs(np.log(factor)) < _RESCALE_ABOVE:
        return model
    logger.info("objects look %.2f times as large as before; sizes now allow for that", factor)
    ranges = {name: (low * factor, high * factor) for name, (low, high) in model.ranges.items()}
    width = model.frame_width_mm and model.frame_width_mm / factor
    return model.model_copy(update={"ranges": ranges, "frame_width_mm": width})
