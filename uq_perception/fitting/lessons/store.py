"""What people have taught, kept as class folders that any command can read.

The page, `teach`, `show` and `capture` all write through this, under the folder's lock.
"""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from uq_perception.errors import UQError, counted, listed
from uq_perception.fitting.lessons.draft import Draft, Photo
from uq_perception.fitting.lessons.journal import HISTORY, Journal
from uq_perception.flag.limits import Caution
from uq_perception.io.datasets.class_folders import UNSORTED_FOLDER
from uq_perception.io.datasets.dataset import REFUSED, SPLIT_NAMES, label_for
from uq_perception.io.datasets.loading import OTHER_LABELS, holds_scenes
from uq_perception.io.files import atomic_file
from uq_perception.io.images import IMAGE_SUFFIXES, is_junk, list_files
from uq_perception.io.text import Schema, read_text, read_yaml, validated
from uq_perception.model.store import is_bundle

MAX_NAME = 60  # characters
BUNDLE = ".bundle"
_REVIEWED = ".reviewed"  # an empty file for each flagged crop that has left the queue
_CHOICES, _BASE = ".choices.json", ".base.json"
_SPLITS = {alias for aliases in SPLIT_NAMES.values() for alias in aliases}


class Choices(Schema):
    dropped: tuple[str, ...] = ()  # classes of the base bundle
    caution: Caution | None = None
    cautions_chosen: int = 0  # the same again must still overrule a parameter that was set since


class Base(Schema):
    """The bundle that the lessons build on. Unless it was chosen, a node's own comes first."""

    name: str
    is_chosen: bool


class Content(NamedTuple):
    """The store at one moment."""

    photos: dict[Photo, tuple[int, int, bool]]  # the oldest first, each with its version
    choices: Choices
    base: Base | None

    @property
    def is_empty(self) -> bool:
        return not (self.photos or self.choices.dropped)


def class_name(given: str) -> str:
    """A name is also a folder's, which must lie among the lessons and be read as a class."""
    name = label_for(" ".join(given.split()))
    if not 0 < len(name) <= MAX_NAME or not name.isprintable():
        raise UQError(f"a name needs 1 to {MAX_NAME} printable characters")
    if "/" in name or "\\" in name or name.startswith("."):
        raise UQError("a name cannot hold / or \\, or begin with a dot")
    is_taken = name.lower() in {UNSORTED_FOLDER, "images", *_SPLITS} or OTHER_LABELS.match(name)
    if is_junk(name) or is_taken:
        raise UQError(f"'{name}' has a meaning of its own in a dataset; choose another name")
    return name


