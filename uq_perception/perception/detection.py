"""One object in one image."""

import math
from dataclasses import dataclass, field
from typing import Any

from uq_perception.vision.box import Box
from uq_perception.vision.tabletop import Placement


@dataclass(frozen=True)
class Detection:
    """The fields of `uq_perception_msgs/ClassifiedObject`. A score that the method lacks is NaN."""

    box: Box
    label: str
    confidence: float
    entropy: float
    reasons: tuple[str, ...]
    probabilities: tuple[float, ...] = field(repr=False)
    scaled_entropy: float
    mutual_information: float
    variance: float
    novelty: float
    aleatoric: float
    passes_used: int
    id: int = 0
    placement: Placement | None = None

    @property
    def uncertain(self) -> bool:
        return bool(self.reasons)

    def as_dict(self) -> dict[str, Any]:
        """For JSON, which has no NaN: those scores are None."""
        scores = {name: getattr(self, name) for name in SCORE_FIELDS}
        return {
            "box": [round(value) for value in self.box],
            "label": self.label,
            **{name: round(v, 5) if math.isfinite(v) else None for name, v in scores.items()},
            "passes_used": self.passes_used,
            "uncertain": self.uncertain,
            "reasons": list(self.reasons),
        }


SCORE_FIELDS = (
    "confidence",
    "entropy",
    "scaled_entropy",
    "mutual_information",
    "variance",
    "novelty",
    "aleatoric",
)
