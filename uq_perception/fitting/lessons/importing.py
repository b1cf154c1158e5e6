"""`teach --lessons`: from datasets and teammates' bundles to photos in the store."""

import logging
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import numpy as np

from uq_perception.errors import UQError, counted, listed, suggest
from uq_perception.fitting.learning import examples_of, is_built_in
from uq_perception.fitting.lessons.learner import Learner, Learnt, full_name
from uq_perception.fitting.lessons.store import Base, Lessons
from uq_perception.fitting.reading import PhotoReader, Shown, check_teachable
from uq_perception.fitting.saving import check_nothing_lost
from uq_perception.fitting.sizes import are_odd
from uq_perception.fitting.teach import lesson_in, samples_to_teach
from uq_perception.io.datasets.dataset import REFUSED, Dataset, label_for, readable
from uq_perception.model.likeness import cut_outs
from uq_perception.model.likeness.examples import Examples
from uq_perception.model.store import SHIPPED_BUNDLES
from uq_perception.perception.object_notes import ObjectNote, cut_out
from uq_perception.perception.settings import Settings

logger = logging.getLogger(__name__)


class _Offer(NamedTuple):
    label: str
    picture: bytes
    is_teammates: bool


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
        if content.base and content.base.is_chosen and content.base.name != full_name(name):
            check_nothing_lost(Path(content.base.name), base, may_replace)
        own, earlier = sorted({photo.label for photo in content.photos}), examples_of(base)
        if fresh and own and not may_replace:
            raise UQError(f"--fresh would remove the photos of {listed(own)}; add --replace")
        known = sorted({*own, *earlier.label.tolist()})
        forget = known if fresh else list(map(label_for, forget))
        if misspelt := [label for label in forget if label not in known]:
            raise UQError(f"no class '{misspelt[0]}' to forget; {suggest(misspelt[0], known)}")
        offered = [
            _Offer(label, picture, is_teammates=isinstance(lesson, Examples))
            for lesson in (lesson_in(path, earlier) for path in data)
            for label, picture in (
                _of_bundle(lesson[~is_built_in(lesson)])
                if isinstance(lesson, Examples)
                else _of_dataset(lesson, learner.reader_for(base), frame_width_mm)
            )
        ]
        if data and not offered:
            raise UQError(f"{listed(data)} has no labelled image that can be read")
        _add(lessons, offered, forget, Base(name=full_name(name), is_chosen=bool(model)))
        return learner.learn()


def _add(lessons: Lessons, offered: Sequence[_Offer], forget: Sequence[str], base: Base) -> None:
    """To teach the same again must undo no "never grasp", and a teammate no name of ours."""
    pictures, kept = defaultdict(list), []
    for offer in offered:
        pictures[offer.label].append(offer.picture)
    theirs = {offer.picture for offer in offered if offer.is_teammates}

    def may_move(picture: bytes, ours: str) -> bool:
        if stays := picture in theirs or ours == REFUSED:
            kept.append(ours)
        return not stays

    lessons.add(pictures, forgotten=forget, base=base, may_move=may_move)
    if kept:
        names = listed(sorted(set(kept)))
        logger.warning("kept your own names for %s: %s", counted(len(kept), "photo"), names)


def _of_dataset(
    dataset: Dataset, reader: PhotoReader, frame_width_mm: float | None
) -> Iterator[tuple[str, bytes]]:
    groups = (samples_to_teach(dataset), dataset.has_scenes), (dataset.decoys, False)
    read = [
        (sample, reader.objects_of(sample, image, are_scenes, frame_width_mm))
        for samples, are_scenes in groups
        for sample, image in readable(samples)
    ]
    shown = [one for _, objects in read for one in objects]
    sizes = np.array([_size_of(one) for one in shown])
    odd = iter(are_odd(np.array([one.label for one in shown]), sizes))
    for sample, objects in read:
        image = sample.read()
        for one in objects:
            unsized = {"mm_per_pixel": None, "camera": None} if next(odd) else {}
            yield one.label, cut_out(image, one.note.model_copy(update=unsized))


def _size_of(one: Shown) -> float:
    scale = one.note.mm_per_pixel or (1 / one.note.camera[0] if one.note.camera else math.nan)
    return one.outline.diagonal * scale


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
