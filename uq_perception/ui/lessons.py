"""What a person has taught on the page, kept as class folders that any command can read."""

import hashlib
import threading
import time
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from uq_perception.errors import UQError
from uq_perception.io.datasets.class_folders import UNSORTED_FOLDER
from uq_perception.io.datasets.dataset import REFUSED, SPLIT_NAMES
from uq_perception.io.datasets.loading import OTHER_LABELS, holds_scenes
from uq_perception.io.files import atomic_file
from uq_perception.io.images import IMAGE_SUFFIXES, is_junk, list_files, natural_order
from uq_perception.io.outputs import check_writable
from uq_perception.ui.journal import Journal, Move

MAX_NAME = 60  # characters
_REVIEWED = ".reviewed"  # an empty file for each flagged crop that has left the queue
_SPLITS = {alias for aliases in SPLIT_NAMES.values() for alias in aliases}


class Photo(NamedTuple):
    label: str
    path: Path

    @property
    def id(self) -> str:
        """The page knows a photo by this, and so can never name a file."""
        return hashlib.sha256(bytes(self.path)).hexdigest()[:20]


def class_name(given: str) -> str:
    """A name is also a folder's, which must lie among the lessons and be read as a class."""
    name = unicodedata.normalize("NFC", " ".join(given.split()))
    if not 0 < len(name) <= MAX_NAME or not name.isprintable():
        raise UQError(f"a name needs 1 to {MAX_NAME} printable characters")
    if "/" in name or "\\" in name or name.startswith("."):
        raise UQError("a name cannot hold / or \\, or begin with a dot")
    if is_junk(name) or name.lower() in {UNSORTED_FOLDER, *_SPLITS} or OTHER_LABELS.match(name):
        raise UQError(f"'{name}' has a meaning of its own in a dataset; choose another name")
    return name


class Lessons:
    def __init__(self, folder: Path) -> None:
        self.folder = folder = folder.expanduser().resolve()
        check_writable(folder)
        if holds_scenes(folder) or any(list(folder.glob(f"{split}/*/")) for split in _SPLITS):
            raise UQError(f"{folder} holds a dataset of another layout; give other --lessons")
        self._journal, self._lock = Journal(folder), threading.RLock()
        self.revision = 0  # grows with every change
        self.latest_change = self._journal.latest

    def photos(self) -> list[Photo]:
        with self._lock:
            return [
                Photo(unicodedata.normalize("NFC", folder.name), path)
                for folder in sorted(self.folder.iterdir(), key=natural_order)
                if folder.is_dir() and not is_junk(folder.name) and folder.name != UNSORTED_FOLDER
                for path in list_files(folder, quietly=True)
                if path.suffix.lower() in IMAGE_SUFFIXES
            ]

    def chosen(self, ids: Sequence[str]) -> list[Photo]:
        by_id = {photo.id: photo for photo in self.photos()}
        if not by_id.keys() >= set(ids):
            raise UQError("that photo has been moved or removed meanwhile")
        return [by_id[one] for one in dict.fromkeys(ids)]

    def reviewed(self) -> set[str]:
        return {path.name for path in (self.folder / _REVIEWED).glob("*")}

    def add(self, name: str, pictures: Sequence[bytes], reviewed: Sequence[str] = ()) -> None:
        """`pictures` are PNG files. `reviewed` names the flagged crops that they came from."""
        folder, now = self.folder / class_name(name), time.time_ns()
        files = {folder / f"{now + row}.png": picture for row, picture in enumerate(pictures)}
        files |= {self.folder / _REVIEWED / crop: b"" for crop in reviewed}
        self._write(f"teaching {_photos(len(pictures))} as {_spoken(folder.name)}", files)

    def dismiss(self, crops: Sequence[str]) -> None:
        files = {self.folder / _REVIEWED / crop: b"" for crop in crops}
        self._write(f"dismissing {_photos(len(crops))}", files)

    def rename(self, ids: Sequence[str], name: str) -> None:
        """Into another class, which need not be new."""
        folder = self.folder / class_name(name)
        with self._change(f"renaming {_photos(len(ids))} to {_spoken(folder.name)}") as (_, moves):
            taken = set(folder.glob("*"))
            for row, photo in enumerate(self.chosen(ids)):
                target = folder / photo.path.name
                if target in taken:
                    target = folder / f"{time.time_ns() + row}{photo.path.suffix}"
                taken.add(target)
                moves.append((photo.path, target))

    def remove(self, ids: Sequence[str]) -> None:
        with self._change(f"removing {_photos(len(ids))}") as (spare, moves):
            for row, photo in enumerate(self.chosen(ids)):
                moves.append((photo.path, spare / f"{row}{photo.path.suffix}"))

    def undo(self, number: int) -> None:
        with self._lock:
            self._journal.undo(number)
            self._note_change()

    def close(self) -> None:
        self._journal.close()

    def _write(self, description: str, files: Mapping[Path, bytes]) -> None:
        with self._change(description) as (spare, moves):
            for row, (target, content) in enumerate(files.items()):
                moves.append((spare / f"{row}{target.suffix}", target))
                with atomic_file(moves[-1][0]) as scratch:
                    scratch.write_bytes(content)

    @contextmanager
    def _change(self, description: str) -> Iterator[tuple[Path, list[Move]]]:
        with self._lock:
            spare = self._journal.spare_folder()
            moves: list[Move] = []
            try:
                yield spare, moves
                if not all(path.resolve().is_relative_to(self.folder) for m in moves for path in m):
                    raise UQError(f"a link leads out of {self.folder}; put the photos there")
                self._journal.change(spare, description, moves)
            finally:
                self._journal.discard(spare)
            self._note_change()

    def _note_change(self) -> None:
        self.latest_change = self._journal.latest
        self.revision += 1


def _photos(count: int) -> str:
    return "1 photo" if count == 1 else f"{count} photos"


def _spoken(name: str) -> str:
    return "never to be grasped" if name == REFUSED else name
