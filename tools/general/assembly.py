"""From its graphs to `general`, taught and certified on one dataset."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from tools.general import features, outliner
from tools.general.clutter import Clutter
from tools.general.graphs import Graphs, of_classifier
from uq_perception.arrays import Array, Image, Rng
from uq_perception.engine.engine import Engine
from uq_perception.fitting.calibrate import calibrate
from uq_perception.fitting.features import packed
from uq_perception.fitting.learning import learn
from uq_perception.fitting.lessons.offers import examples_in, of_scenes
from uq_perception.fitting.reading import PhotoReader
from uq_perception.geometry.box import Box
from uq_perception.io.datasets.dataset import Dataset, readable
from uq_perception.model.croppers.outline import outlines
from uq_perception.model.likeness.examples import Examples
from uq_perception.model.manifest import CalibrationGoal, Stated
from uq_perception.model.store import MEMORY, Bundle
from uq_perception.perception.settings import Settings
from uq_perception.training import export
from uq_perception.training.dinov2 import BACKBONE

logger = logging.getLogger(__name__)

Boxed = tuple[Image, Box]

_INVENTED, _SPRITES_OF_EACH, _PORTRAITS = 50, 4, 3
# By the league's rulebook, for each part as it lies lowest. The containers are far higher.
_HEIGHTS_MM: dict[str, float] = {
    "F20_20_B": 20,
    "F20_20_G": 20,
    "S40_40_B": 40,
    "S40_40_G": 40,
    "M20_100": 20,
    "M20": 18,
    "M30": 25,
    "R20": 30,
    "BEARING_BOX": 25,
    "BEARING": 13,
    "AXIS": 27,
    "DISTANCE_TUBE": 10,
    "MOTOR": 42,
    "CONTAINER_BOX_RED": 40,
    "CONTAINER_BOX_BLUE": 40,
}
STATED = Stated(same_shape=(("M20", "M30"),), heights_mm=_HEIGHTS_MM)


def fitted_classifier(base: Bundle, clutter: Clutter, known: Dataset) -> Graphs:
    rng, network, engine = np.random.default_rng(0), features.GeneralFeatures(), Engine(base, "cpu")
    export.round_weights(network)
    groups = [
        _crops(objects, engine)
        for objects in (*_by_class(known), *_portraits(clutter, known.classes, rng))
    ]
    logger.info("fitting the features")
    assorted = np.concatenate([crops[::3] for crops in groups])
    network.fit(assorted, groups)
    return of_classifier(network, assorted[::3])


def assemble(graphs: Bundle, known: Dataset, frame_width_mm: float) -> Bundle:
    bundle = export.verified(graphs)
    logger.info("teaching %s", known.name)
    reader, scenes = PhotoReader(bundle, Settings(backend="cpu")), known.splits["train"]
    examples = Examples.joined(examples_in(of_scenes(scenes, reader, None, frame_width_mm), reader))
    bundle = bundle.changed(
        {MEMORY: packed(examples.packed(known.classes))},
        classes=known.classes,
        stated=STATED,
        training={"data": known.name, "backbone": BACKBONE},
    )
    validation = replace(known, splits={"val": known.splits["val"]})
    return calibrate(learn(bundle).bundle, validation, CalibrationGoal(), may_widen=False)


def _by_class(dataset: Dataset) -> list[list[Boxed]]:
    every = [
        (annotation.label, (image, annotation.box(image)))
        for sample, image in readable(dataset.splits["train"])
        for annotation in sample.annotations
    ]
    return [[boxed for label, boxed in every if label == name] for name in dataset.classes]


def _portraits(clutter: Clutter, classes: Sequence[str], rng: Rng) -> Iterator[list[Boxed]]:
    """Groups that each show one other thing, real or invented, on several tables."""
    kinds = [
        (sprites, _SPRITES_OF_EACH)
        for name, sprites in clutter.sprites.items()
        if name not in classes
    ]
    for sprites, count in (*kinds, (clutter.invented, _INVENTED)):
        for row in rng.permutation(len(sprites))[:count]:
            yield [clutter.portrait(sprites[row], rng) for _ in range(_PORTRAITS)]


def _crops(objects: Sequence[Boxed], engine: Engine) -> Array:
    shapes = (outlines(image, [box], engine.outline, outliner.SIDE)[0] for image, box in objects)
    pairs = zip(shapes, objects, strict=True)
    return np.stack([shape.cut(image, features.CROP) for shape, (image, _) in pairs])
