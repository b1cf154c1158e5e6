"""Runs the deployed pipeline over labelled and unknown images."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from uq_perception.arrays import Array
from uq_perception.errors import UQError
from uq_perception.flag.scores import Scores
from uq_perception.io.datasets.dataset import Sample
from uq_perception.perception.finders import Finder, LearnedFinder, objects_in_photo, whole_frame
from uq_perception.perception.observations import Observations, observe
from uq_perception.perception.pipeline import Perception
from uq_perception.synthesis.textures import to_uint8

_TIMED_OBJECTS, _TIMED_CALLS = 4, 10


@dataclass(frozen=True)
class ImageSet:
    name: str
    samples: Sequence[Sample]
    scenes: bool  # whether objects have to be found, or each image is one
    finds_objects: bool = False  # even in a photo of one, or where the settings say whole-frame
    is_unknown: bool = False  # then nothing in a photo may be accepted, however small


@dataclass(frozen=True)
class Trial:
    name: str
    seen: Observations
    scores: Scores
    accepted: Array

    @property
    def right(self) -> Array:
        return np.asarray(self.scores.predicted == self.seen.truth)


def finder_for(perception: Perception, images: ImageSet) -> Finder:
    """As `predict` finds objects. A photo of one object gives the one that `teach` would learn."""
    if images.finds_objects and not images.scenes:
        most = None if images.is_unknown else 1
        return lambda image, _: objects_in_photo(perception.finder, image)[:most]
    if images.finds_objects and perception.settings.finder == "whole-frame":
        return LearnedFinder(perception.engine, perception.settings)
    return perception.finder if images.scenes else whole_frame


def run_trial(perception: Perception, images: ImageSet) -> Trial:
    finder = finder_for(perception, images) if images.scenes or images.finds_objects else None
    seen = observe(
        images.samples,
        perception.bundle.manifest,
        finder,
        perception.engine.outline,
        perception.settings.region,
    )
    if not seen.images:
        raise UQError(f"none of the images in {images.name} can be read")
    scores = perception.scorer.scores(seen.crops, seen.measures)
    return Trial(images.name, seen, scores, perception.scorer.flag.accepts(scores))


def time_per_object(perception: Perception, seen: Observations) -> float | None:
    """Median milliseconds from crop to flag, four objects at a time."""
    times = []
    for call in range(_TIMED_CALLS if len(seen) else 0):
        rows = (call * _TIMED_OBJECTS + np.arange(_TIMED_OBJECTS)) % len(seen)
        start = time.perf_counter()
        perception.scorer.scores(seen.crops[rows], seen.measures[rows])
        times.append(time.perf_counter() - start)
    return float(np.median(times)) * 1000 / _TIMED_OBJECTS if times else None


def noise_sets(side: int, count: int = 200) -> list[ImageSet]:
    rng = np.random.default_rng(0)
    shape = (count, side, side, 3)
    kinds = {
        "Gaussian noise": rng.normal(127.5, 64, shape),
        "uniform noise": rng.uniform(0, 255, shape),
    }
    return [
        ImageSet(name, [Sample(f"{name} {i}", to_uint8(x)) for i, x in enumerate(images)], False)
        for name, images in kinds.items()
    ]
