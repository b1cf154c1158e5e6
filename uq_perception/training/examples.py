"""Training batches. A batch depends only on its random generator, so a run resumes exactly."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
import torch
from torch import Tensor

from uq_perception.arrays import Array, Rng
from uq_perception.io.datasets.dataset import Sample, readable
from uq_perception.model.croppers.window import crop
from uq_perception.synthesis.crops import known_crop, unknown_crop
from uq_perception.synthesis.material import ExampleMaterial
from uq_perception.training.recipe import Recipe
from uq_perception.training.views import draw_views

Batch = tuple[Tensor, ...]  # uint8 images first, then whatever the loss needs


class BatchSource(Protocol):
    count: int  # of real examples
    slow: bool  # whether drawing is worth worker processes

    def draw(self, size: int, rng: Rng) -> Batch: ...


def _class_weights(counts: Array, balance: bool) -> Array:
    weights = (counts > 0) * 1.0 if balance else counts * 1.0
    return np.asarray(weights / weights.sum())


class ComposedCrops:
    """Images and labels; a label equal to the class count is a generated decoy."""

    slow = True

    def __init__(self, material: ExampleMaterial, classes: Sequence[str], recipe: Recipe) -> None:
        counts = np.array([len(patches) for patches in material.patches])
        known = _class_weights(counts, recipe.balance_classes) * (1 - recipe.unknown_share)
        self._weights = np.append(known, recipe.unknown_share)
        self._material, self._spec = material, recipe.crop
        self._same_shape = {
            classes.index(name): [classes.index(other) for other in group]
            for group in recipe.same_shape_among(classes)
            for name in group
        }
        self.count = int(counts.sum())

    def draw(self, size: int, rng: Rng) -> Batch:
        labels = rng.choice(len(self._weights), size, p=self._weights)
        crops = [
            known_crop(self._material, label, self._spec, rng)
            if label < len(self._material.patches)
            else unknown_crop(self._material, self._spec, rng)
            for label in labels
        ]
        # A crop does not show size, so the network could only tell these apart by rote.
        targets = [rng.choice(self._same_shape.get(label, [label])) for label in labels]
        return torch.from_numpy(np.stack(crops)), torch.tensor(targets)


class PlainCrops:
    """Images, labels, and a view for each that the loss applies on the training device."""

    slow = False

    def __init__(self, samples: Sequence[Sample], classes: Sequence[str], recipe: Recipe) -> None:
        pairs = [
            (crop(image, annotation.box(image), recipe.crop), classes.index(annotation.label))
            for sample, image in readable(samples)
            for annotation in sample.annotations
            if annotation.label in classes
        ]
        self._crops = np.stack([image for image, _ in pairs])
        self._labels = np.array([label for _, label in pairs])
        counts = np.bincount(self._labels)
        weights = _class_weights(counts, recipe.balance_classes)[self._labels]
        self._cumulative = np.cumsum(weights / counts[self._labels])
        self._views = recipe.views
        self.count = len(pairs)

    def draw(self, size: int, rng: Rng) -> Batch:
        rows = np.searchsorted(self._cumulative, rng.random(size) * self._cumulative[-1])
        views = draw_views(self._views, size, rng)
        return torch.from_numpy(self._crops[rows]), torch.from_numpy(self._labels[rows]), views
