"""Keeps the bundle of a folder of lessons, and reads each picture only once.

The bundle is always made anew from the base and all lessons, so undoing is exact. It lies beside
the lessons, where the node and the page both find it: whichever comes first does the work.
"""

import hashlib
import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from uq_perception.engine.engine import Engine
from uq_perception.errors import FrameError, UQError, listed
from uq_perception.fitting.learning import examples_of, learn
from uq_perception.fitting.lessons.content import Content
from uq_perception.fitting.lessons.draft import Photo
from uq_perception.fitting.lessons.offers import Offer, note_of, of_photos
from uq_perception.fitting.lessons.store import BUNDLE, Lessons
from uq_perception.fitting.reading import PhotoReader
from uq_perception.fitting.report import TeachingReport
from uq_perception.io.datasets.class_folders import samples_of
from uq_perception.io.datasets.dataset import REFUSED, TABLE
from uq_perception.io.files import atomic_file, locked_folder
from uq_perception.io.images import IMAGE_SUFFIXES, decode_image
from uq_perception.io.text import Schema
from uq_perception.model.likeness.examples import Examples
from uq_perception.model.store import SHIPPED_BUNDLES, Bundle, load_bundle, with_finder
from uq_perception.perception.object_notes import read_note
from uq_perception.perception.settings import Settings

logger = logging.getLogger(__name__)

_RECORD = ".learnt.json"
_PATIENCE = 5.0  # seconds for another learner, which may be stalled


class Read(NamedTuple):
    """What one file teaches. A video has several examples, and a doubtful photo none."""

    examples: list[Examples]
    doubt: str = ""

    def named(self, label: str) -> list[Examples]:
        """A doubtful ban is still a ban: to refuse too much is the lesser harm."""
        is_learnt = label == REFUSED or not (self.doubt or label == TABLE)
        return [replace(one, label=np.array([label])) for one in self.examples if is_learnt]


class _Record(Schema):
    """What the bundle beside the lessons was made of."""

    revision: str
    base_id: str
    model_id: str
    read: dict[str, tuple[list[int], str]]  # the keys and the doubt of each `Read`
    names: dict[str, str]  # of each photo's `Read`, by its digest
    report: TeachingReport


