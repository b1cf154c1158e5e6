"""The schema of manifest.yaml. docs/bundle.md describes each field."""

import hashlib
import json
from typing import Any, Literal

from pydantic import Field, model_validator

from uq_perception.flag.recalibration import Recalibration, RecalibrationName
from uq_perception.flag.scores import ScoreName
from uq_perception.flag.size import Ruler, SizeModel, TaughtRuler
from uq_perception.io.text import Schema
from uq_perception.model.croppers.window import CropSpec

FORMAT_VERSION = 3  # the newest that is read
TRAINED_FORMAT = 2  # holds all that `train` makes, and older releases read it

Precision = Literal["fp32", "fp16", "int8"]


class FinderSpec(Schema):
    width: int = Field(gt=0)
    height: int = Field(gt=0)
    min_score: float = Field(default=0.3, gt=0, lt=1)
    maps: Literal["centres", "votes"] = "centres"


class OutlinerSpec(Schema):
    size: int = Field(gt=0)


class CalibrationGoal(Schema):
    """What the user asks of calibration."""

    max_risk: float = Field(default=0.05, gt=0, lt=1)  # the share of accepted objects that is wrong
    confidence: float = Field(default=0.9, gt=0, lt=1)
    known_kept: float = Field(default=0.99, gt=0, lt=1)  # by the novelty threshold
    score: ScoreName = "entropy"
    recalibration: RecalibrationName | None = None


class Certificate(Schema):
    """What the validation images showed at the threshold."""

    certified: bool
    images: int
    accepted: int
    wrong: int
    more_images: int | None = None  # that would likely certify; None where more would not help


class Thresholds(Schema):
    """The flag's settings for one precision and one pass schedule."""

    precision: Precision
    schedule: tuple[int, ...] = Field(min_length=1)  # passes run so far, after each stage
    novelty: float  # above it an object is unknown
    score: float  # above it an object is ambiguous
    familiar_novelty: float  # three quarters of known objects lie below it
    expected_score: float  # where `score` was expected to fall, before validation
    # For each stage but the last: a decision within these of its limits takes further passes.
    score_margins: tuple[float, ...]
    novelty_margins: tuple[float, ...]
    score_ranges: dict[ScoreName, tuple[float, float]]
    certificate: Certificate
    emulated: bool = False  # FP16 as a CPU rounds it, and not as a GPU computes it

    @model_validator(mode="after")
    def _check_stages(self) -> "Thresholds":
        if not len(self.score_margins) == len(self.novelty_margins) == len(self.schedule) - 1:
            raise ValueError("each stage of `schedule` but the last needs its two margins")
        return self


class Conditions(Schema):
    """What calibration's frames were like. None where that is not known, or not one thing."""

    aspect: float | None = Field(default=None, gt=0)  # width over height
    venue_factor: float = Field(default=1.0, gt=0)  # objects' size there, over that in training
    depth: bool = False
    glare: float | None = None  # nearly all known objects had less
    blur: float | None = None


class Calibration(Schema):
    data: str
    finder: str
    goal: CalibrationGoal
    held_out_objects: int
    decoys: int
    recalibration: Recalibration | None = None
    thresholds: tuple[Thresholds, ...] = Field(min_length=1)
    residual_limits: dict[str, dict[str, float]] = {}  # noqa: RUF012  (by camera and class)
    checksum: str = ""  # of all that decides a flag, as calibration left it


class Manifest(Schema):
    format_version: int = TRAINED_FORMAT
    method: str
    classes: tuple[str, ...] = Field(min_length=1)
    passes: int = Field(ge=1)
    passes_per_view: int = Field(default=1, ge=1)  # neighbours that the graph runs only together
    outputs: tuple[str, ...]
    crop: CropSpec
    colour: bool = True  # whether it was trained on colour images
    finder: FinderSpec | None = None
    outliner: OutlinerSpec | None = None
    size: SizeModel = SizeModel()
    conditions: Conditions = Conditions()
    calibration: Calibration | None = None  # None only between export and calibration
    tolerances: dict[Precision, float]
    training: dict[str, Any]
    files: dict[str, str] = Field(default_factory=dict)  # SHA-256 by name

    @model_validator(mode="after")
    def _check_names(self) -> "Manifest":
        if (self.crop.window == "outline") != bool(self.outliner):
            raise ValueError("a crop by `outline` and an `outliner` go together")
        if unknown_names := sorted(self.size.names - set(self.classes)):
            raise ValueError(f"`size` names {unknown_names[0]}, which is not in `classes`")
        return self

    @property
    def is_teachable(self) -> bool:
        """Its graph gives only features, and the examples in its memory name them."""
        return "probabilities" not in self.outputs

    @property
    def ruler(self) -> Ruler:
        conditions = self.conditions
        if self.is_teachable:
            return TaughtRuler(cameras=tuple(self.size.by_camera))
        return Ruler(self.size.frame_width_mm, conditions.aspect, conditions.venue_factor)

    @property
    def checksum(self) -> str:
        stored = self.as_stored()
        del stored["files"], stored["training"]
        for key in ("checksum", "data"):
            (stored["calibration"] or {}).pop(key, None)
        return hashlib.sha256(json.dumps(stored, sort_keys=True).encode()).hexdigest()[:16]

    @property
    def is_edited(self) -> bool:
        """Version 1 had no checksum."""
        is_sealed = self.calibration and (self.calibration.checksum or self.format_version > 1)
        return bool(is_sealed and self.calibration and self.calibration.checksum != self.checksum)

    def as_stored(self) -> dict[str, Any]:
        """With only the keys that its format has, so that saving a bundle does not change it."""
        left_out: Any = {}
        if self.format_version < 3:
            left_out = {"passes_per_view": True, "outliner": True, "finder": {"maps"}}
            left_out |= {
                "size": {"by_camera", "ranges_mm"},
                "calibration": {"residual_limits": True},
            }
        if self.format_version < 2:
            added = {"checksum": True, "thresholds": {"__all__": {"emulated"}}}
            left_out |= {"conditions": True, "calibration": left_out["calibration"] | added}
        return self.model_dump(mode="json", exclude=left_out)
