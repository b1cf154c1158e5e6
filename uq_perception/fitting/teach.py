"""`teach`: from folders of photos to a folder of lessons, a bundle, or both.

Without a folder of lessons it uses a passing one, so there is one way from photos to a bundle.
"""

import logging
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import numpy as np

from uq_perception.errors import UQError, listed, suggest
from uq_perception.fitting.learning import examples_of, is_built_in, learn
from uq_perception.fitting.lessons import offers
from uq_perception.fitting.lessons.adding import add
from uq_perception.fitting.lessons.content import Base, Content
from uq_perception.fitting.lessons.frames import frame_name
from uq_perception.fitting.lessons.learner import Learner, Learnt, full_name
from uq_perception.fitting.lessons.offers import Offer
from uq_perception.fitting.lessons.store import Lessons, holds_lessons
from uq_perception.fitting.reading import PhotoReader, check_teachable
from uq_perception.fitting.saving import check_nothing_lost, writing
from uq_perception.fitting.sheet import write_sheet
from uq_perception.io.datasets.class_folders import FRAMES_FOLDER, NoClassError, others_in
from uq_perception.io.datasets.dataset import REFUSED, TABLE, Dataset, Sample, label_for
from uq_perception.io.datasets.loading import load_dataset
from uq_perception.io.images import read_image
from uq_perception.model.likeness.examples import Examples
from uq_perception.model.store import SHIPPED_BUNDLES, Bundle, is_bundle, load_bundle
from uq_perception.perception.settings import Settings

logger = logging.getLogger(__name__)

Tuner = Callable[[Lessons, Bundle, int], str]
"""Tunes that bundle's finder with so many threads, keeps it with the lessons, and says how."""


@dataclass(frozen=True)
class Request:
    data: Sequence[Path] = ()
    lessons: Path | None = None
    out: Path | None = None
    model: str | None = None
    forget: Sequence[str] = ()
    fresh: bool = False
    may_replace: bool = False
    frame_width_mm: float | None = None
    tuner: Tuner | None = None
    settings: Settings = Settings()  # noqa: RUF009
    heights_mm: Mapping[str, float] = field(default_factory=dict)

    def check(self) -> None:
        is_export = self.lessons and self.out
        if not (
            self.data or self.forget or self.fresh or self.tuner or self.heights_mm or is_export
        ):
            raise UQError(
                "there is nothing to teach; give a folder of photos, or a class to forget"
            )
        if self.frame_width_mm is not None and not 0 < self.frame_width_mm < 1e5:
            raise UQError(f"the frame's width must be in millimetres, not {self.frame_width_mm}")
        if self.settings.table_plane and not self.settings.lens:
            raise UQError("photos have no camera info, so `table_plane` needs `lens` beside it")
        if self.fresh and self.forget:
            raise UQError("--fresh drops every class already; leave out --forget")


def teach(request: Request) -> Learnt:
    """A request that is refused changes nothing."""
    request.check()
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        if request.out:
            stack.enter_context(writing(request.out))
        lessons = Lessons(request.lessons or scratch / "lessons")
        content = lessons.whole_content()
        start, goes_on = _start_of(request, content)
        learner = Learner(start, lessons, request.settings, insists=bool(request.model))
        stack.enter_context(closing(learner))
        if request.model or not request.lessons:
            check_teachable(learner.unchanged)
        _add(request, learner, content, scratch, goes_on)
        learnt = learner.learn()
        if request.tuner:
            logger.info("%s", request.tuner(lessons, learnt.bundle, request.settings.threads))
            learnt = learner.learn()
        learnt = replace(learnt, report=learnt.report or learn(learnt.bundle).report)
        if request.out:
            learnt.bundle.save(request.out)
        write_sheet(request.out or lessons.folder, learnt)
    return learnt


def _start_of(request: Request, content: Content) -> tuple[str, bool]:
    """The bundle to build on, and whether that is `out`: then no earlier lesson is lost."""
    out, model = request.out, request.model
    if request.lessons:
        return model or (content.base.name if content.base else SHIPPED_BUNDLES[0]), False
    assert out
    if (
        is_bundle(out)
        and not request.fresh
        and (not model or Path(model).resolve() == out.resolve())
    ):
        logger.info("adding to %s; `--fresh` would start with no classes", out)
        return str(out.resolve()), True
    noted = (store.base for store in _stores_in(request) if store.base)
    return model or next((base.name for base in noted), SHIPPED_BUNDLES[0]), False


def _add(
    request: Request, learner: Learner, content: Content, scratch: Path, goes_on: bool
) -> None:
    name, base = learner.base_for(content)
    if content.base and content.base.is_chosen and content.base.name != full_name(name):
        check_nothing_lost(Path(content.base.name), base, request.may_replace)
    earlier, stores = examples_of(base), _stores_in(request)
    forgotten = _forgotten(request, content, earlier)
    dropped = {label for store in stores for label in store.choices.dropped}
    dropped -= {REFUSED, *(photo.label for photo in content.photos)}
    forgotten += sorted(dropped.intersection(earlier.label.tolist()) - {*forgotten})
    kept = earlier[~np.isin(earlier.label, [*forgotten, *content.choices.dropped])]
    keep_in = scratch if request.lessons or request.tuner else None
    tables = [photo.path for photo in content.photos if photo.label == TABLE]
    offered: list[Offer] = []
    for path in request.data:
        some = list(_offers_in(path, request, learner.reader_for(base), keep_in, tables))
        if not (some or holds_lessons(path)):
            raise UQError(f"{path} has no labelled image that can be read")
        offered += [one for one in some if not _is_known(one, kept)]
    tuned = [{x.name: x.read_bytes() for x in store.finder} for store in stores if store.finder]
    may_replace = request.may_replace or (goes_on and not dropped)
    is_guarded = request.out and is_bundle(request.out) and not may_replace
    is_export = not (
        request.data or forgotten or request.model or request.tuner or request.heights_mm
    )
    said = add(
        learner,
        offered,
        forgotten,
        base=None if is_export else Base(name=full_name(name), is_chosen=bool(request.model)),
        finder=tuned[-1] if tuned else {} if request.fresh else None,
        check=partial(check_nothing_lost, request.out, may_replace=False) if is_guarded else None,  # type: ignore[arg-type]
        heights_mm={**_heights_in(request, {one.label for one in offered}), **request.heights_mm},
    )
    if offered or forgotten or request.heights_mm:
        logger.info("%s", said)


