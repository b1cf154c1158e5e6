"""The schema of manifest.yaml. docs/bundle.md describes each field."""

import hashlib
import json
import math
from collections.abc import Collection
from typing import Any, Literal

import numpy as np
import pydantic_core
from pydantic import Field, PositiveFloat, model_validator

from uq_perception.flag.flag import Flag
from uq_perception.flag.limits import CAUTION_STEPS, Caution
from uq_perception.flag.passes import StopRule
from uq_perception.flag.recalibration import Recalibration, RecalibrationName
from uq_perception.flag.scores import ScoreName
from uq_perception.flag.size import SizeModel
from uq_perception.io.datasets.dataset import REFUSED, label_for
from uq_perception.io.text import Schema
from uq_perception.model.croppers.window import CropSpec
from uq_perception.model.finders import MapsName
from uq_perception.model.likeness.judge import Likeness

FORMAT_VERSION = 5
USUAL_GLARE, USUAL_BLUR = 0.1, 1.0  # until calibration has seen how much there is

LEAST_REGION = 0.78  # the `min_score` of a finder that outlines

HeadName = Literal["examples", "kernel", "network"]
Precision = Literal["fp32", "fp16", "int8"]


_NEAR_MISS_STEPS = 2  # of caution: a shadow on a part moves its novelty about so far


class FinderSpec(Schema):
    width: int = Field(gt=0)
    height: int = Field(gt=0)
    min_score: float = Field(default=0.3, gt=0, lt=1)
    maps: MapsName = "centres"
    is_tuned: bool = False  # on its owner's lessons


class OutlinerSpec(Schema):
    size: int = Field(gt=0)


class CalibrationGoal(Schema):
    """What the user asks of calibration."""

    max_risk: float = Field(default=0.05, gt=0, lt=1)  # the share of accepted objects that is wrong
    confidence: float = Field(default=0.9, gt=0, lt=1)
    known_kept: float = Field(default=0.99, gt=0, lt=1)  # by the novelty threshold
    score: ScoreName = "entropy"
    recalibration: RecalibrationName | None = None
    caution: Caution = "normal"


class Certificate(Schema):
    """What the validation images showed at the threshold."""

    certified: bool
    images: int
    accepted: int
    wrong: int
    more_images: int | None = None  # that would likely certify; None where more would not help
    untaught: int = 0  # objects of no class that got a box
    untaught_accepted: int = 0


UNPROVEN = Certificate(certified=False, images=0, accepted=0, wrong=0)


class Thresholds(Schema):
    """The flag's settings for one precision and one pass schedule."""

    precision: Precision
    schedule: tuple[int, ...] = Field(min_length=1)  # passes run so far, after each stage
    novelty: float  # above it an object is unknown
    score: float  # above it an object is ambiguous
    familiar_novelty: float  # three quarters of known objects lie below it
    caution_step: float | None = None  # in novelty; None for half the way to `familiar_novelty`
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

    def at(self, caution: Caution) -> "Thresholds":
        """Nothing shows that a trained class still refuses foreign things beyond one step."""
        steps = CAUTION_STEPS[caution] if self.caution_step else min(CAUTION_STEPS[caution], 1)
        step = self.caution_step or max(self.novelty - self.familiar_novelty, 0) / 2
        # What `calibrate` has widened already does not add to the widest of the levels.
        widest = (
            max(self.novelty, CAUTION_STEPS["lowest"] * step) if self.caution_step else math.inf
        )
        return self.model_copy(update={"novelty": min(self.novelty + step * steps, widest)})

    def stop_rule(self, score: ScoreName) -> StopRule:
        return StopRule(
            self.schedule,
            score,
            self.expected_score,
            self.score_margins,
            self.novelty,
            self.novelty_margins,
        )

    def flag(self, score: ScoreName, manifest: "Manifest") -> Flag:
        conditions, classes = manifest.conditions, manifest.classes
        own = [conditions.by_class.get(name, (0, 0)) for name in classes]
        glare, blur = np.maximum(
            own, [conditions.glare or USUAL_GLARE, conditions.blur or USUAL_BLUR]
        ).T
        limits = self.score, self.novelty, self.familiar_novelty
        is_refusal = np.array([name != label_for(name) == REFUSED for name in classes])
        near_miss = _NEAR_MISS_STEPS * (self.caution_step or 0.0)
        like_bans = manifest.likeness.refused_with_bans if manifest.likeness else []
        return Flag(score, *limits, glare, blur, near_miss, is_refusal, np.isin(classes, like_bans))


