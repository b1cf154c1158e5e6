"""Records what calibration's frames were like, so that the robot can tell when its own are not."""

import logging
from collections.abc import Sequence

import numpy as np

from uq_perception.arrays import Array
from uq_perception.engine.engine import Engine
from uq_perception.fitting.thresholds import upper_quantile
from uq_perception.flag.size import ANY_CAMERA, fit_venue_factor
from uq_perception.io.datasets.dataset import REFUSED, Dataset, Sample, readable
from uq_perception.io.datasets.splits import Partition
from uq_perception.model.likeness.examples import Examples
from uq_perception.model.manifest import USUAL_BLUR, USUAL_GLARE, Conditions
from uq_perception.model.store import Bundle
from uq_perception.perception.finders import LearnedFinder
from uq_perception.perception.observations import Observations
from uq_perception.perception.settings import Settings

logger = logging.getLogger(__name__)

_USUAL_GLARE, _USUAL_BLUR = 0.99, 0.96  # of known objects; blur varies less, and misleads more
_OF_LESSONS, _ROOM = 0.9, 1.1  # a quantile of a class's examples, and a factor on it
_ONE_CAMERA = 0.9  # of the frames must share an aspect ratio


def labelled_sizes(
    samples: Sequence[Sample], engine: Engine
) -> tuple[list[str], Array, list[float]]:
    """Each whole object's label and size in frame widths, and each frame's aspect ratio.

    Sizes are those of the bundle's finder where it agrees, since the robot will measure by them.
    """
    finder = LearnedFinder(engine, Settings()) if engine.bundle.manifest.finder else None
    labels, sizes, aspects = [], [], []
    for sample, image in readable(samples):
        aspects.append(image.shape[1] / image.shape[0])
        boxes = [annotation.box(image) for annotation in sample.annotations]
        found = finder.refined(image, boxes) if finder and boxes else boxes
        for annotation, labelled, box in zip(sample.annotations, boxes, found, strict=True):
            if not labelled.touches_edge(image):
                labels.append(annotation.label)
                sizes.append(box.diagonal / image.shape[1])
    return labels, np.array(sizes), aspects


def common_aspect(aspects: Sequence[float]) -> float | None:
    median = float(np.median(aspects))
    is_common = np.isclose(aspects, median, rtol=0.05).mean() >= _ONE_CAMERA
    return round(median, 4) if is_common else None


def with_scale(
    bundle: Bundle, dataset: Dataset, parts: Partition, engine: Engine, is_new: bool
) -> Bundle:
    """Always against the sizes of training, so that no venue's correction outlives the venue."""
    manifest = bundle.manifest
    if not dataset.has_scenes:
        aspect, blur = manifest.training.get("aspect"), manifest.conditions.blur
        return bundle.changed(conditions=Conditions(aspect=aspect, blur=blur))
    labels, sizes, aspects = labelled_sizes(parts.fit + parts.held_out, engine)
    factor = fit_venue_factor(manifest.size.by_camera.get(ANY_CAMERA, {}), labels, sizes)
    if factor != 1:
        logger.info("objects look %.2f times as large as in training; sizes allow for that", factor)
    aspect = common_aspect(aspects)
    return bundle.changed(
        conditions=Conditions(aspect=aspect, venue_factor=factor, depth=dataset.has_depth),
        training=manifest.training if is_new else {"aspect": aspect} | manifest.training,
    )


def with_usual_quality(conditions: Conditions, held_out: Observations) -> Conditions:
    known = held_out.measures[held_out.known]
    blurs = known.blur[np.isfinite(known.blur)]
    usual = {"glare": round(max(upper_quantile(known.glare, _USUAL_GLARE), USUAL_GLARE), 4)}
    if len(blurs):
        usual["blur"] = round(upper_quantile(blurs, _USUAL_BLUR), 4)
    return conditions.model_copy(update=usual)


def quality_by_class(examples: Examples) -> dict[str, tuple[float, float]]:
    """Of the classes whose photos have more glare or blur than is usual, as a white part's do."""
    usual = {}
    for name in sorted(set(examples.label.tolist()) - {REFUSED}):
        own = examples[examples.label == name]
        glare, blur = (
            round(_ROOM * float(np.quantile(np.nan_to_num(values), _OF_LESSONS)), 3)
            for values in (own.glare, own.blur)
        )
        if glare > USUAL_GLARE or blur > USUAL_BLUR:
            usual[name] = glare, blur
    return usual
