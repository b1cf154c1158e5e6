"""What the lessons foretell of new scenes: each example is judged as if it had not been taught."""

from dataclasses import dataclass, replace

import numpy as np

from uq_perception.arrays import Array
from uq_perception.fitting.sizes import cameras_of
from uq_perception.flag.limits import CAUTION_STEPS, Caution
from uq_perception.flag.measures import Measures
from uq_perception.flag.passes import PassSummary
from uq_perception.flag.size import SizeEvidence
from uq_perception.model.likeness.examples import Examples
from uq_perception.model.likeness.judge import Judge
from uq_perception.model.manifest import Manifest


@dataclass(frozen=True)
class Outcomes:
    """Each example's class by the deployed checks, and whether they would accept it."""

    named: Array
    novelty: Array
    accepted: dict[Caution, Array]

    @classmethod
    def of(cls, manifest: Manifest, examples: Examples, sights: Array) -> "Outcomes":
        assert manifest.likeness and manifest.calibration
        classes, thresholds = manifest.classes, manifest.calibration.thresholds[0]
        judged = Judge(manifest.likeness, classes, manifest.size.same_shape)(sights[:, None])
        summary = PassSummary(SizeEvidence(manifest.size, classes))
        scores = summary.summarise(judged, _measures(manifest, examples))
        flags = {level: thresholds.at(level).flag("entropy", manifest) for level in CAUTION_STEPS}
        accepted = {level: flag.accepts(scores) for level, flag in flags.items()}
        return cls(scores.predicted, scores.novelty, accepted)


def as_untaught(sights: Array, groups: Array) -> Array:
    """Each example's distances without any of its class."""
    distances = sights.copy()
    distances[np.arange(len(groups)), groups] = np.nan
    return distances


def _measures(manifest: Manifest, examples: Examples) -> Measures:
    rows = {name: row for row, name in enumerate(manifest.size.by_camera)}
    camera = np.array([rows.get(name, -1) for name in cameras_of(examples).tolist()], int)
    is_assumed = np.isnan(examples.millimetres) & (camera >= 0)
    return replace(
        Measures.unknown(len(examples)),
        diagonal=np.where(is_assumed, examples.frame_widths, examples.millimetres),
        frame_widths=examples.frame_widths,
        assumed_scale=is_assumed,
        camera=camera,
        glare=np.nan_to_num(examples.glare),
        blur=examples.blur,
    )
