"""Everything that decides a training run. `stations` has the defaults, and is then slimmed."""

import logging
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from pydantic import (
    Field,
    field_validator,
    model_validator,
)

from uq_perception.errors import UQError, suggest
from uq_perception.flag.size import Dimensions
from uq_perception.io.files import shipped
from uq_perception.io.text import Schema, read_yaml, validated
from uq_perception.model.croppers.window import CropSpec
from uq_perception.model.manifest import CalibrationGoal

logger = logging.getLogger(__name__)


class Schedule(Schema):
    """How long to train, and with what optimiser."""

    epochs: int = Field(default=24, ge=1)
    epoch_size: int = Field(default=3072, ge=0)  # examples drawn; 0 for the dataset's own size
    batch_size: int = Field(default=48, ge=2)
    optimiser: Literal["adamw", "adam", "sgd"] = "adamw"
    learning_rate: float = Field(default=2.5e-3, gt=0)
    weight_decay: float = Field(default=0.05, ge=0)
    decay_at: tuple[float, ...] | None = None  # shares of the run; None for a cosine
    decay_factor: float = Field(default=0.1, gt=0, le=1)

    def epoch_steps(self, examples: int) -> int:
        return math.ceil((self.epoch_size or examples) / self.batch_size)


class Views(Schema):
    """The augmentations that leave an object's class as it is. Each number is a largest change."""

    mirror: bool = True
    degrees: float = Field(default=180, ge=0, le=180)
    shift: float = Field(default=0.03, ge=0, le=0.5)
    zoom: float = Field(default=0.06, ge=0, le=0.5)
    brightness: float = Field(default=0.03, ge=0, le=0.5)
    contrast: float = Field(default=0.1, ge=0, le=0.9)


class NetworkRecipe(Schema):
    # A convolutional one of timm's, one of `networks.OWN_NETWORKS`, or `general` for its backbone.
    name: str = "resnet18.a1_in1k"
    pretrained: bool = True
    stages: int = Field(default=3, ge=0)  # of a timm backbone; 0 for all of it
    frozen_stages: int = Field(default=1, ge=0)
    width: float = Field(default=1.0, gt=0)  # narrows our own networks
    dropout: float = Field(default=0.05, ge=0, lt=1)
    # With one value in each, the network sees a single grey channel.
    mean: tuple[float] | tuple[float, float, float] = (0.485, 0.456, 0.406)
    std: tuple[float] | tuple[float, float, float] = (0.229, 0.224, 0.225)

    @model_validator(mode="after")
    def _check_channels(self) -> "NetworkRecipe":
        if len(self.mean) != len(self.std):
            raise ValueError("give `mean` and `std` one value each for grey, or three for colour")
        return self


class Slimming(Schema):
    """A second run, in which a pruned copy learns from the trained network."""

    share: float = Field(gt=0, le=1)  # of the channels inside each residual block
    blocks: int = Field(default=0, ge=0)  # only the last so many; 0 for all
    epochs: int = Field(default=16, ge=1)
    learning_rate: float = Field(default=1.5e-3, gt=0)

    def after(self, schedule: Schedule) -> Schedule:
        return schedule.model_copy(update=self.model_dump(exclude={"share", "blocks"}))


class DuqRecipe(Schema):
    centroid_size: int = Field(default=256, ge=1)
    length_scale: float = Field(default=0.1, gt=0)
    momentum: float = Field(default=0.999, gt=0, lt=1)
    penalty: Literal["two-sided", "one-sided", "none"] = "two-sided"
    penalty_weight: float = Field(default=0.05, ge=0)
    penalty_target: float = Field(default=1.0, ge=0)
    # Of the embedding's weights; None for length_scale / sqrt(feature count). A network trained
    # from scratch tells unknowns better with the paper's 0.05.
    initial_std: float | None = Field(default=None, gt=0)
    # Of the first centroids; None for length_scale. The paper's 1 sets the classes far apart.
    centroid_std: float | None = Field(default=None, gt=0)
    centroid_count: float = Field(default=1.0, gt=0)  # the examples that those count for
    scale_range: float = Field(default=math.e, gt=1)  # E-DUQ: the factor around length_scale
    scale_start: float = Field(default=0.0, gt=-1, lt=1)  # E-DUQ: -1 and 1 are that range's ends


