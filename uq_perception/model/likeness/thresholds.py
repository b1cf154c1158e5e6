"""The flag's settings for a bundle that was just taught.

Novelty is measured against each class's own limit, so these are the same for all lessons.
"""

import math

from uq_perception.flag.passes import early_stops
from uq_perception.model.manifest import (
    UNPROVEN,
    Calibration,
    CalibrationGoal,
    Manifest,
    Precision,
    Thresholds,
)

_ENTROPY = 0.45  # five parts in six for one class
CAUTION_STEP = 0.05
_SCORE_MARGINS, _NOVELTY_MARGINS = (0.1, 0.05), (0.02, 0.01)
_TAUGHT = "cross-validation"


def as_taught(manifest: Manifest, tested: int, bans: int) -> Calibration:
    """A limit that `calibrate` has tightened stays. What it proved, or widened, ends."""
    earlier = manifest.calibration
    schedules = early_stops(manifest.passes, manifest.passes_per_view), (manifest.passes,)
    return Calibration(
        data=_TAUGHT,
        finder="learned",
        goal=CalibrationGoal(max_risk=(earlier.goal if earlier else CalibrationGoal()).max_risk),
        held_out_objects=tested,
        decoys=bans,
        thresholds=tuple(
            _thresholds(precision, schedule, earlier)
            for precision in sorted(manifest.tolerances)
            for schedule in schedules
        ),
    )


def _thresholds(
    precision: Precision, schedule: tuple[int, ...], earlier: Calibration | None
) -> Thresholds:
    fitted = [one for one in earlier.thresholds if one.schedule == schedule] if earlier else []
    fitted = [one for one in fitted if one.precision == precision] or fitted
    is_of_entropy = earlier and earlier.goal.score == "entropy" and not earlier.recalibration
    entropy = min([_ENTROPY, *(one.score for one in fitted if is_of_entropy)])
    return Thresholds(
        precision=precision,
        schedule=schedule,
        novelty=min([0.0, *(one.novelty for one in fitted)]),
        score=entropy,
        familiar_novelty=-CAUTION_STEP,
        caution_step=CAUTION_STEP,
        expected_score=entropy,
        score_margins=_SCORE_MARGINS[: len(schedule) - 1],
        novelty_margins=_NOVELTY_MARGINS[: len(schedule) - 1],
        score_ranges={
            "entropy": (0.0, math.log(2)),
            "mutual_information": (0.0, 0.2),
            "variance": (0.0, 0.07),
        },
        certificate=UNPROVEN,
    )