@dataclass(frozen=True)
class Learnt:
    bundle: Bundle
    content: Content | None = None
    base: str = ""  # the bundle's name, or the name of the one that the lessons build on
    revision: str = ""
    report: TeachingReport | None = None  # None where no lesson has changed the model
    photos: dict[int, Photo] = field(default_factory=dict)  # by their examples' keys
    doubts: dict[Photo, str] = field(default_factory=dict)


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
        self._start: tuple[object, Bundle] | None = None
        self._reader: tuple[Bundle, PhotoReader, bool] | None = None
        self._read: dict[str, Read] = {}
        self.lend_engine: Callable[[Bundle], Engine | None] = lambda _: None

    @property
    def unchanged(self) -> Bundle:
        """The model, with no lessons."""
        return self._bundles[self.model]

    def is_current(self, learnt: Learnt) -> bool:
        return learnt.content == (self.lessons.content() if self.lessons else None)

    def learn(self) -> Learnt:
        """It refuses lessons that are not whole, and then leaves the last good bundle alone."""
        content = self.lessons.whole_content() if self.lessons else None
        if not (self.lessons and content) or content.is_empty:
            self._renew_stale_bundle()
            return Learnt(self.unchanged, content, self.model)
        name, base = self.base_for(content)
        with locked_folder(self.lessons.folder / BUNDLE, _PATIENCE) as is_ours:
            record, bundle = self._stored(base)
            if not (record and bundle and record.revision == content.revision):
                record, bundle = self._made(content, base)
                if is_ours:
                    self._save(bundle, record)
        read = {photo: record.read[record.names[x]] for photo, x in content.photos.items()}
        photos = {key: photo for photo, (keys, _) in read.items() for key in keys}
        doubts = {photo: doubt for photo, (_, doubt) in read.items() if doubt}
        return Learnt(bundle, content, name, content.revision, record.report, photos, doubts)

    def without_lessons(self) -> Learnt:
        """For as long as they cannot be learnt."""
        return Learnt(self.unchanged, Content({}) if self.lessons else None, self.model)

    def base_for(self, content: Content) -> tuple[str, Bundle]:
        """With the lessons' tuned finder. Another stands in for a model that was trained."""
        name, noted = self.model, content.base
        is_teachable = self.unchanged.manifest.is_teachable
        if noted and not self._insists and (noted.is_chosen or not is_teachable):
            name = noted.name
        elif not is_teachable:
            name = SHIPPED_BUNDLES[0]
        if name not in self._bundles:
            self._bundles[name] = load_bundle(name)
        if not self._start or self._start[0] != (name, content.finder):
            files = {path.name: path.read_bytes() for path in content.finder}
            self._start = (name, content.finder), with_finder(self._bundles[name], files)
        return name, self._start[1]

    def reader_for(self, base: Bundle) -> PhotoReader:
        if not self._reader or self._reader[0] is not base:
            self.close()
            lent = self.lend_engine(base)
            self._reader = base, PhotoReader(base, self._settings, lent), lent is None
        return self._reader[1]

    def read_picture(self, picture: bytes, base: Bundle) -> Read:
        """One with a note. A picture of the bare table may have none."""
        name = _name_of(base, hashlib.sha256(picture).hexdigest())
        if name not in self._read:
            image, note = decode_image(picture), note_of(picture)
            examples = [self.reader_for(base).example(image, note, "")] if note else []
            self._read[name] = Read(examples, note.doubt if note else "")
        return self._read[name]

    def read_all(self, content: Content, base: Bundle) -> dict[Photo, Read]:
        self._stored(base)
        return {photo: self._read[name] for photo, name in self._read_all(content, base).items()}

    def close(self) -> None:
        """Frees an engine of its own. It loads one again when it needs one."""
        if self._reader and self._reader[2]:
            self._reader[1].engine.close()
        self._reader = None

    def _read_all(self, content: Content, base: Bundle) -> dict[Photo, str]:
        """Returns where in `_read` each is. Files that were copied in are read as one lot."""
        assert self.lessons
        names, copied_in, faults = {}, [], []
        for photo, digest in content.photos.items():
            try:
                names[photo] = _name_of(base, digest)
                if names[photo] in self._read and self._read[names[photo]].examples:
                    continue
                if photo.path.suffix.lower() in IMAGE_SUFFIXES and read_note(photo.path):
                    self.read_picture(photo.path.read_bytes(), base)
                else:
                    copied_in.append(photo)
            except FrameError as error:
                faults.append(f"{photo.path}: {error}")
        lot = sorted(f"{photo.label == TABLE} {content.photos[photo]}" for photo in copied_in)
        for photo in copied_in:
            names[photo] = _name_of(
                base, f"{content.photos[photo]} {lot} {[*content.finder.values()]}"
            )
        if not faults and any(names[photo] not in self._read for photo in copied_in):
            faults += self._read_lot({photo: names[photo] for photo in copied_in}, base)
        if faults:
            raise self.lessons.damaged(listed(faults, 2))
        return names

    def _read_lot(self, names: Mapping[Photo, str], base: Bundle) -> list[str]:
        """Returns why any of them cannot be read."""
        samples, faults = {}, []
        for photo in names:
            try:
                samples[photo] = samples_of(photo.path, photo.label)
                samples[photo][0].read()
            except UQError as error:
                faults.append(str(error))
        if faults:
            return faults
        parts = [one for photo, some in samples.items() if photo.label != TABLE for one in some]
        tables = (one.read() for photo in samples if photo.label == TABLE for one in samples[photo])
        offers: dict[str, Offer] = {}
        if parts:
            offers = {
                x.source: x for x in of_photos(parts, self.reader_for(base), None, None, tables)
            }
        for photo, some in samples.items():
            read = [
                self.read_picture(offers[x.name].picture, base) for x in some if x.name in offers
            ]
            sure = [one for one in read if not one.doubt] or read
            examples = [example for one in sure for example in one.examples]
            self._read[names[photo]] = Read(examples, sure[0].doubt if sure else "")
        return []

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
        for name, (keys, doubt) in record.read.items():
            rows = [np.flatnonzero(examples.key == np.uint64(key)) for key in keys]
            if all(len(some) == 1 for some in rows):
                self._read.setdefault(name, Read([examples[some] for some in rows], doubt))
        return record, bundle

    def _made(self, content: Content, base: Bundle) -> tuple[_Record, Bundle]:
        names = self._read_all(content, base)
        read = {photo: self._read[name] for photo, name in names.items()}
        lessons = [(photo, x) for photo, one in read.items() for x in one.named(photo.label)]
        files = {int(example.key[0]): photo.title for photo, example in lessons}
        choices = content.choices
        taught = learn(base, [x for _, x in lessons], choices.dropped, files, choices.heights_mm)
        doubts = {photo.title: one.doubt for photo, one in read.items() if one.doubt}
        record = _Record(
            revision=content.revision,
            base_id=base.model_id,
            model_id=taught.bundle.model_id,
            read={
                names[photo]: ([int(x.key[0]) for x in one.examples], one.doubt)
                for photo, one in read.items()
            },
            names={content.photos[photo]: name for photo, name in names.items()},
            report=replace(taught.report, doubts=doubts),
        )
        return record, taught.bundle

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


def _name_of(base: Bundle, content: str) -> str:
    """The same picture gives the same example, with any bundle that has this classifier."""
    classifier = sorted(x for name, x in base.checksums.items() if name.startswith("classifier"))
    return hashlib.sha256(f"{classifier} {content}".encode()).hexdigest()[:24]
