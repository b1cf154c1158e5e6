"""The flag's settings for a bundle that was just taught.

Novelty is measured against each class's own limit, so these are the same for all lessons.
"""

import math

from uq_perception.flag.passes import early_stops
from uq_perception.io.datasets.dataset import REFUSED
from uq_perception.model.likeness.fit import Fitted
from uq_perception.model.manifest import (
    UNPROVEN,
    Calibration,
    CalibrationGoal,
    Manifest,
    Thresholds,
)

_ENTROPY = 0.3  # nine parts in ten for one class
CAUTION_STEP = 0.05
_SCORE_MARGINS, _NOVELTY_MARGINS = (0.1, 0.05), (0.02, 0.01)


def as_taught(manifest: Manifest, fitted: Fitted) -> Calibration:
    thresholds = tuple(
        Thresholds(
            precision=precision,
            schedule=schedule,
            novelty=0.0,
            score=_ENTROPY,
            familiar_novelty=-CAUTION_STEP,
            caution_step=CAUTION_STEP,
            expected_score=_ENTROPY,
            score_margins=_SCORE_MARGINS[: len(schedule) - 1],
            novelty_margins=_NOVELTY_MARGINS[: len(schedule) - 1],
            score_ranges={
                "entropy": (0.0, math.log(2)),
                "mutual_information": (0.0, 0.2),
                "variance": (0.0, 0.07),
            },
            certificate=UNPROVEN,
        )
        for precision in manifest.tolerances
        for schedule in (early_stops(manifest.passes, manifest.passes_per_view), (manifest.passes,))
    )
    asked = manifest.calibration.goal if manifest.calibration else CalibrationGoal()
    return Calibration(
        data="cross-validation",
        finder="learned",
        goal=CalibrationGoal(max_risk=asked.max_risk),
        held_out_objects=int(fitted.is_tested.sum()),
        decoys=int((fitted.examples.label == REFUSED).sum()),
        thresholds=thresholds,
    )
