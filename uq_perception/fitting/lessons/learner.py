"""Makes the bundle that a model and a store of lessons come to.

It is always made anew from the base and all lessons, so undoing is exact. The result lies beside
the lessons, where the node and the page both find it: whichever comes first does the work.
"""

import hashlib
import logging
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from uq_perception.engine.engine import Engine
from uq_perception.errors import FrameError, UQError
from uq_perception.fitting.learning import examples_of, taught
from uq_perception.fitting.lessons.draft import Photo
from uq_perception.fitting.lessons.store import BUNDLE, Content, Lessons
from uq_perception.fitting.merging import are_copies
from uq_perception.fitting.reading import PhotoReader
from uq_perception.fitting.report import TeachingReport
from uq_perception.io.datasets.dataset import Annotation, Sample
from uq_perception.io.files import atomic_file, locked_folder
from uq_perception.io.text import Schema
from uq_perception.model.likeness.examples import Examples
from uq_perception.model.store import SHIPPED_BUNDLES, Bundle, load_bundle
from uq_perception.perception.settings import Settings

logger = logging.getLogger(__name__)

_RECORD = ".learnt.json"
_PATIENCE = 5.0  # seconds for another learner, which may be stalled


class _Record(Schema):
    """What the bundle beside the lessons was made of."""

    revision: str
    base_id: str
    model_id: str
    keys: dict[str, int]  # of its examples, by `_version` of their photos
    unreadable: tuple[str, ...]
    report: TeachingReport


@dataclass(frozen=True)
class Learnt:
    bundle: Bundle
    content: Content | None = None
    base: str = ""  # the bundle's name, or the name of the one that the lessons build on
    revision: str = ""
    report: TeachingReport | None = None  # None where no lesson has changed the model
    photos: dict[int, Photo] = field(default_factory=dict)  # by their examples' keys
    unreadable: tuple[str, ...] = ()


def full_name(model: str) -> str:
    """One that means the same in any working folder."""
    path = Path(model).expanduser()
    is_shipped = model in SHIPPED_BUNDLES and not (path / "manifest.yaml").is_file()
    return model if is_shipped else str(path.resolve())