class Recipe(Schema):
    method: str = "mcd-tta"
    seed: int = Field(default=0, ge=0)
    passes: int = Field(default=15, ge=2, le=64)
    # Passes with one view share all work up to the first dropout layer that stays on.
    distinct_views: int = Field(default=5, ge=2)  # among the passes of a method with dropout
    training_only_dropout: int = Field(default=1, ge=0)  # layers, counted from the input
    # Neighbouring passes that have one view, in place of `distinct_views`. They run together.
    passes_per_view: int = Field(default=1, ge=1)
    members: int = Field(default=5, ge=2, le=10)  # of an ensemble, or snapshots of one run
    crop: CropSpec = CropSpec()
    network: NetworkRecipe = NetworkRecipe()
    schedule: Schedule = Schedule()
    slim: Slimming | None = None
    # `composed` turns objects freely, moves them to other tables and adds generated decoys;
    # `plain` takes the images as they are, with `views` as the only augmentation.
    examples: Literal["composed", "plain"] = "composed"
    unknown_share: float = Field(default=0.27, ge=0, le=0.9)
    balance_classes: bool = True
    views: Views = Views()
    finder: bool = True  # whether a bundle trained on scenes takes a copy of `general`'s
    duq: DuqRecipe = DuqRecipe()
    int8: bool = True
    same_shape: tuple[tuple[str, ...], ...] = (("M20", "M30"),)  # told apart by size alone
    frame_width_mm: float | None = Field(default=None, gt=0)  # of the table, across an image
    dimensions_mm: Dimensions = {}  # noqa: RUF012  (by class: checked wherever there is depth)
    tolerance_mm: float = Field(default=2.5, gt=0)  # of a height; three times that of an outline
    goal: CalibrationGoal = CalibrationGoal()

    @field_validator("finder", mode="before")
    @classmethod
    def _read_stored_finder(cls, finder: object) -> object:
        if isinstance(finder, dict):
            logger.warning("no finder is trained, so the settings under `finder` can be deleted")
        return True if isinstance(finder, dict) else finder or False

    @field_validator("crop")
    @classmethod
    def _check_window(cls, crop: CropSpec) -> CropSpec:
        if crop.window == "outline":
            raise ValueError("only `teach` crops by outline; choose the window diagonal or box")
        return crop

    @model_validator(mode="after")
    def _check_views(self) -> "Recipe":
        if self.passes % self.passes_per_view:
            raise ValueError("`passes` must be a multiple of `passes_per_view`")
        return self

    def view_count(self, with_dropout: bool) -> int:
        """Without dropout, passes with one view would be the same pass."""
        if with_dropout and self.passes_per_view > 1:
            return self.passes // self.passes_per_view
        return min(self.passes, self.distinct_views) if with_dropout else self.passes

    def same_shape_among(self, classes: Sequence[str]) -> tuple[tuple[str, ...], ...]:
        return tuple(group for group in self.same_shape if set(group) <= set(classes))

    def with_epochs(self, epochs: int) -> "Recipe":
        data = self.model_dump()
        for part in filter(None, (data["schedule"], data["slim"])):
            part["epochs"] = epochs
        return validated(Recipe, data, "--epochs")


def load_recipe(name_or_path: str | None) -> Recipe:
    """A YAML file, or one in config/recipes by its name. What it leaves out keeps its default."""
    if name_or_path is None:
        return Recipe()
    path = Path(name_or_path)
    if not path.is_file():
        named = {file.stem: file for file in sorted(shipped("config/recipes").glob("*.yaml"))}
        if name_or_path not in named:
            raise UQError(f"no recipe '{name_or_path}'; {suggest(name_or_path, named)}")
        path = named[name_or_path]
    return validated(Recipe, _overlaid(Recipe().model_dump(), read_yaml(path)), path)


def _overlaid(base: object, changes: object) -> object:
    if not (isinstance(base, dict) and isinstance(changes, dict)):
        return changes
    return base | {key: _overlaid(base.get(key), value) for key, value in changes.items()}
