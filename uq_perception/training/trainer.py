"""Trains the networks of one dataset, once each: methods that can share a run find it again."""

import hashlib
import itertools
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np
from torch import Tensor, nn

from uq_perception.errors import UQError, suggest
from uq_perception.io.datasets.dataset import Dataset
from uq_perception.io.datasets.splits import partition
from uq_perception.synthesis.material import ExampleMaterial
from uq_perception.training.cluster import Cluster
from uq_perception.training.examples import Batch, BatchSource, ComposedCrops, PlainCrops
from uq_perception.training.loop import Run, fit
from uq_perception.training.method import Method
from uq_perception.training.passes import PassGraph
from uq_perception.training.recipe import Recipe, Slimming
from uq_perception.training.slimming import classifier_mimicry, roughened, slimmed
from uq_perception.training.views import Normaliser, Viewer, channels_first

_AFTER_TRAINING = {
    "method",
    "passes",
    "distinct_views",
    "passes_per_view",
    "training_only_dropout",
    "int8",
    "finder",
    "frame_width_mm",
    "dimensions_mm",
    "tolerance_mm",
    "goal",
}
_PRUNING_BATCHES, _SLIM_SEED = 8, 1000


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
    def examples(self) -> BatchSource:
        if self.recipe.examples == "plain":
            return PlainCrops(self.parts.fit, self.dataset.classes, self.recipe)
        return ComposedCrops(self.material, self.dataset.classes, self.recipe)

    def graph(self, method: Method) -> PassGraph:
        examples, slim = self.examples, self.recipe.slim
        settings = self.recipe.model_dump(exclude={*_AFTER_TRAINING, "slim"})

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
                checkpoint=self._checkpoint(name, settings),
                snapshots=self.recipe.members,
                mixed_precision=method.mixed_precision,
            )
            snapshots = fit(run, self.cluster)
            if not slim:
                return snapshots

            def taught_loss(network: nn.Module, batch: Batch) -> Tensor:
                images = self._inputs((roughened(batch[0]), *batch[1:]))
                teacher = snapshots[-1].to(images.device)
                return classifier_mimicry(network(images), teacher, images)

            return self._slim(run, snapshots[-1], slim, taught_loss)

        def finished_run(number: int) -> list[nn.Module]:
            snapshots, schedule = fit_run(number), self.recipe.schedule
            epoch = itertools.islice(self._batches(), schedule.epoch_steps(examples.count))
            method.finish(snapshots[-1], epoch)
            return snapshots

        return method.graph(finished_run, (images for images, _ in self._batches()))

    def _slim(
        self,
        run: Run,
        whole: nn.Module,
        slim: Slimming,
        loss: Callable[[nn.Module, Batch], Tensor],
    ) -> list[nn.Module]:
        rng, size = np.random.default_rng(run.seed), run.schedule.batch_size
        batches = [self._inputs(run.examples.draw(size, rng)) for _ in range(_PRUNING_BATCHES)]
        name = f"slim-{run.checkpoint.stem.rpartition('-')[0]}"
        second = replace(
            run,
            name=f"slim {run.name}",
            make_network=lambda: slimmed(whole, slim, batches),
            loss=loss,
            schedule=slim.after(run.schedule),
            seed=(*run.seed, _SLIM_SEED),
            checkpoint=self._checkpoint(name, (run.checkpoint.name, slim.model_dump())),
        )
        return fit(second, self.cluster)

    def _batches(self) -> Iterator[tuple[Tensor, Tensor]]:
        rng = np.random.default_rng(self.recipe.seed)
        while True:
            batch = self.examples.draw(self.recipe.schedule.batch_size, rng)
            yield self._inputs(batch), batch[1]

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
