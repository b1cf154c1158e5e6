"""`calibrate` for a taught bundle: proves the risk bound on images that it was not taught."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from uq_perception.engine.emulated_fp16_backend import EmulatedFp16
from uq_perception.errors import UQError
from uq_perception.fitting.calibrate import check_request, engines_for
from uq_perception.fitting.image_record import VENUE, ImageRecord
from uq_perception.fitting.selection import unseen_validation
from uq_perception.fitting.teach import teach
from uq_perception.fitting.thresholds import certified, rising_limits
from uq_perception.io.datasets.dataset import Dataset, Sample
from uq_perception.io.datasets.splits import Partition, partition
from uq_perception.model.manifest import CalibrationGoal, Conditions, Thresholds
from uq_perception.model.store import IMAGE_RECORD, Bundle
from uq_perception.perception.finders import make_finder
from uq_perception.perception.observations import observe
from uq_perception.perception.scorer import ObjectScorer
from uq_perception.perception.settings import Settings

_STRICTEST = 0.5  # of the cross-validated threshold: where the search begins


def certify(
    bundle: Bundle,
    dataset: Dataset,
    goal: CalibrationGoal,
    *,
    decoys: Sequence[Sample] = (),
    backend: str = "cpu",
    finder: str | None = None,
) -> Bundle:
    """The images that are not for validation are taught first, as a venue's are remembered."""
    check_request(bundle, dataset, goal, finder)
    if goal != CalibrationGoal(max_risk=goal.max_risk, confidence=goal.confidence):
        raise UQError("a taught bundle is calibrated with --max-risk and --confidence alone")
    record = ImageRecord.of(bundle, dataset)
    if "val" in dataset.splits:
        parts = Partition(dataset.splits.get("train", []), [], dataset.splits["val"])
    else:
        parts = partition(dataset)
    parts = Partition(parts.fit + parts.held_out, [], unseen_validation(parts, record, dataset))
    new = [sample for sample in parts.fit if record.part_of(sample) != "fit"]
    lesson = replace(dataset, splits={"train": new}, decoys=[*dataset.decoys, *decoys])
    lessons = [lesson] if new or lesson.decoys else []
    bundle = teach(bundle, lessons, Settings.model_validate({"backend": backend})).bundle
    calibration = bundle.manifest.calibration
    assert calibration
    finder = finder or ("learned" if dataset.has_scenes else "whole-frame")
    fitted = {(one.precision, one.schedule): one for one in calibration.thresholds}
    for engine in engines_for(bundle, backend).values():
        ways = [Settings.model_validate({"finder": finder, "adaptive": on}) for on in (True, False)]
        scorers = [ObjectScorer(engine, settings) for settings in ways]
        seen = observe(parts.val, bundle.manifest, make_finder(ways[0], engine), engine.outline)
        passes = np.arange(bundle.manifest.passes)
        outputs = scorers[0].runner.run(seen.crops, passes, seen.measures.camera)
        for scorer in scorers:
            before: Thresholds = scorer.thresholds
            limits = rising_limits(_STRICTEST * before.expected_score, before.expected_score)
            scores = scorer.scores_from(outputs.part, seen.measures)
            limit, certificate = certified(scorer.flag, scores, seen, limits, goal)
            # Too few images prove nothing, and are no reason to refuse more than before.
            is_unproven = not certificate.certified and not certificate.wrong
            fitted[before.precision, before.schedule] = before.model_copy(
                update={
                    "score": before.expected_score if is_unproven else limit,
                    "certificate": certificate,
                    "emulated": isinstance(engine.backend, EmulatedFp16),
                }
            )
        engine.close()
    record = ImageRecord.of(bundle, dataset).noting(VENUE, replace(parts, fit=[]))
    bundle = bundle.changed(
        {IMAGE_RECORD: record.packed()}, conditions=Conditions(depth=dataset.has_depth)
    )
    news = {"data": dataset.name, "finder": finder, "goal": goal, "thresholds": (*fitted.values(),)}
    return bundle.calibrated(calibration.model_copy(update=news))
