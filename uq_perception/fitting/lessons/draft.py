"""A change to the lessons while it is being put together."""

import hashlib
import time
from pathlib import Path
from typing import NamedTuple

from uq_perception.fitting.lessons.journal import Move
from uq_perception.io.files import atomic_file


class Photo(NamedTuple):
    label: str
    path: Path

    @property
    def id(self) -> str:
        """The page knows a photo by this, and so can never name a file."""
        return hashlib.sha256(bytes(self.path)).hexdigest()[:20]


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
            target = self._folder / name / photo.path.name
            is_taken = target.exists() or any(target == other for _, other in self.moves)
            self.moves.append(
                (photo.path, self.free_name(name, target.suffix) if is_taken else target)
            )
