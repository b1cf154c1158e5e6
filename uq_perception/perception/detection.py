"""One object in one image."""

import math
from dataclasses import dataclass, field
from typing import Any

from uq_perception.flag.flag import FailedTest
from uq_perception.geometry.box import Box
from uq_perception.geometry.poses import to_quaternion
from uq_perception.geometry.tabletop import Placement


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
    failed_tests: tuple[FailedTest, ...] = ()  # behind `reasons`; the message has no such field

    @property
    def uncertain(self) -> bool:
        return bool(self.reasons)

    @property
    def explanation(self) -> str:
        """Why it is flagged, as in `novelty 0.31 > -0.25`; empty if it is not."""
        return ", ".join(map(str, self.failed_tests))

    def as_dict(self) -> dict[str, Any]:
        """For JSON, which has no NaN: those numbers are None."""
        content: dict[str, Any] = {
            "box": [round(value) for value in self.box],
            "label": self.label,
            **{name: _for_json(getattr(self, name)) for name in SCORE_FIELDS},
            "passes_used": self.passes_used,
            "uncertain": self.uncertain,
            "reasons": list(self.reasons),
            "failed_tests": [
                {"test": test, "value": _for_json(value), "threshold": _for_json(limit)}
                for _, test, value, limit in self.failed_tests
            ],
        }
        if self.placement:
            content["pose"] = {
                "position": list(map(_for_json, self.placement.position.tolist())),
                "orientation": list(map(_for_json, to_quaternion(self.placement.rotation))),
                "size": list(map(_for_json, self.placement.size)),
            }
        return content


def _for_json(value: float) -> float | None:
    return round(value, 5) if math.isfinite(value) else None


SCORE_FIELDS = (
    "confidence",
    "entropy",
    "scaled_entropy",
    "mutual_information",
    "variance",
    "novelty",
    "aleatoric",
)