class Learner:
    """For one thread at a time. With no lessons, it gives the model as it is."""

    def __init__(
        self, model: str, lessons: Lessons | None, settings: Settings, insists: bool = False
    ) -> None:
        """With `insists`, the lessons build on `model`, whichever base they have noted."""
        self.model, self.lessons = full_name(model), lessons
        self._settings, self._insists = settings, insists
        if lessons and self.model == str(lessons.folder / BUNDLE):  # that has them already
            noted = lessons.content().base
            self.model = noted.name if noted else SHIPPED_BUNDLES[0]
        self._bundles = {self.model: load_bundle(self.model)}
        self._reader: tuple[Bundle, PhotoReader, bool] | None = None
        self._read: dict[tuple[str, str], Examples] = {}
        self.lend_engine: Callable[[Bundle], Engine | None] = lambda _: None

    @property
    def unchanged(self) -> Bundle:
        """The model, with no lessons."""
        return self._bundles[self.model]

    def is_current(self, learnt: Learnt) -> bool:
        return learnt.content == (self.lessons.content() if self.lessons else None)

    def learn(self) -> Learnt:
        content = self.lessons.content() if self.lessons else None
        if not (self.lessons and content) or content.is_empty:
            self._renew_stale_bundle()
            return Learnt(self.unchanged, content, self.model)
        name, base = self.base_for(content)
        revision = revision_of(content)
        with locked_folder(self.lessons.folder / BUNDLE, _PATIENCE) as is_ours:
            record, bundle = self._stored(base)
            if not (record and bundle and record.revision == revision) or record.unreadable:
                record, bundle = self._made(content, base, revision)
                if is_ours:
                    self._save(bundle, record)
        photos = {record.keys.get(_version(p, content), 0): p for p in content.photos}
        photos.pop(0, None)
        return Learnt(bundle, content, name, revision, record.report, photos, record.unreadable)

    def base_for(self, content: Content) -> tuple[str, Bundle]:
        """A trained model cannot be taught, so the lessons then build on another."""
        name, noted = self.model, content.base
        is_teachable = self.unchanged.manifest.is_teachable
        if noted and not self._insists and (noted.is_chosen or not is_teachable):
            name = noted.name
        elif not is_teachable:
            name = SHIPPED_BUNDLES[0]
        if name not in self._bundles:
            self._bundles[name] = load_bundle(name)
        return name, self._bundles[name]

    def reader_for(self, base: Bundle) -> PhotoReader:
        if not self._reader or self._reader[0] is not base:
            self.close()
            lent = self.lend_engine(base)
            self._reader = base, PhotoReader(base, self._settings, lent), lent is None
        return self._reader[1]

    def showing_the_same(self, picture: bytes, label: str) -> list[Photo]:
        """The photos of the very object in this one, as it lies there, under whatever name."""
        assert self.lessons
        content = self.lessons.content()
        if not content.photos:
            return []
        _, base = self.base_for(content)
        self._stored(base)
        known, _ = self._examples(content, base)
        shown = self.reader_for(base).of_picture(picture, label)
        examples, row = Examples.joined([*known.values(), shown]), np.array([len(known)])
        copies = are_copies(examples, row, base.manifest.training["same_shape"])
        is_sized = np.isfinite(examples.millimetres * shown.millimetres)
        is_sized |= np.isfinite(examples.frame_widths * shown.frame_widths)
        copies |= are_copies(examples, row, ()) & is_sized  # only size tells an M20 from an M30
        return [photo for photo, is_copy in zip(known, copies[0], strict=False) if is_copy]

    def close(self) -> None:
        """Frees an engine of its own. It loads one again when it needs one."""
        if self._reader and self._reader[2]:
            self._reader[1].engine.close()
        self._reader = None

    def _renew_stale_bundle(self) -> None:
        """Whoever runs the bundle beside the lessons must not keep those that were undone."""
        if self.lessons and (self.lessons.folder / _RECORD).exists():
            with locked_folder(self.lessons.folder / BUNDLE, _PATIENCE) as is_ours:
                if is_ours:
                    self._save(self.base_for(self.lessons.content())[1], None)

    def _stored(self, base: Bundle) -> tuple[_Record | None, Bundle | None]:
        """Its examples need not be read again, even if the lessons have changed since."""
        assert self.lessons
        try:
            record = _Record.model_validate_json((self.lessons.folder / _RECORD).read_bytes())
            bundle = load_bundle(self.lessons.folder / BUNDLE)
        except (OSError, ValueError, UQError):
            return None, None
        if (record.base_id, record.model_id) != (base.model_id, bundle.model_id):
            return None, None
        examples = examples_of(bundle)
        for version, key in record.keys.items():
            if len(rows := np.flatnonzero(examples.key == np.uint64(key))) == 1:
                self._read.setdefault((base.model_id, version), examples[rows])
        return record, bundle

    def _made(self, content: Content, base: Bundle, revision: str) -> tuple[_Record, Bundle]:
        parts, unreadable = self._examples(content, base)
        keys = {photo: int(example.key[0]) for photo, example in parts.items()}
        dropped = set(content.choices.dropped).intersection(examples_of(base).label.tolist())
        files = {key: f"{photo.path.parent.name}/{photo.path.name}" for photo, key in keys.items()}
        result = taught(base, list(parts.values()), sorted(dropped), files)
        record = _Record(
            revision=revision,
            base_id=base.model_id,
            model_id=result.bundle.model_id,
            keys={_version(photo, content): key for photo, key in keys.items()},
            unreadable=unreadable,
            report=result.report,
        )
        return record, result.bundle

    def _save(self, bundle: Bundle, record: _Record | None) -> None:
        assert self.lessons
        try:
            bundle.save(self.lessons.folder / BUNDLE)
            (self.lessons.folder / _RECORD).unlink(missing_ok=True)
            if record:
                with atomic_file(self.lessons.folder / _RECORD) as scratch:
                    scratch.write_text(record.model_dump_json(), "utf-8")
        except (OSError, UQError) as error:  # a full disk must not keep lessons from the robot
            logger.warning("the lessons are in use, but will be learnt again next time: %s", error)

    def _examples(
        self, content: Content, base: Bundle
    ) -> tuple[dict[Photo, Examples], tuple[str, ...]]:
        """Of each photo that can be read; and why the others cannot."""
        parts, unreadable = {}, []
        for photo in content.photos:
            version = base.model_id, _version(photo, content)
            sample = Sample(str(photo.path), photo.path, (Annotation(photo.label),))
            try:
                if version not in self._read:
                    self._read[version] = self.reader_for(base).of_photo(sample, sample.read())
                parts[photo] = replace(self._read[version], label=np.array([photo.label]))
            except FrameError as error:
                unreadable.append(str(error))
        return parts, tuple(unreadable)


def _version(photo: Photo, content: Content) -> str:
    return f"{photo.label}/{photo.path.name!a} {content.photos[photo]}"


def revision_of(content: Content) -> str:
    """Changes with whatever changes the bundle. It is empty while there are no lessons."""
    versions = [_version(photo, content) for photo in content.photos]
    text = ascii((versions, content.choices.dropped))
    return "" if content.is_empty else hashlib.sha256(text.encode()).hexdigest()[:16]
