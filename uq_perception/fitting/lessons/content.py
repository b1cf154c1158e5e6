"""What a folder of lessons holds at one moment, and what is wrong with it."""

import hashlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, NamedTuple, TypeVar

import yaml
from pydantic import Field

from uq_perception.errors import UQError, listed
from uq_perception.fitting.lessons.draft import Photo
from uq_perception.fitting.lessons.migrate import stored_text
from uq_perception.flag.limits import Caution
from uq_perception.geometry.region import Region
from uq_perception.io.datasets.class_folders import (
    FINDER_FOLDER,
    LESSON_SUFFIXES,
    OWN_FOLDERS,
    check_not_too_high,
    label_of_folder,
)
from uq_perception.io.datasets.dataset import REFUSED
from uq_perception.io.images import NOTE_SUFFIXES, is_junk, list_files
from uq_perception.io.text import Schema, validated

CHOICES, BASE = "choices.json", "base.json"
MIN_HEIGHT_MM, MAX_HEIGHT_MM = 0.5, 500

Height = Annotated[float, Field(ge=MIN_HEIGHT_MM, le=MAX_HEIGHT_MM)]
Record = TypeVar("Record", bound=Schema)


class Choices(Schema):
    dropped: tuple[str, ...] = ()  # classes of the base bundle
    caution: Caution | None = None
    cautions_chosen: int = 0  # the same again must still overrule a parameter that was set since
    region: Region = ()
    heights_mm: dict[str, Height] = {}  # noqa: RUF012


class Base(Schema):
    """The bundle that the lessons build on. Unless it was chosen, a node's own comes first."""

    name: str
    is_chosen: bool


class Content(NamedTuple):
    photos: dict[Photo, str]  # each with its SHA-256
    choices: Choices = Choices()
    base: Base | None = None
    finder: dict[Path, str] = {}  # noqa: RUF012  (the files of a tuned one, likewise)
    faults: tuple[str, ...] = ()  # while there are any, nothing may be granted

    @property
    def is_empty(self) -> bool:
        return not (self.photos or self.choices.dropped or self.choices.heights_mm or self.finder)

    @property
    def bans(self) -> dict[Path, str]:
        return {photo.path: x for photo, x in self.photos.items() if photo.label == REFUSED}

    @property
    def revision(self) -> str:
        """Changes with whatever changes the bundle. It is empty while there are no lessons."""
        photos = [(photo.label, photo.path.name, x) for photo, x in self.photos.items()]
        heights = sorted(self.choices.heights_mm.items())
        text = ascii((photos, self.choices.dropped, sorted(self.finder.values()), *heights))
        return "" if self.is_empty else hashlib.sha256(text.encode()).hexdigest()[:16]


class Scanner:
    """Reads a file again only when it has changed."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._digests: dict[Path, tuple[object, str]] = {}

    def scan(self) -> Content:
        faults: list[str] = []
        photos = {
            photo: digest
            for photo in sorted(self._photos(faults), key=lambda one: (one.path.name, one.label))
            if (digest := self._digest(photo.path, faults))
        }
        files = sorted((self._folder / FINDER_FOLDER).glob("[!.]*"))
        finder = {path: digest for path in files if (digest := self._digest(path, faults))}
        choices, base = self._record(Choices, CHOICES, faults), self._record(Base, BASE, faults)
        return Content(photos, choices or Choices(), base, finder, tuple(faults))

    def _photos(self, faults: list[str]) -> Iterator[Photo]:
        for entry in self._folder.glob("*"):
            if is_junk(entry.name) or entry.name in OWN_FOLDERS or entry.is_file():
                continue
            if not (entry.is_dir() and os.access(entry, os.R_OK | os.X_OK)):
                faults.append(f"{entry} cannot be read")
                continue
            label, files = label_of_folder(entry.name), list_files(entry, quietly=True)
            try:
                check_not_too_high(entry, files)
            except UQError as error:
                faults.append(str(error))
                continue
            others = [x for x in files if x.suffix.lower() not in LESSON_SUFFIXES | NOTE_SUFFIXES]
            if label == REFUSED and others:
                faults.append(f"{listed(others, 3)} is no picture or video that we read")
            yield from (Photo(label, x) for x in files if x.suffix.lower() in LESSON_SUFFIXES)

    def _digest(self, path: Path, faults: list[str]) -> str:
        try:
            stat = path.stat()
            version = stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns, stat.st_ino
            if self._digests.get(path, (None,))[0] != version:
                self._digests[path] = version, hashlib.sha256(path.read_bytes()).hexdigest()
        except OSError as error:
            faults.append(f"{path} cannot be read: {error.strerror}")
            return ""
        return self._digests[path][1]

    def _record(self, kind: type[Record], name: str, faults: list[str]) -> Record | None:
        try:
            text = stored_text(self._folder, name)
            return (
                None
                if text is None
                else validated(kind, yaml.safe_load(text.expandtabs()), self._folder / name)
            )
        except UQError as error:
            faults.append(str(error))
        except yaml.YAMLError:
            faults.append(f"{self._folder / name} is damaged")
        return None
