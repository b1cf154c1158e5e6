"""Teaches a loaded model in memory, so that a benchmark can try many lessons on one engine."""

from collections.abc import Collection

from uq_perception.fitting.learning import Taught, learn
from uq_perception.fitting.lessons.offers import examples_in, of_photos, of_scenes
from uq_perception.fitting.reading import PhotoReader
from uq_perception.io.datasets.dataset import Dataset
from uq_perception.model.likeness.examples import Examples
from uq_perception.perception.pipeline import Perception


def lessons_in(
    model: Perception, dataset: Dataset, frame_width_mm: float | None = None
) -> list[Examples]:
    reader = PhotoReader(model.bundle, model.settings, model.engine)
    samples = [*dataset.splits.get("train", []), *dataset.splits.get("val", [])]
    if dataset.has_scenes:
        return examples_in(of_scenes(samples, reader, None, frame_width_mm), reader)
    photos = of_photos([*samples, *dataset.decoys], reader, None, frame_width_mm)
    return examples_in(photos, reader)


def taught(model: Perception, dataset: Dataset | None, forget: Collection[str] = ()) -> Taught:
    return learn(model.bundle, lessons_in(model, dataset) if dataset else (), forget)