def _forgotten(request: Request, content: Content, earlier: Examples) -> list[str]:
    own = sorted({photo.label for photo in content.photos})
    known = sorted({*own, *earlier.label.tolist()})
    if request.fresh:
        is_banning = request.lessons and REFUSED in known and REFUSED not in content.choices.dropped
        if (lost := own or [REFUSED] * bool(is_banning)) and not request.may_replace:
            raise UQError(f"--fresh would remove the photos of {listed(lost)}; add --replace")
        return known
    names = [name if name in known else label_for(name) for name in request.forget]
    if misspelt := [name for name in names if name not in known]:
        hint = suggest(misspelt[0], known) if known else "it has none"
        raise UQError(f"the bundle has no class '{misspelt[0]}' to forget; {hint}")
    return names


def _stores_in(request: Request) -> list[Content]:
    return [Lessons(path).whole_content() for path in request.data if holds_lessons(path)]


def _heights_in(request: Request, names: set[str]) -> dict[str, float]:
    """Those that were given with other lessons, or to another bundle."""
    given = [store.choices.heights_mm for store in _stores_in(request)]
    given += [load_bundle(x).manifest.stated.heights_mm for x in request.data if is_bundle(x)]
    return {name: mm for heights in given for name, mm in heights.items() if name in names}


def _is_known(offer: Offer, kept: Examples) -> bool:
    """An example that the base has too keeps the base's name, unless the other bundle bans it."""
    note = offers.note_of(offer.picture) if offer.is_teammates else None
    names = kept.label[kept.key == np.uint64(note.key or 0)].tolist() if note else []
    return bool(names) and (offer.label != REFUSED or REFUSED in names)


def _offers_in(
    path: Path, request: Request, reader: PhotoReader, keep_in: Path | None, tables: list[Path]
) -> Iterator[Offer]:
    if is_bundle(path) or (str(path) in SHIPPED_BUNDLES and not path.exists()):
        yield from offers.of_examples(_lessons_of(path), str(path))
        return
    try:
        dataset = load_dataset(path)
    except NoClassError:
        dataset = Dataset(path.resolve().name, (), False, {}, **others_in(path))
        if not (dataset.decoys or dataset.tables or holds_lessons(path)):
            raise
    dataset = dataset.taken_with(request.settings.rig)
    samples, photos = _samples_to_teach(dataset), [*dataset.decoys, *dataset.tables]
    if dataset.has_scenes:
        yield from offers.of_scenes(samples, reader, keep_in, request.frame_width_mm)
    else:
        photos += samples
    width = None if dataset.has_scenes else request.frame_width_mm
    for offer in offers.of_photos(photos, reader, keep_in, width, map(read_image, tables)):
        note = None if offer.frame else offers.note_of(offer.picture)
        pattern = f"{FRAMES_FOLDER}/{frame_name(note.photo)}.*" if note and note.photo else None
        yield offer._replace(frame=tuple(path.glob(pattern))) if pattern and keep_in else offer
    if holds_lessons(path) and (noted := Lessons(path).content()).base:
        theirs = examples_of(load_bundle(noted.base.name))
        is_kept = ~np.isin(theirs.label, noted.choices.dropped) & theirs.cut_out.astype(bool)
        is_kept &= ~np.isin(theirs.key, examples_of(reader.engine.bundle).key)
        yield from offers.of_examples(theirs[is_kept & ~is_built_in(theirs)], noted.base.name)


def _lessons_of(bundle_path: Path) -> Examples:
    """Those of another bundle that can be learnt again."""
    bundle = load_bundle(bundle_path)
    if not bundle.manifest.is_teachable:
        raise UQError(f"{bundle_path} was trained, and keeps no lessons; give its photos")
    examples = examples_of(bundle)
    has_cut_out = examples.cut_out.astype(bool)
    if not has_cut_out.any() or REFUSED in examples.label[~has_cut_out]:
        raise UQError(
            f"{bundle_path} keeps no cut-outs; give its photos, or add to it with --model"
        )
    if lacking := sorted(set(examples.label[~has_cut_out].tolist())):
        logger.warning(
            "%s keeps no cut-outs of some examples of %s; give their photos again",
            bundle_path,
            listed(lacking),
        )
    return examples[has_cut_out]


def _samples_to_teach(dataset: Dataset) -> list[Sample]:
    """Cross-validation needs no val split, so that is taught too."""
    splits = dataset.splits
    samples = [*splits.get("train", []), *splits.get("val", [])]
    if samples and "test" in splits:
        logger.info("the test split of %s is kept for measuring", dataset.name)
    elif "test" in splits:
        logger.warning("%s has only a test split, so that is taught", dataset.name)
    samples = samples or splits.get("test", [])
    shown = {one.label for sample in samples for one in sample.annotations}
    if empty := [name for name in dataset.classes if name not in shown]:
        logger.warning("%s has no example of %s", dataset.name, listed(empty))
    return samples
