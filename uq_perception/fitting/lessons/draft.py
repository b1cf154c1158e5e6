"""A change to the lessons while it is being put together."""

import hashlib
import re
import time
from pathlib import Path
from typing import NamedTuple

from uq_perception.fitting.lessons.journal import Move
from uq_perception.io.files import atomic_file

_STAMP = re.compile(r"\d{19}\b ?")  # nanoseconds, at the start of a file's name


class Photo(NamedTuple):
    label: str
    path: Path

    @property
    def id(self) -> str:
        """The page knows a photo by this, and so can never name a file."""
        return hashlib.sha256(bytes(self.path)).hexdigest()[:20]

    @property
    def taught_at(self) -> int:
        """The newest word on an object counts. A file that was copied in has only its date."""
        stamp = _STAMP.match(self.path.name)
        return int(stamp[0]) if stamp else self.path.stat().st_mtime_ns


class Draft:
    """Collects the moves of one change. Files on their way in or out lie in `spare`."""

    def __init__(self, folder: Path, spare: Path, description: str) -> None:
        self._folder, self.spare, self._description = folder, spare, description
        self.moves: list[Move] = []

    @property
    def said(self) -> str:
        return f"Done: {self._description}." if self.moves else "That was so already."

    def free_name(self, name: str, suffix: str) -> Path:
        return self._folder / name / f"{time.time_ns() + len(self.moves)}{suffix}"

    def write(self, target: Path, content: bytes) -> None:
        self.moves.append((self.spare / f"{len(self.moves)}{target.suffix}", target))
        with atomic_file(self.moves[-1][0]) as scratch:
            scratch.write_bytes(content)

    def remove(self, path: Path) -> None:
        if path.exists():
            self.moves.append((path, self.spare / f"{len(self.moves)}{path.suffix}"))

    def move(self, photo: Photo, name: str) -> None:
        if photo.label != name:
            rest = f" {_STAMP.sub('', photo.path.stem, count=1)}".rstrip() + photo.path.suffix
            self.moves.append((photo.path, self.free_name(name, rest)))
