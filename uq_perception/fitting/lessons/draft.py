"""A change to the lessons while it is being put together."""

import hashlib
import os
import re
import time
from pathlib import Path
from typing import NamedTuple

from uq_perception.fitting.lessons.journal import Move
from uq_perception.io.datasets.class_folders import folder_for
from uq_perception.io.files import atomic_file

_STAMP = re.compile(r"\d{19}\b ?")  # nanoseconds, at the start of a file's name
_LONGEST = 50  # characters of it that are kept


class Photo(NamedTuple):
    label: str
    path: Path

    @property
    def id(self) -> str:
        """The page knows a photo by this, and so can never name a file."""
        return hashlib.sha256(bytes(self.path)).hexdigest()[:20]

    @property
    def title(self) -> str:
        """Without its stamp, where that leaves the name of the file that it came from."""
        rest = _STAMP.sub("", self.path.stem, count=1)
        return f"{self.label}/{rest if rest and rest != self.path.stem else self.path.name}"


class Draft:
    """Collects the moves of one change. Files on their way in or out lie in `spare`."""

    def __init__(self, folder: Path, spare: Path, description: str) -> None:
        self._folder, self.spare, self._description = folder, spare, description
        self.moves: list[Move] = []

    @property
    def said(self) -> str:
        return f"Done: {self._description}." if self.moves else "That was so already."

    def free_name(self, label: str, suffix: str, source: str = "") -> Path:
        """`source` is the file that it comes from, whose name it keeps for a person."""
        rest = re.sub(r"[^\w .#-]", "_", _STAMP.sub("", Path(source).name, count=1))[-_LONGEST:]
        name = f"{time.time_ns() + len(self.moves)} {rest.removeprefix(suffix)}".rstrip()
        return self._folder / folder_for(label) / f"{name}{suffix}"

    def write(self, target: Path, content: bytes) -> None:
        self.moves.append((self.spare / f"{len(self.moves)}{target.suffix}", target))
        with atomic_file(self.moves[-1][0]) as scratch:
            scratch.write_bytes(content)

    def remove(self, path: Path) -> None:
        if os.path.lexists(path):
            self.moves.append((path, self.spare / f"{len(self.moves)}{path.suffix}"))

    def replace(self, target: Path, content: bytes) -> None:
        self.remove(target)
        self.write(target, content)

    def move(self, photo: Photo, name: str) -> None:
        if photo.label != name:
            target = self.free_name(name, photo.path.suffix, photo.path.stem)
            self.moves.append((photo.path, target))
