"""`teach --lessons`: from datasets and teammates' bundles to photos in the store."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

from uq_perception.errors import UQError, listed, suggest
from uq_perception.fitting.learning import examples_of, is_built_in
from uq_perception.fitting.lessons.learner import Learner, Learnt, full_name
from uq_perception.fitting.lessons.store import Base, Lessons
from uq_perception.fitting.reading import PhotoReader, check_teachable
from uq_perception.fitting.teach import lesson_in, samples_to_teach
from uq_perception.io.datasets.dataset import Dataset, label_for, readable
from uq_perception.model.likeness import cut_outs
from uq_perception.model.likeness.examples import Examples
from uq_perception.model.store import SHIPPED_BUNDLES
from uq_perception.perception.object_notes import ObjectNote, cut_out
from uq_perception.perception.settings import Settings


def teach_lessons(
    lessons: Lessons,
    data: Sequence[Path],
    model: str | None,
    forget: Sequence[str],
    frame_width_mm: float | None,
    settings: Settings,
    fresh: bool = False,
    may_replace: bool = False,
) -> Learnt:
    """As one change, which the page can undo."""
    content = lessons.content()
    start = model or (content.base.name if content.base else SHIPPED_BUNDLES[0])
    with closing(Learner(start, lessons, settings, insists=bool(model))) as learner:
        name, base = learner.base_for(content)
        if model and name != learner.model:
            check_teachable(learner.unchanged)
        own, earlier = sorted({photo.label for photo in content.photos}), examples_of(base)
        if fresh and own and not may_replace:
            raise UQError(f"--fresh would remove the photos of {listed(own)}; add --replace")
        known = sorted({*own, *earlier.label.tolist()})
        forget = known if fresh else list(map(label_for, forget))
        if misspelt := [label for label in forget if label not in known]:
            raise UQError(f"no class '{misspelt[0]}' to forget; {suggest(misspelt[0], known)}")
        pictures = defaultdict(list)
        for lesson in (lesson_in(path, earlier) for path in data):
            for label, picture in (
                _of_bundle(lesson[~is_built_in(lesson)])
                if isinstance(lesson, Examples)
                else _of_dataset(lesson, learner.reader_for(base), frame_width_mm)
            ):
                pictures[label].append(picture)
        if data and not pictures:
            raise UQError(f"{listed(data)} has no labelled image that can be read")
        lessons.build_on(Base(name=full_name(name), is_chosen=bool(model)))
        lessons.add(pictures, forgotten=forget)
        return learner.learn()


def _of_dataset(
    dataset: Dataset, reader: PhotoReader, frame_width_mm: float | None
) -> Iterator[tuple[str, bytes]]:
    groups = (samples_to_teach(dataset), dataset.has_scenes), (dataset.decoys, False)
    for samples, are_scenes in groups:
        for sample, image in readable(samples):
            for one in reader.objects_of(sample, image, are_scenes, frame_width_mm):
                yield one.label, cut_out(image, one.note)


def _of_bundle(examples: Examples) -> Iterator[tuple[str, bytes]]:
    for row, label in enumerate(examples.label.tolist()):
        image, outline = cut_outs.unpacked(examples.cut_out[row])
        scale, sides = examples.millimetres[row] / outline.diagonal, examples.sides_mm[row].tolist()
        note = ObjectNote(
            box=outline.box,
            outline=outline.points.tolist(),
            mm_per_pixel=scale if math.isfinite(scale) else None,
            sides_mm=sides if math.isfinite(sum(sides)) else None,
        )
        yield label, cut_out(image, note)
