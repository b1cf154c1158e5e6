"""From trained networks to a calibrated bundle, and from a bundle back to its PyTorch graph."""

import logging
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import nn

from uq_perception.arrays import Array
from uq_perception.engine.engine import Engine
from uq_perception.errors import UQError
from uq_perception.fitting.calibrate import calibrate
from uq_perception.fitting.conditions import common_aspect, labelled_sizes
from uq_perception.fitting.features import memorise, packed
from uq_perception.fitting.image_record import TRAINING, ImageRecord
from uq_perception.flag.size import SizeModel, fit_ranges, ranges_for_any_camera
from uq_perception.io.datasets.dataset import Dataset, Sample, readable
from uq_perception.io.datasets.splits import Partition
from uq_perception.io.text import validated
from uq_perception.model.croppers.window import crop
from uq_perception.model.store import IMAGE_RECORD, MEMORY, Bundle, load_bundle
from uq_perception.synthesis.crops import known_crop, unknown_crop
from uq_perception.training.export import (
    Inputs,
    export,
    round_weights,
    stored_state,
    with_finder_of,
)
from uq_perception.training.method import make_method
from uq_perception.training.passes import PassGraph
from uq_perception.training.recipe import Recipe
from uq_perception.training.slimming import slimmed
from uq_perception.training.trainer import Trainer

logger = logging.getLogger(__name__)

_MAX_REAL_CROPS = 2048
_MAX_COMPOSED_CROPS = 1200
_INT8_BATCHES, _INT8_BATCH_SIZE = 12, 8


def train_bundle(trainer: Trainer, method_name: str | None = None) -> Bundle | None:
    """None in every process of a cluster but the first."""
    recipe = trainer.recipe.model_copy(update={"method": method_name or trainer.recipe.method})
    graph = trainer.graph(make_method(recipe, len(trainer.dataset.classes)))
    if not trainer.cluster.leads:
        return None
    round_weights(graph)
    composed = _composed_crops(trainer) if recipe.examples == "composed" else {}
    facts = {"recipe": recipe.model_dump(mode="json")}
    return make_bundle(graph, trainer.dataset, trainer.parts, recipe, composed, facts)


def make_bundle(
    graph: PassGraph,
    dataset: Dataset,
    parts: Partition,
    recipe: Recipe,
    composed: dict[str, Array],
    facts: dict[str, Any],
) -> Bundle:
    """`composed` holds generated crops for the memory, under `known` and `decoys`."""
    logger.info("exporting and calibrating")
    real = _real_crops(parts.fit, dataset, recipe)
    int8_inputs = {"classifier": _classifier_inputs([real, *composed.values()], graph)}
    bundle = export(
        graph,
        crop=recipe.crop,
        int8_inputs=int8_inputs if recipe.int8 else {},
        method=recipe.method,
        classes=dataset.classes,
        colour=bool((real != real[..., :1]).any()),
        training={"data": dataset.name, "data_sha256": parts.digest, "seed": recipe.seed, **facts},
    )
    if recipe.finder and dataset.has_scenes:
        bundle = with_finder_of(load_bundle("general"), bundle)
    engine = Engine(bundle, "cpu", "fp32")
    bundle = _with_sizes(engine, dataset, _spread(parts.fit, _MAX_REAL_CROPS), recipe)
    remembered = {**composed, "known": np.concatenate([real, composed.get("known", real[:0])])}
    memory = {name: memorise(engine, crops) for name, crops in remembered.items()}
    files = {MEMORY: packed(memory), IMAGE_RECORD: ImageRecord().noting(TRAINING, parts).packed()}
    return calibrate(bundle.changed(files), dataset, recipe.goal)


def rebuild(bundle: Bundle) -> PassGraph:
    """The PyTorch reference of a bundle that `train` wrote."""
    if "recipe" not in bundle.manifest.training:
        raise UQError("the bundle was made from your own network, which only you can build")
    settings = bundle.manifest.training["recipe"]
    settings = {**settings, "network": {**settings["network"], "pretrained": False}}
    recipe = validated(Recipe, settings, "the bundle's recipe")
    method = make_method(recipe, len(bundle.manifest.classes))
    images = torch.zeros(2, len(recipe.network.mean), recipe.crop.size, recipe.crop.size)

    def network() -> nn.Module:
        return slimmed(method.network(), recipe.slim) if recipe.slim else method.network()

    graph = method.graph(
        lambda _run: [network() for _ in range(recipe.members)],
        iter([images] * recipe.passes),
    )
    graph.load_state_dict(stored_state(bundle, "classifier"))
    return graph


def _with_sizes(engine: Engine, dataset: Dataset, samples: list[Sample], recipe: Recipe) -> Bundle:
    labels, sizes, aspects = labelled_sizes(samples, engine)
    ranges = {k: span for k, span in fit_ranges(labels, sizes).items() if k in dataset.classes}
    size = {
        **ranges_for_any_camera(ranges, recipe.frame_width_mm),
        **recipe.model_dump(include={"dimensions_mm", "tolerance_mm"}),
        "same_shape": recipe.same_shape_among(dataset.classes),
    }
    facts = {"aspect": common_aspect(aspects) if dataset.has_scenes else None}
    training = engine.bundle.manifest.training | facts
    return engine.bundle.changed(size=SizeModel.model_validate(size), training=training)


def _spread(samples: Sequence[Sample], most: int) -> list[Sample]:
    rows = np.unique(np.linspace(0, len(samples) - 1, most).astype(int))
    return [samples[row] for row in rows]


def _real_crops(samples: Sequence[Sample], dataset: Dataset, recipe: Recipe) -> Array:
    return np.stack(
        [
            crop(image, annotation.box(image), recipe.crop)
            for sample, image in readable(_spread(samples, _MAX_REAL_CROPS))
            for annotation in sample.annotations
            if annotation.label in dataset.classes
        ]
    )


def _composed_crops(trainer: Trainer) -> dict[str, Array]:
    material, spec = trainer.material, trainer.recipe.crop
    rng = np.random.default_rng(trainer.recipe.seed)
    count = min(_MAX_COMPOSED_CROPS, 4 * trainer.examples.count)
    labels = [label for label, patches in enumerate(material.patches) if patches]
    known = [known_crop(material, labels[i % len(labels)], spec, rng) for i in range(count)]
    if not trainer.recipe.unknown_share:
        return {"known": np.stack(known)}
    decoys = [unknown_crop(material, spec, rng) for _ in range(count)]
    return {"known": np.stack(known), "decoys": np.stack(decoys)}


def _classifier_inputs(groups: Sequence[Array], graph: PassGraph) -> list[Inputs]:
    rng, crops = np.random.default_rng(0), np.concatenate(groups)
    views = np.arange(graph.passes, dtype=np.int32).reshape(-1, graph.per_view)
    return [
        {
            "crops": crops[rng.integers(len(crops), size=_INT8_BATCH_SIZE)],
            "passes": views[rng.integers(len(views), size=2)].ravel(),
        }
        for _ in range(_INT8_BATCHES)
    ]
