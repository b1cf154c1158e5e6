"""Makes a bundle of a network that is already trained, without changing a weight."""

import copy
import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from uq_perception.arrays import Image
from uq_perception.bundle.store import Bundle
from uq_perception.data.dataset import Annotation, Dataset, Sample
from uq_perception.data.loading import load_dataset
from uq_perception.data.splits import partition
from uq_perception.errors import UQError
from uq_perception.training.bundling import make_bundle
from uq_perception.training.networks import Output
from uq_perception.training.passes import PassGraph, bank_dropout
from uq_perception.training.recipe import Recipe
from uq_perception.training.views import Normaliser, draw_views
from uq_perception.vision.image_files import as_rgb

logger = logging.getLogger(__name__)

Labelled = str | Path | Sequence[tuple[Image, str]]


class Adapter(nn.Module):
    """Takes the input of the network's last linear layer as its features, or else its logits."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network
        self._features: list[Tensor] = []
        for layer in network.modules():
            if isinstance(layer, nn.Linear):
                layer.register_forward_pre_hook(lambda _, inputs: self._features.append(inputs[0]))

    def forward(self, images: Tensor) -> Output:
        result = self.network(images)
        logits = getattr(result, "logits", result)
        if not isinstance(logits, Tensor) or logits.ndim != 2:
            raise UQError("the network must return logits, as one tensor of batch x classes")
        features = self._features[-1].flatten(1) if self._features else logits + 0
        self._features.clear()
        return Output(logits, features, {})


def bundle_network(
    network: nn.Module,
    classes: Sequence[str],
    images: Labelled,
    recipe: Recipe,
    mean: Sequence[float],
    std: Sequence[float],
) -> Bundle:
    adapter = Adapter(copy.deepcopy(network).cpu().float().eval())
    normaliser = Normaliser(tuple(mean), tuple(std))
    _check_outputs(adapter, normaliser, recipe.crop.size, len(classes))
    rng = np.random.default_rng(recipe.seed)
    layers = bank_dropout(adapter, recipe.passes, rng)
    if layers:
        logger.info("found %d dropout layers; batch norm is left as it is", layers)
    else:
        logger.warning("the network has no dropout layer, so only test-time augmentation applies")
    graph = PassGraph(
        [adapter],
        normaliser,
        draw_views(recipe.views, recipe.view_count(with_dropout=layers > 0), rng),
        size=recipe.crop.size,
        classes=len(classes),
        passes=recipe.passes,
    )
    dataset = _dataset(images, tuple(classes))
    recipe = recipe.model_copy(update={"method": "mcd-tta" if layers else "tta"})
    facts = {"network": type(network).__name__, "mean": list(mean), "std": list(std)}
    return make_bundle(graph, None, dataset, partition(dataset), recipe, {}, facts)


@torch.no_grad()
def _check_outputs(adapter: Adapter, normaliser: Normaliser, size: int, classes: int) -> None:
    try:
        logits = adapter(normaliser(torch.rand(2, 3, size, size) * 255)).logits
    except RuntimeError as error:
        raise UQError(
            f"the network fails on {size}x{size} images ({error}); check `size`, and give one "
            "`mean` and `std` for each of its input channels"
        ) from None
    if logits.shape[1] != classes:
        raise UQError(f"the network has {logits.shape[1]} outputs, but `classes` has {classes}")
    if (logits >= 0).all() and torch.allclose(logits.sum(dim=1), torch.ones(2)):
        raise UQError("the network returns probabilities; leave out its final softmax")


def _dataset(images: Labelled, classes: tuple[str, ...]) -> Dataset:
    if isinstance(images, str | Path):
        loaded = load_dataset(Path(images))
    else:
        samples = [
            Sample(f"image {index}", as_rgb(image), (Annotation(str(label)),))
            for index, (image, label) in enumerate(images)
        ]
        labels = tuple({sample.annotations[0].label: None for sample in samples})
        loaded = Dataset("images", labels, has_scenes=False, splits={"train": samples})
    if unknown_names := sorted(set(loaded.classes) - set(classes)):
        raise UQError(f"the images have the label '{unknown_names[0]}', which is not in `classes`")
    return Dataset(loaded.name, classes, loaded.has_scenes, loaded.splits, loaded.decoys)
