"""From the trained finder and outliner to `general`, taught and certified on one dataset."""

import itertools
import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from torch import nn

from tools.general import features, finder, outliner
from tools.general.clutter import Clutter
from uq_perception.arrays import Array, Image, Rng
from uq_perception.engine.engine import Engine
from uq_perception.fitting.calibrate import calibrate
from uq_perception.fitting.features import packed
from uq_perception.fitting.learning import taught
from uq_perception.fitting.reading import PhotoReader
from uq_perception.fitting.sizes import without_odd_sizes
from uq_perception.geometry.box import Box
from uq_perception.io.datasets.dataset import Dataset, readable
from uq_perception.model.croppers.outline import outlines
from uq_perception.model.croppers.window import CropSpec
from uq_perception.model.heads.examples import Examples, NearestExamples
from uq_perception.model.heads.feature_bank import unit
from uq_perception.model.manifest import (
    CalibrationGoal,
    FinderSpec,
    Manifest,
    OutlinerSpec,
)
from uq_perception.model.store import MEMORY, Bundle
from uq_perception.perception.settings import Settings
from uq_perception.training import export

logger = logging.getLogger(__name__)

Boxed = tuple[Image, Box]

_DECOYS, _STRANGERS, _FITTED_ON = 1100, 800, 200  # the last is of each kind
_SPRITES_OF_EACH, _PORTRAITS = 10, 3
_MOST_FAMILIAR = 8  # of the strangers; their mean novelty is steadier than a quantile
_MIN_SCORE = 0.55
_SAME_SHAPE = [["M20", "M30"]]


def assemble(
    networks: dict[str, nn.Module],
    clutter: Clutter,
    known: Dataset,
    strangers: Dataset,
    frame_width_mm: float,
) -> Bundle:
    """`strangers` shows real things that are none of the classes. They set the novelty limit."""
    rng, graph = np.random.default_rng(0), features.GeneralFeatures()
    for module in (graph, *networks.values()):
        export.round_weights(module)
    decoys = _crops([clutter.decoy(rng) for _ in range(_DECOYS)], networks["outliner"])
    labels, objects = _objects(known, rng)
    ours = _crops(objects, networks["outliner"])
    others = _crops(_objects(strangers, rng)[1][:_STRANGERS], networks["outliner"])
    logger.info("fitting the features")
    groups = [(list(ours[labels == name]), features.PASSES) for name in known.classes]
    groups += [
        (list(_crops(portraits, networks["outliner"])), features.PASSES_PER_VIEW)
        for portraits in _portraits(clutter, known.classes, rng)
    ]
    graph.fit(np.concatenate([crops[:_FITTED_ON] for crops in (ours, decoys, others)]), groups)
    bundle = _exported({"classifier": graph, **networks})
    reader = PhotoReader(bundle, Settings(backend="cpu"))
    logger.info("teaching %s", known.name)
    scenes = reader.read(known.splits["train"], True, frame_width_mm)
    examples = without_odd_sizes(Examples.joined(scenes))
    decoy_features = unit(_first_view(reader.engine, decoys).mean(axis=1)).astype(np.float16)
    head = NearestExamples(examples, decoy_features, known.classes)
    queries = unit(_first_view(reader.engine, others).reshape(-1, decoy_features.shape[1]))
    novelty = head.judge(queries, head.distances(queries))[1].reshape(len(others), -1).mean(axis=1)
    bundle = bundle.changed(
        {MEMORY: packed({"decoys": decoy_features, **examples.packed(known.classes)})},
        classes=known.classes,
        training={
            "data": known.name,
            "backbone": features.BACKBONE,
            "same_shape": _SAME_SHAPE,
            "novelty_limit": round(float(np.sort(novelty)[:_MOST_FAMILIAR].mean()), 4),
        },
    )
    validation = replace(known, splits={"val": known.splits["val"]})
    return calibrate(taught(bundle).bundle, validation, CalibrationGoal())


def _exported(modules: dict[str, nn.Module]) -> Bundle:
    """Every load runs the reference inputs, so they are few."""
    inputs = {
        "classifier": {
            "crops": export.synthetic_images(2, features.SIDE, features.SIDE),
            "passes": np.arange(features.PASSES, dtype=np.int32),
        },
        "finder": {"images": export.synthetic_images(1, finder.WIDTH, finder.HEIGHT)},
        "outliner": {"windows": export.synthetic_images(2, outliner.SIDE, outliner.SIDE)},
    }
    manifest = Manifest(
        head="examples",
        method="mcd-tta",
        classes=("none yet",),
        passes=features.PASSES,
        passes_per_view=features.PASSES_PER_VIEW,
        outputs=("features",),
        crop=CropSpec(size=features.SIDE, window="outline"),
        finder=FinderSpec(
            width=finder.WIDTH, height=finder.HEIGHT, min_score=_MIN_SCORE, maps="votes"
        ),
        outliner=OutlinerSpec(size=outliner.SIDE),
        tolerances=export.TOLERANCES,
        training={},
    )
    return export.verified(Bundle(manifest, export.graph_files(modules, inputs, {})))


def _objects(dataset: Dataset, rng: Rng) -> tuple[Array, list[Boxed]]:
    """The train split's, shuffled, with their labels."""
    every = [
        (annotation.label, (image, annotation.box(image)))
        for sample, image in readable(dataset.splits["train"])
        for annotation in sample.annotations
    ]
    labels, objects = zip(*(every[row] for row in rng.permutation(len(every))), strict=True)
    return np.array(labels), list(objects)


def _portraits(clutter: Clutter, classes: Sequence[str], rng: Rng) -> Iterator[list[Boxed]]:
    """Groups that each show one thing. All sprites of a class do; a kind of tool has many."""
    for name, sprites in clutter.sprites.items():
        chosen = [sprites[row] for row in rng.permutation(len(sprites))[:_SPRITES_OF_EACH]]
        each = [[clutter.portrait(sprite, rng) for _ in range(_PORTRAITS)] for sprite in chosen]
        yield from [list(itertools.chain(*each))] if name in classes else each


def _crops(objects: Sequence[Boxed], network: nn.Module) -> Array:
    def masks(windows: Array) -> Array:
        return export.run_module(network, {"windows": windows})["masks"]

    return np.stack(
        [
            outlines(image, [box], masks, outliner.SIDE)[0].cut(image, features.SIDE)
            for image, box in objects
        ]
    )


def _first_view(engine: Engine, crops: Array) -> Array:
    return engine.classify(crops, np.arange(features.PASSES_PER_VIEW))["features"]
