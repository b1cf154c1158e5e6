"""From the trained finder and outliner to `general`, taught and certified on one dataset."""

import logging
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from torch import nn

from uq_perception.arrays import Array, Image, Rng
from uq_perception.bundle.manifest import (
    FORMAT_VERSION,
    CalibrationGoal,
    FinderSpec,
    Manifest,
    OutlinerSpec,
)
from uq_perception.bundle.store import MEMORY, Bundle
from uq_perception.calibration.features import packed
from uq_perception.data.dataset import Dataset, readable
from uq_perception.engine.engine import Engine
from uq_perception.perception.settings import Settings
from uq_perception.synthesis.clutter import Clutter
from uq_perception.teaching.certifying import certify
from uq_perception.teaching.learning import taught
from uq_perception.teaching.reading import PhotoReader
from uq_perception.training import export
from uq_perception.training.general import features, finder, outliner
from uq_perception.uncertainty.examples import Examples, NearestExamples
from uq_perception.uncertainty.novelty import unit
from uq_perception.vision.box import Box
from uq_perception.vision.crop import CropSpec
from uq_perception.vision.outline import outlines

logger = logging.getLogger(__name__)

Boxed = tuple[Image, Box]

_DECOYS, _STRANGERS, _FITTED_ON = 900, 400, 200  # the last is of each kind
_STRANGERS_PASSED = 0.015  # by the novelty limit alone
_MIN_SCORE = 0.45
_TWINS = [["M20", "M30"]]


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
    ours = _crops(_objects(known, _FITTED_ON, rng), networks["outliner"])
    others = _crops(_objects(strangers, _STRANGERS, rng), networks["outliner"])
    logger.info("fitting the features")
    graph.fit(np.concatenate([crops[:_FITTED_ON] for crops in (ours, decoys, others)]))
    bundle = _exported({"classifier": graph, **networks})
    reader = PhotoReader(bundle, Settings(backend="cpu"))
    logger.info("teaching %s", known.name)
    examples = Examples.joined(reader.read(known.splits["train"], True, frame_width_mm))
    decoy_features = unit(_first_view(reader.engine, decoys).mean(axis=1)).astype(np.float16)
    head = NearestExamples(examples, decoy_features, known.classes)
    novelty = head.interpret(_first_view(reader.engine, others))[1].mean(axis=1)
    bundle = bundle.changed(
        {MEMORY: packed({"decoys": decoy_features, **examples.packed(known.classes)})},
        classes=known.classes,
        training={
            "data": known.name,
            "backbone": features.BACKBONE,
            "same_shape": _TWINS,
            "novelty_limit": round(float(np.quantile(novelty, _STRANGERS_PASSED)), 4),
        },
    )
    validation = replace(known, splits={"val": known.splits["val"]})
    return certify(taught(bundle).bundle, validation, CalibrationGoal())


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
        format_version=FORMAT_VERSION,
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


def _objects(dataset: Dataset, count: int, rng: Rng) -> list[Boxed]:
    every = [
        (image, annotation.box(image))
        for sample, image in readable(dataset.splits["train"])
        for annotation in sample.annotations
    ]
    return [every[row] for row in rng.permutation(len(every))[:count]]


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
