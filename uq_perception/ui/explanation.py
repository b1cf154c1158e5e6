"""Why one object was accepted or flagged: every test, every pass, and the nearest examples."""

import math
from typing import Any

import numpy as np

from uq_perception.arrays import Array
from uq_perception.fitting.learning import examples_of
from uq_perception.fitting.lessons.learner import Learnt
from uq_perception.geometry.box import Box
from uq_perception.model.likeness.cues import FEATURE_UNIT
from uq_perception.perception.measuring import measure
from uq_perception.perception.pipeline import Perception
from uq_perception.ui.source import SeenFrame

_NEAREST = 4


def explain(perception: Perception, learnt: Learnt, shot: SeenFrame, box: Box) -> dict[str, Any]:
    """The frame's other objects are measured too, since blur is judged over all of them."""
    manifest, scorer = perception.bundle.manifest, perception.scorer
    boxes = shot.objects_from(box)
    measured = measure(
        shot.image,
        boxes,
        shot.reading,
        manifest,
        perception.look(shot.image, boxes),
        perception.settings.region,
    )
    crops, measures = measured.crops[:1], measured.measures[np.array([0])]
    features = perception.engine.classify(crops, np.arange(manifest.passes))
    outputs = scorer.runner.interpret(features, crops)
    scores = scorer.scores_from(outputs.part, measures)
    return {
        "label": manifest.classes[scores.predicted[0]],
        "reasons": scorer.flag.verdicts(scores)[0].reasons,
        "tests": [
            {
                "name": test.name,
                "value": _number(test.values[0]) if math.isfinite(test.limits[0]) else None,
                "limit": _number(test.limits[0]),
                "passed": not test.fails[0],
            }
            for test in scorer.flag.comparisons(scores)
            if np.broadcast_to(test.applies, 1)[0]
            if manifest.size.dimensions_mm or test.name != "dimension error"
        ],
        "votes": [
            {"label": manifest.classes[votes.argmax()], "probability": _number(votes.max())}
            for votes in scorer.summary.size.weigh(outputs.probabilities, measures)[0]
        ],
        "passes_used": int(scores.passes[0]),
        "nearest": _nearest(learnt, features["features"][0, 0] / FEATURE_UNIT)
        if manifest.is_teachable
        else [],
    }


def _nearest(learnt: Learnt, features: Array) -> list[dict[str, Any]]:
    """Of the base bundle's own examples, only each class's nearest is named."""
    examples = examples_of(learnt.bundle)
    distances = examples.distances_from(features[None])[0]
    nearest: dict[object, dict[str, Any]] = {}
    for row in np.argsort(distances):
        photo, label = learnt.photos.get(int(examples.key[row])), str(examples.label[row])
        entry = {"label": label, "distance": _number(distances[row]), "photo": photo and photo.id}
        nearest.setdefault(photo or label, entry)
        if len(nearest) == _NEAREST:
            break
    return list(nearest.values())


def _number(value: float) -> float | None:
    return round(float(value), 3) if math.isfinite(value) else None
