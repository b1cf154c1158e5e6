"""Records what calibration's frames were like, so that the robot can tell when its own are not."""

import logging
from collections.abc import Sequence

import numpy as np

from uq_perception.arrays import Array
from uq_perception.fitting.thresholds import upper_quantile
from uq_perception.flag.size import Ruler, fit_venue_factor
from uq_perception.geometry.tabletop import NO_TABLE
from uq_perception.io.datasets.dataset import Dataset, Sample, readable
from uq_perception.model.manifest import Conditions, Manifest
from uq_perception.perception.observations import Observations

logger = logging.getLogger(__name__)

_USUAL_GLARE, _USUAL_BLUR = 0.99, 0.96  # of known objects; blur varies less, and misleads more
_LEAST_GLARE = 0.1  # a highlight on metal is no glare
_ONE_CAMERA = 0.9  # of the frames must share an aspect ratio


def labelled_sizes(samples: Sequence[Sample]) -> tuple[list[str], Array, list[float]]:
    """Each whole object's label and size in frame widths, and each frame's aspect ratio."""
    labels, sizes, aspects = [], [], []
    for sample, image in readable(samples):
        aspects.append(image.shape[1] / image.shape[0])
        for annotation in sample.annotations:
            if not (box := annotation.box(image)).touches_edge(image):
                labels.append(annotation.label)
                sizes.append(Ruler().measure(box, image, NO_TABLE)[0])
    return labels, np.array(sizes), aspects


def common_aspect(aspects: Sequence[float]) -> float | None:
    median = float(np.median(aspects))
    is_common = np.isclose(aspects, median, rtol=0.05).mean() >= _ONE_CAMERA
    return round(median, 4) if is_common else None


def fit_scale(manifest: Manifest, dataset: Dataset, samples: Sequence[Sample]) -> Conditions:
    """Always against the sizes of training, so that no venue's correction outlives the venue."""
    if not dataset.has_scenes:
        return Conditions(aspect=manifest.training.get("aspect"), blur=manifest.conditions.blur)
    labels, sizes, aspects = labelled_sizes(samples)
    factor = fit_venue_factor(manifest.size.ranges, labels, sizes)
    if factor != 1:
        logger.info("objects look %.2f times as large as in training; sizes allow for that", factor)
    return Conditions(aspect=common_aspect(aspects), venue_factor=factor, depth=dataset.has_depth)


def with_usual_quality(conditions: Conditions, held_out: Observations) -> Conditions:
    known = held_out.measures[held_out.known]
    blurs = known.blur[np.isfinite(known.blur)]
    usual = {"glare": round(max(upper_quantile(known.glare, _USUAL_GLARE), _LEAST_GLARE), 4)}
    if len(blurs):
        usual["blur"] = round(upper_quantile(blurs, _USUAL_BLUR), 4)
    return conditions.model_copy(update=usual)
