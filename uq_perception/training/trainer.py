"""Trains the networks of one dataset, once each: methods that can share a run find it again."""

import hashlib
import itertools
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

import numpy as np
from torch import Tensor, nn

from uq_perception.data.dataset import Dataset
from uq_perception.data.splits import partition
from uq_perception.errors import UQError, suggest
from uq_perception.synthesis.material import ExampleMaterial
from uq_perception.training import finder
from uq_perception.training.cluster import Cluster
from uq_perception.training.examples import Batch, ComposedCrops, Examples, PlainCrops
from uq_perception.training.loop import Run, fit
from uq_perception.training.method import Method
from uq_perception.training.passes import PassGraph
from uq_perception.training.recipe import Recipe
from uq_perception.training.views import Normaliser, Viewer, channels_first

_AFTER_TRAINING = {
    "method",
    "passes",
    "distinct_views",
    "training_only_dropout",
    "int8",
    "frame_width_mm",
    "dimensions_mm",
    "tolerance_mm",
    "goal",
}


class Trainer:
    def __init__(
        self, dataset: Dataset, recipe: Recipe, checkpoints: Path, cluster: Cluster
    ) -> None:
        if len(dataset.classes) < 2:
            raise UQError(f"{dataset.name} has one class; a classifier needs at least two")
        for name in sorted(recipe.dimensions_mm.keys() - set(dataset.classes)):
            raise UQError(f"dimensions_mm: no class '{name}'; {suggest(name, dataset.classes)}")
        self.dataset, self.recipe, self.cluster = dataset, recipe, cluster
        self.parts = partition(dataset)
        self._checkpoints = checkpoints
        self._normaliser = Normaliser(recipe.network.mean, recipe.network.std)
        self._viewer = Viewer(recipe.crop.size)

    @cached_property
    def material(self) -> ExampleMaterial:
        rng = np.random.default_rng(self.recipe.seed)
        return ExampleMaterial.gather(
            self.parts.fit, self.dataset.classes, self.dataset.has_scenes, rng
        )

    @cached_property
    def finder(self) -> nn.Module | None:
        recipe = self.recipe.finder
        if recipe is None or not self.dataset.has_scenes:
            return None
        run = Run(
            "finder",
            lambda: finder.FinderNetwork(recipe),
            finder.finder_loss,
            finder.ComposedScenes(self.material, recipe),
            recipe.schedule,
            seed=(self.recipe.seed,),
            checkpoint=self._checkpoint(
                "finder", self.recipe.model_dump(include={"finder", "seed"})
            ),
        )
        return fit(run, self.cluster)[-1]

    @cached_property
    def examples(self) -> Examples:
        if self.recipe.examples == "plain":
            return PlainCrops(self.parts.fit, self.dataset.classes, self.recipe)
        if self.finder and self.recipe.finder:
            self.material.false_boxes = finder.false_boxes(
                self.finder, self.material, self.recipe.finder
            )
        return ComposedCrops(self.material, self.dataset.classes, self.recipe)

    def graph(self, method: Method) -> PassGraph:
        examples = self.examples

        def loss(network: nn.Module, batch: Batch) -> Tensor:
            return method.loss(network, self._inputs(batch), batch[1], examples.count)

        def fit_run(number: int) -> list[nn.Module]:
            name = f"{method.run_name}-{number}"
            run = Run(
                f"classifier {name}",
                method.network,
                loss,
                examples,
                self.recipe.schedule,
                seed=(self.recipe.seed, 1 + number),
                checkpoint=self._checkpoint(name, self.recipe.model_dump(exclude=_AFTER_TRAINING)),
                snapshots=self.recipe.members,
                mixed_precision=method.mixed_precision,
            )
            return fit(run, self.cluster)

        return method.graph(fit_run, self._batches())

    def _batches(self) -> Iterator[Tensor]:
        rng = np.random.default_rng(self.recipe.seed)
        for _ in itertools.count():
            yield self._inputs(self.examples.draw(self.recipe.schedule.batch_size, rng))

    def _inputs(self, batch: Batch) -> Tensor:
        crops, _, *views = batch
        images = channels_first(crops)
        if views:
            images = self._viewer.to(crops.device)(images, *views)
        normalised: Tensor = self._normaliser.to(crops.device)(images)
        return normalised

    def _checkpoint(self, name: str, settings: object) -> Path:
        """Named by the data and the settings, so that a change to either starts afresh."""
        key = hashlib.sha256(
            f"{self.dataset.classes}{self.parts.digest}{settings}".encode()
        ).hexdigest()
        return self._checkpoints / f"{name}-{key[:12]}.pt"


def remove_checkpoints(folder: Path) -> None:
    """The folder too, unless the user keeps something in it."""
    for path in folder.glob(f"*-{'[0-9a-f]' * 12}.pt"):
        path.unlink()
    if not folder.is_symlink() and not any(folder.iterdir()):
        folder.rmdir()
