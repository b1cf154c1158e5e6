"""One object in one image."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import cv2
import numpy as np

from uq_perception.arrays import Array
from uq_perception.flag.flag import FailedTest
from uq_perception.flag.reasons import INVALID
from uq_perception.geometry.box import Box
from uq_perception.geometry.footprints import Footprint, Overview
from uq_perception.geometry.poses import to_quaternion
from uq_perception.geometry.tabletop import Placement, Tabletop
from uq_perception.io.datasets.dataset import REFUSED
from uq_perception.model.croppers.outline import Outlined

Outline = tuple[tuple[float, float], ...]

_OUTLINE_TOLERANCE = 0.7  # pixels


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
    failed_tests: tuple[FailedTest, ...] = ()  # behind `reasons`
    outline: Outline = field(default=(), repr=False)  # x and y, in the image's pixels
    footprint: Footprint | None = field(default=None, repr=False, compare=False)
    table: Tabletop | None = field(default=None, repr=False, compare=False)  # that it lies on
    arrival: int = field(default=0, compare=False)  # in a stream: tells apart the users of one id
    scored_at: int = field(default=0, compare=False)  # in a stream: that image's stamp, in ns

    @classmethod
    def unscored(
        cls,
        box: Box,
        rim: Array | None,
        placement: Placement | None,
        footprint: Footprint | None,
        refusal: FailedTest | None,
        classes: int,
    ) -> "Detection":
        """Before the network has seen it."""
        return cls(
            box=Box(*box) if isinstance(box, Outlined) else box,
            label=REFUSED,
            reasons=(refusal.reason if refusal else INVALID,),
            failed_tests=(refusal,) if refusal else (),
            probabilities=(0.0,) * classes,
            passes_used=0,
            placement=placement,
            footprint=footprint,
            outline=simplified_outline(box, rim),
            **dict.fromkeys(SCORE_FIELDS, math.nan) | {"confidence": 0.0},  # type: ignore[arg-type]
        )

    @property
    def uncertain(self) -> bool:
        return bool(self.reasons)

    @property
    def is_mere_box(self) -> bool:
        """Whether the box stands in for an outline that nothing gave."""
        return self.outline == simplified_outline(self.box, None)

    @property
    def explanation(self) -> str:
        """Why it is flagged, as in `novelty 0.31 > -0.25`; empty if it is not."""
        return ", ".join(map(str, self.failed_tests))

    def moved(self, pose: Array | None) -> "Detection":
        """In another frame, given this frame's 4 x 4 pose in it. Without one, it has no place."""
        if pose is None:
            return replace(self, placement=None, footprint=None, table=None)
        placement = self.placement and self.placement.moved(pose)
        return replace(
            self,
            placement=placement,
            footprint=self.footprint and self.footprint.moved(pose),
            table=None,
        )

    def as_dict(self) -> dict[str, Any]:
        """For JSON, which has no NaN: those numbers are None."""
        content: dict[str, Any] = {
            "box": [round(value) for value in self.box],
            "outline": [[round(x, 1), round(y, 1)] for x, y in self.outline],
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


def simplified_outline(
    box: Box, rim: Array | None, tolerance: float = _OUTLINE_TOLERANCE
) -> Outline:
    """The box stands in where the model gives no outline."""
    points = box.corners
    if rim is not None:
        points = cv2.approxPolyDP(rim.astype(np.float32), tolerance, closed=True)[:, 0]
    return tuple((x, y) for x, y in points.tolist())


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


def overview_of(table: Tabletop | None, found: Sequence[Detection]) -> Overview | None:
    """A mere box claims nothing, since it may hold a second object. Nor does a tray."""
    rims = [np.array(one.outline) for one in found if one.footprint and not one.is_mere_box]
    return table.overview(rims) if table else None