class Conditions(Schema):
    """What calibration's frames were like. None where that is not known, or not one thing."""

    aspect: float | None = Field(default=None, gt=0)  # width over height
    venue_factor: float = Field(default=1.0, gt=0)  # objects' size there, over that in training
    depth: bool = False
    glare: float | None = None  # nearly all known objects had less
    blur: float | None = None
    by_class: dict[str, tuple[float, float]] = {}  # noqa: RUF012  (the same two, in its lessons)
    table_colour: tuple[float, float, float] | None = None  # in Lab, if its lessons show one table
    cameras: tuple[str, ...] = ()  # by resolution; empty where the images were no camera's frames


class Stated(Schema):
    """What is known of some classes beside their lessons. It ends when the class is dropped."""

    same_shape: tuple[tuple[str, ...], ...] = ()
    heights_mm: dict[str, PositiveFloat] = {}  # noqa: RUF012

    def of(self, classes: Collection[str]) -> "Stated":
        groups = (tuple(name for name in group if name in classes) for group in self.same_shape)
        return Stated(
            same_shape=tuple(group for group in groups if len(group) > 1),
            heights_mm={name: mm for name, mm in self.heights_mm.items() if name in classes},
        )


class Calibration(Schema):
    data: str
    finder: str
    goal: CalibrationGoal
    held_out_objects: int
    decoys: int
    recalibration: Recalibration | None = None
    thresholds: tuple[Thresholds, ...] = Field(min_length=1)
    checksum: str = ""  # of all that decides a flag, as calibration left it


class Manifest(Schema):
    format_version: int = FORMAT_VERSION
    method: str
    head: HeadName
    classes: tuple[str, ...] = Field(min_length=1)
    passes: int = Field(ge=1)
    passes_per_view: int = Field(default=1, ge=1)  # neighbours that the graph runs only together
    outputs: tuple[str, ...]
    crop: CropSpec
    colour: bool = True  # whether it was trained on colour images
    finder: FinderSpec | None = None
    outliner: OutlinerSpec | None = None
    likeness: Likeness | None = None
    size: SizeModel = SizeModel()
    stated: Stated = Stated()
    conditions: Conditions = Conditions()
    calibration: Calibration | None = None  # None only between export and calibration
    tolerances: dict[Precision, float]
    training: dict[str, Any]
    earlier_id: str | None = None  # its `model_id` before it was migrated, until it is changed
    network_of: str | None = None  # the shipped bundle that has the files which this folder lacks
    files: dict[str, str] = Field(default_factory=dict)  # SHA-256 by name

    @model_validator(mode="after")
    def _check_names(self) -> "Manifest":
        if (self.crop.window == "outline") != bool(self.outliner):
            raise ValueError("a crop by `outline` and an `outliner` go together")
        if self.is_teachable == ("probabilities" in self.outputs):
            raise ValueError(f"the head `{self.head}` does not go with these `outputs`")
        if unknown_names := sorted(self.size.names - set(self.classes)):
            raise ValueError(f"`size` names {unknown_names[0]}, which is not in `classes`")
        if self.likeness and self.likeness.boundaries.keys() != set(self.classes):
            raise ValueError("`likeness` and `classes` name other classes; restore the manifest")
        return self

    @property
    def is_teachable(self) -> bool:
        """Its graph gives only features, and the examples in its memory name them."""
        return self.head == "examples"

    @property
    def checksum(self) -> str:
        return checksum_of(self.described())

    @property
    def is_edited(self) -> bool:
        return bool(self.calibration and self.calibration.checksum != self.checksum)

    def described(self) -> dict[str, Any]:
        """All but where its files lie, and what it was once called."""
        return self.model_dump(mode="json", exclude={"files", "network_of", "earlier_id"})

    def sealed(self) -> "Manifest":
        """With a checksum of itself as it now is, which reveals later edits."""
        assert self.calibration
        calibration = self.calibration.model_copy(update={"checksum": self.checksum})
        return self.model_copy(update={"calibration": calibration})


def checksum_of(described: dict[str, Any]) -> str:
    """Of all that decides a flag."""
    deciding = {key: value for key, value in described.items() if key != "training"}
    if calibration := deciding["calibration"]:
        names = calibration.keys() - {"checksum", "data"}
        deciding["calibration"] = {name: calibration[name] for name in names}
    return hashlib.sha256(json.dumps(deciding, sort_keys=True).encode()).hexdigest()[:16]


def model_id_of(described: dict[str, Any], checksums: dict[str, str]) -> str:
    content = pydantic_core.to_json(described).decode() + repr(dict(sorted(checksums.items())))
    return f"{described['method']}-{hashlib.sha256(content.encode()).hexdigest()[:12]}"
