"""Makes a bundle of a network that is already trained, without changing a weight."""

import copy
import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from uq_perception.arrays import Image
from uq_perception.errors import UQError
from uq_perception.io.datasets.dataset import Annotation, Dataset, Sample
from uq_perception.io.datasets.loading import load_dataset
from uq_perception.io.datasets.splits import partition
from uq_perception.io.images import as_rgb
from uq_perception.model.store import Bundle
from uq_perception.training.bundling import make_bundle
from uq_perception.training.networks import Output
from uq_perception.training.passes import PassGraph, bank_dropout
from uq_perception.training.recipe import Recipe
from uq_perception.training.views import Normaliser, draw_views

logger = logging.getLogger(__name__)

Labelled = str | Path | Sequence[tuple[Image, str]]


class Adapter(nn.Module):
    """Finds the logits. Its features are what goes into their linear layer, or else the logits."""

    def __init__(self, network: nn.Module, classes: int) -> None:
        super().__init__()
        self.network = network
        self._classes = classes
        self._logits_name: str | None = None
        self._linear_calls: list[tuple[Tensor, Tensor]] = []
        for layer in network.modules():
            if isinstance(layer, nn.Linear):
                layer.register_forward_hook(
                    lambda _, inputs, result: self._linear_calls.append((inputs[0], result))
                )

    def forward(self, images: Tensor) -> Output:
        outputs = _by_name(self.network(images))
        if self._logits_name is None:  # on the first call, which is not traced
            self._logits_name = _name_of_logits(outputs, self._classes)
        logits = outputs[self._logits_name]
        inputs = [given for given, result in self._linear_calls if result is logits]
        inputs = inputs or [given for given, _ in self._linear_calls]
        self._linear_calls.clear()
        return Output(logits, inputs[-1].flatten(1) if inputs else logits + 0, {})


def _by_name(result: object) -> dict[str, Any]:
    if isinstance(result, Mapping):
        return {str(name): output for name, output in result.items()}
    if hasattr(result, "logits"):
        return {"logits": result.logits}
    outputs = result if isinstance(result, tuple | list) else [result]
    return {f"output {index}": output for index, output in enumerate(outputs)}


def _name_of_logits(outputs: Mapping[str, Any], classes: int) -> str:
    outputs = {"logits": outputs["logits"]} if "logits" in outputs else outputs
    tables = {n: o for n, o in outputs.items() if isinstance(o, Tensor) and o.ndim == 2}
    if not tables:
        raise UQError("the network must return logits, as a tensor of batch x classes")
    fitting = {n: o for n, o in tables.items() if o.shape[1] == classes and o.is_floating_point()}
    if not fitting:
        widths = " or ".join(str(table.shape[1]) for table in tables.values())
        raise UQError(f"the network has {widths} outputs, but `classes` has {classes}")
    names = [
        name
        for name, table in fitting.items()
        if (table < 0).any() or not torch.allclose(table.sum(dim=1), torch.ones(len(table)))
    ]
    if not names:
        raise UQError("the network returns probabilities; leave out its final softmax")
    first = fitting[names[0]].softmax(1)
    if not all(torch.allclose(fitting[name].softmax(1), first) for name in names):
        raise UQError(f"the logits may be {' or '.join(names)}; return them as {{'logits': ...}}")
    return names[0]


def bundle_network(
    network: nn.Module,
    classes: Sequence[str],
    images: Labelled,
    recipe: Recipe,
    mean: Sequence[float],
    std: Sequence[float],
) -> Bundle:
    adapter = Adapter(copy.deepcopy(network).cpu().float().eval(), len(classes))
    normaliser = Normaliser(tuple(mean), tuple(std))
    _check_outputs(adapter, normaliser, recipe.crop.size)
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
    recipe = recipe.model_copy(update={"method": "mcd-tta" if layers else "tta", "finder": False})
    facts = {"network": type(network).__name__, "mean": list(mean), "std": list(std)}
    return make_bundle(graph, dataset, partition(dataset), recipe, {}, facts)


@torch.no_grad()
def _check_outputs(adapter: Adapter, normaliser: Normaliser, size: int) -> None:
    try:
        adapter(normaliser(torch.rand(2, 3, size, size) * 255))
    except RuntimeError as error:
        raise UQError(
            f"the network fails on {size}x{size} images ({error}); check `size`, and give one "
            "`mean` and `std` for each of its input channels"
        ) from None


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