class Lessons:
    """Each method that changes something returns what it did, in words."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder = folder.expanduser().resolve()
        has_splits = any(list(folder.glob(f"{split}/*/")) for split in _SPLITS)
        if folder.is_file() or holds_scenes(folder) or has_splits or is_bundle(folder):
            raise UQError(f"{folder} holds something other than lessons; choose another folder")
        self._journal = Journal(folder)

    def content(self) -> Content:
        with self._journal.locked():
            photos = sorted(self._photos(), key=lambda photo: (photo.taught_at, photo))
            versions = {photo: _version(photo.path) for photo in photos}
            return Content(versions, self._choices(), self._base())

    def photos(self) -> list[Photo]:
        return list(self.content().photos)

    def chosen(self, ids: Sequence[str]) -> list[Photo]:
        by_id = {photo.id: photo for photo in self.photos()}
        if not by_id.keys() >= set(ids):
            raise UQError("that photo has been moved or removed meanwhile")
        return [by_id[one] for one in dict.fromkeys(ids)]

    def reviewed(self) -> set[str]:
        return {path.name for path in (self.folder / _REVIEWED).glob("*")}

    @property
    def latest_change(self) -> tuple[int, str] | None:
        """The number and description of the change that `undo` takes back."""
        with self._journal.locked():
            return self._journal.latest

    def build_on(self, base: Base) -> None:
        with self._journal.locked(to_write=True):
            if self._gives_way_to(base):
                self._note(base)

    def add(
        self,
        pictures: Mapping[str, Sequence[bytes]],
        corrected: Sequence[Photo] = (),
        reviewed: Sequence[str] = (),
        forgotten: Sequence[str] = (),
        base: Base | None = None,
        may_move: Callable[[bytes, str], bool] = lambda picture, label: True,
    ) -> str:
        """`pictures` holds PNG files by class. One that is here already moves to its class, if
        `may_move` lets it leave the one that it has.

        `corrected` show the same object as the first class's pictures, and move there too.
        `reviewed` names the flagged crops that they came from. Forgetting comes first.
        """
        classes = {class_name(name): some for name, some in pictures.items()}
        count = counted(sum(map(len, classes.values())), "photo")
        what = [f"forgetting {listed(map(_spoken, forgotten), 3)}"] * bool(forgotten)
        what += [f"teaching {count} as {listed(map(_spoken, classes), 3)}"] * bool(classes)
        with self._change(" and ".join(what) or "choosing the base") as change:
            if base and self._gives_way_to(base):
                change.remove(self.folder / _BASE)
                change.write(self.folder / _BASE, base.model_dump_json().encode())
            self._review(change, reviewed)
            staying = self._forget(change, forgotten)
            sizes = {len(picture) for some in classes.values() for picture in some}
            alike = (photo for photo in staying if photo.path.stat().st_size in sizes)
            here = {photo.path.read_bytes(): photo for photo in alike}
            named = {picture: name for name, some in classes.items() for picture in some}
            moving = {photo: next(iter(classes)) for photo in corrected if photo in staying}
            for picture, photo in here.items():
                name = named.get(picture, photo.label)
                if name != photo.label and may_move(picture, photo.label):
                    moving[photo] = name
            for photo, name in moving.items():
                change.move(photo, name)
            for picture in (picture for picture in named if picture not in here):
                change.write(change.free_name(named[picture], ".png"), picture)
        return change.said

    def propose(self, pictures: Sequence[bytes]) -> None:
        """For review on the page. They are no lessons until a person has named them."""
        with self._change(f"saving {counted(len(pictures), 'crop')} for review") as change:
            for picture in pictures:
                change.write(change.free_name(UNSORTED_FOLDER, ".png"), picture)

    def dismiss(self, crops: Sequence[str]) -> str:
        with self._change(f"dismissing {counted(len(crops), 'crop')}") as change:
            self._review(change, crops)
        return change.said

    def rename(self, ids: Sequence[str], name: str) -> str:
        """Into another class, which need not be new."""
        name = class_name(name)
        with self._change(f"renaming {counted(len(ids), 'photo')} to {_spoken(name)}") as change:
            for photo in self.chosen(ids):
                change.move(photo, name)
        return change.said

    def remove(self, ids: Sequence[str]) -> str:
        with self._change(f"removing {counted(len(ids), 'photo')}") as change:
            for photo in self.chosen(ids):
                change.remove(photo.path)
        return change.said

    def set_dropped(self, names: Sequence[str], is_dropped: bool) -> str:
        """Classes of the base bundle. The user's own photos of them stay."""
        what = f"{'dropping' if is_dropped else 'bringing back'} {listed(names, 3)}"
        with self._change(what) as change:
            others = set(self._choices().dropped) - set(names)
            self._choose(change, dropped=sorted(others.union(names if is_dropped else ())))
        return change.said

    def set_caution(self, caution: str) -> str:
        with self._change(f"setting caution to {caution}") as change:
            self._choose(
                change, caution=caution, cautions_chosen=self._choices().cautions_chosen + 1
            )
        return change.said

    def undo(self, number: int) -> str:
        with self._journal.locked(to_write=True):
            return f"Undone: {self._journal.undo(number)}."

    def _photos(self) -> Iterator[Photo]:
        for folder in self.folder.glob("*"):
            if folder.is_dir() and not is_junk(folder.name) and folder.name != UNSORTED_FOLDER:
                for path in list_files(folder, quietly=True):
                    if path.suffix.lower() in IMAGE_SUFFIXES:
                        yield Photo(label_for(folder.name), path)

    def _choices(self) -> Choices:
        path = self.folder / _CHOICES
        return validated(Choices, read_yaml(path), path) if path.exists() else Choices()

    def _base(self) -> Base | None:
        if (path := self.folder / _BASE).exists():
            return validated(Base, read_yaml(path), path)
        if (path := self.folder / HISTORY / "base.txt").exists():  # as version 0.1 noted it
            name = read_text(path).strip()
            base = Base(name=name, is_chosen=name != "general")
            with suppress(OSError, UQError):  # so that the history may be deleted
                self._note(base)
            return base
        return None

    def _gives_way_to(self, base: Base) -> bool:
        noted = self._base()
        return noted is None or (noted != base and (base.is_chosen or not noted.is_chosen))

    def _note(self, base: Base) -> None:
        with atomic_file(self.folder / _BASE) as scratch:
            scratch.write_text(base.model_dump_json(), "utf-8")

    def _choose(self, change: Draft, **news: object) -> None:
        choices = validated(Choices, self._choices().model_dump() | news, "a choice")
        if choices != self._choices():
            change.remove(self.folder / _CHOICES)
            change.write(self.folder / _CHOICES, choices.model_dump_json().encode())

    def _forget(self, change: Draft, names: Sequence[str]) -> list[Photo]:
        """Returns the photos that stay."""
        photos = list(self._photos())
        for photo in photos:
            if photo.label in names:
                change.remove(photo.path)
        self._choose(change, dropped=sorted({*self._choices().dropped, *names}))
        return [photo for photo in photos if photo.label not in names]

    def _review(self, change: Draft, crops: Sequence[str]) -> None:
        if self.reviewed().intersection(crops):
            raise UQError("that crop has left the queue meanwhile")
        for crop in crops:
            change.write(self.folder / _REVIEWED / crop, b"")

    @contextmanager
    def _change(self, description: str) -> Iterator[Draft]:
        with self._journal.locked(to_write=True):
            change = Draft(self.folder, self._journal.spare_folder(), description)
            try:
                yield change
                paths = (path.resolve() for move in change.moves for path in move)
                if not all(path.is_relative_to(self.folder) for path in paths):
                    raise UQError(f"a link leads out of {self.folder}; put the photos there")
                if change.moves:
                    self._journal.change(change.spare, description, change.moves)
            finally:
                self._journal.discard(change.spare)


def _version(path: Path) -> tuple[int, int, bool]:
    stat = path.stat()
    return stat.st_size, stat.st_mtime_ns, os.access(path, os.R_OK)


def _spoken(name: str) -> str:
    return "“never grasp”" if name == REFUSED else name
