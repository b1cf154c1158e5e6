"""Changes to a folder as lists of renames, each of which happens whole and can be undone.

A change is written down before any file moves, and nothing is ever deleted. So a full disk stops
a change before it begins, and one that a kill interrupts is finished by whoever comes next.
"""

import os
import shutil
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from uq_perception.errors import UQError
from uq_perception.io.files import atomic_file, locked_folder
from uq_perception.io.outputs import check_writable
from uq_perception.io.text import Schema, validated

HISTORY = ".history"  # hidden, so that no reader of datasets looks into it
_DONE, _DOING, _UNDOING = "done.json", "doing.json", "undoing.json"
_PATIENCE = 2.0  # seconds; a program that is stopped must not keep the lessons from a node

Move = tuple[Path, Path]


class Change(Schema):
    description: str
    moves: tuple[Move, ...]  # within the folder


class Journal:
    """Everything happens within `locked`."""

    def __init__(self, folder: Path, on_moved: Callable[[Sequence[Move]], None]) -> None:
        """`on_moved` is part of each change, so after a kill it is called again."""
        self._folder, self._history, self._on_moved = folder, folder / HISTORY, on_moved
        self._holder = threading.local()

    @contextmanager
    def locked(self, to_write: bool = False) -> Iterator[None]:
        """Against other threads and processes. Reading makes no folder."""
        if to_write:
            check_writable(self._folder)
        if getattr(self._holder, "has_lock", False) or not (to_write or self._folder.exists()):
            yield
            return
        with locked_folder(self._folder, _PATIENCE * (10 if to_write else 1)) as is_ours:
            if to_write and not is_ours:
                raise UQError(
                    f"another program keeps {self._folder} locked; end it, or let it go on"
                )
            self._holder.has_lock = True
            try:
                if is_ours:
                    self._finish()
                yield
            finally:
                self._holder.has_lock = False

    @property
    def latest(self) -> tuple[int, str] | None:
        """The number and description of the change that `undo` takes back."""
        numbers = self._numbers(_DONE)
        return (numbers[-1], self._read(numbers[-1], _DONE).description) if numbers else None

    def spare_folder(self) -> Path:
        """The next change's own: for files on their way in, and for those that it removes."""
        taken = (int(path.name) for path in self._history.glob("*") if path.name.isdecimal())
        folder = self._history / str(max(taken, default=0) + 1)
        folder.mkdir(parents=True)
        return folder

    def change(self, spare: Path, description: str, moves: Sequence[Move]) -> None:
        for _, target in moves:
            target.parent.mkdir(exist_ok=True)  # which may need room on the disk
        within = [[path.relative_to(self._folder) for path in move] for move in moves]
        record = validated(Change, {"description": description, "moves": within}, "a change")
        with atomic_file(spare / _DOING) as scratch:
            scratch.write_text(record.model_dump_json(), "utf-8")
        self._finish()

    def discard(self, spare: Path) -> None:
        """A spare folder for which no change could be written down."""
        if not any((spare / record).exists() for record in (_DONE, _DOING)):
            shutil.rmtree(spare, ignore_errors=True)

    def undo(self, number: int) -> str:
        """Returns the change's description."""
        if not (latest := self.latest) or latest[0] != number:
            raise UQError("the lessons have changed since; look at them, and undo again")
        (self._history / str(number) / _DONE).rename(self._history / str(number) / _UNDOING)
        self._finish()
        return latest[1]

    def _finish(self) -> None:
        for number in self._numbers(_DOING):
            self._move(self._read(number, _DOING).moves)
            (self._history / str(number) / _DOING).rename(self._history / str(number) / _DONE)
        for number in self._numbers(_UNDOING):
            self._move([move[::-1] for move in self._read(number, _UNDOING).moves[::-1]])
            (self._history / str(number) / _UNDOING).unlink()

    def _move(self, moves: Sequence[Move]) -> None:
        """A file that has moved already, or that a person has taken away, is passed over."""
        for move in moves:
            source, target = (self._folder / path for path in move)
            if os.path.lexists(source) and not target.exists():
                target.parent.mkdir(parents=True, exist_ok=True)
                source.rename(target)
            with suppress(OSError):  # unless it is empty now
                if source.parent != self._folder:
                    source.parent.rmdir()
        self._on_moved(moves)

    def _numbers(self, record: str) -> list[int]:
        names = (path.parent.name for path in self._history.glob(f"*/{record}"))
        return sorted(int(name) for name in names if name.isdecimal())

    def _read(self, number: int, record: str) -> Change:
        path = self._history / str(number) / record
        try:
            change = Change.model_validate_json(path.read_bytes())
        except ValueError:
            raise UQError(f"{path} is damaged; delete it, and only its Undo is lost") from None
        if any(p.is_absolute() or ".." in p.parts for move in change.moves for p in move):
            raise UQError(f"{path} names a file outside {self._folder}; delete it")
        return change
