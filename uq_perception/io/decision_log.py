"""The file of the decision log: a line of JSON for each object, and small pictures beside it.

Each line ends in spaces, so that a later verdict or outcome can be written over it. That needs no
new room on the disk, and a kill leaves either the old line or the new one.
"""

import errno
import fcntl
import logging
import os
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, ValidationError

from uq_perception.errors import UQError, counted

logger = logging.getLogger(__name__)

_SPARE = 160  # bytes by which a line may grow
_BLOCK = 4096  # bytes that a file takes at least
_START = '{"time":'
_DISK_FULL, _NOT_OPEN = (errno.ENOSPC, errno.EDQUOT), -1


class Line(BaseModel):
    time: datetime  # when it was first seen, with the robot's time zone
    stamp: float  # of that image
    id: int
    label: str
    verdict: str  # accepted or skipped
    reason: str
    model: str
    outcome: str | None = None  # of a pick: picked, or why not
    picture: str | None = None  # from the log's folder


class Written(NamedTuple):
    generation: int
    offset: int
    length: int


def older_part(path: Path) -> Path:
    return path.with_name(f"{path.name}.1")


def read_log(path: Path) -> Iterator[Line]:
    for part in [older_part(path)] * older_part(path).exists() + [path]:
        yield from _read(part)


def _read(path: Path) -> Iterator[Line]:
    """Line by line, so that no other thread waits long. Damaged lines are counted in a warning."""
    damaged, is_ours = 0, False
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            # A power cut can leave zeros in the place of the last lines.
            for text in filter(None, (raw.strip("\0 \n") for raw in file)):
                is_ours |= text.startswith(_START)
                try:
                    yield Line.model_validate_json(text)
                    is_ours = True
                except ValidationError:
                    damaged += 1
    except OSError as error:
        raise UQError(f"cannot read {path}: {error.strerror}") from None
    if damaged and not is_ours:
        raise UQError(f"{path} is no decision log in UTF-8; name another file")
    if damaged:
        logger.warning("%s: left out %s", path, counted(damaged, "damaged line"))


class LogFile:
    """At half of `max_bytes`, pictures included, it takes the place of its older part."""

    def __init__(self, path: Path, max_bytes: float) -> None:
        self._path, self._half = path.expanduser().resolve(), max_bytes / 2
        self._spare, self._generation = _SPARE + len(os.fsencode(path.name)), 0
        self._pictures = self._path.with_name(f"{self._path.name}.pictures")
        if older_part(self._path).exists():
            next(_read(older_part(self._path)), None)  # it must be ours, since we will replace it
        self._file, self._older_generation = _NOT_OPEN, _NOT_OPEN
        try:
            self._file = self._opened()
        except OSError as error:  # on a full disk the node runs, and `write` tries again
            if error.errno not in _DISK_FULL:
                raise

    def picture_name(self, line: Line) -> str:
        return f"{self._pictures.name}/{line.time:%Y%m%d-%H%M%S-%f}-{line.id}.jpg"

    def write(self, line: Line, earlier: Written | None) -> Written:
        """Raises OSError, and then leaves no part of a new line behind."""
        text = line.model_dump_json().encode()
        if not self._is_in_place():
            self._reopen()
        end = os.fstat(self._file).st_size
        if earlier and earlier.generation == self._older_generation:
            with suppress(FileNotFoundError), older_part(self._path).open("r+b") as older:
                if len(text) < earlier.length:
                    os.pwrite(older.fileno(), text.ljust(earlier.length - 1), earlier.offset)
        if earlier and (earlier.generation != self._generation or earlier.offset >= end):
            return earlier
        if earlier and len(text) < earlier.length:
            os.pwrite(self._file, text.ljust(earlier.length - 1), earlier.offset)
            return earlier
        if earlier:  # a very long label does not fit
            os.pwrite(self._file, b" " * (earlier.length - 1), earlier.offset)
        text += b" " * self._spare + b"\n"
        if end and end + self._picture_bytes + len(text) + _BLOCK > self._half:
            self._begin_anew()
            end = 0
        try:
            if os.pwrite(self._file, text, end) < len(text):
                raise OSError("the disk is full")
        except OSError:
            os.ftruncate(self._file, end)
            raise
        return Written(self._generation, end, len(text))

    def save_picture(self, name: str, jpeg: bytes, of: Written) -> None:
        if of.generation not in (self._generation, self._older_generation):
            return
        path = self._path.parent / name
        try:
            self._pictures.mkdir(exist_ok=True)
            path.write_bytes(jpeg)
        except OSError:
            with suppress(OSError):
                path.unlink()
            raise
        self._picture_bytes += max(len(jpeg), _BLOCK)

    def sync(self) -> None:
        os.fsync(self._file)

    def close(self) -> None:
        if self._file != _NOT_OPEN:
            os.close(self._file)

    def _is_in_place(self) -> bool:
        """Someone may have moved it away."""
        with suppress(OSError):
            return self._path.stat().st_ino == os.fstat(self._file).st_ino
        return False

    def _opened(self) -> int:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        file = os.open(self._path, os.O_RDWR | os.O_CREAT | os.O_CLOEXEC, 0o666)
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            pictures = [self._picture_of(line) for line in _read(self._path)]
        except (BlockingIOError, UQError) as error:
            os.close(file)
            taken = UQError(f"another node writes {self._path}; give each its own decision_log")
            raise (error if isinstance(error, UQError) else taken) from None
        self._picture_bytes = sum(
            max(x.stat().st_size, _BLOCK) for x in pictures if x and x.exists()
        )
        end = os.fstat(file).st_size
        if end and os.pread(file, 1, end - 1) != b"\n":  # as after a power cut
            with suppress(OSError):
                os.pwrite(file, b"\n", end)
        return file

    def _reopen(self) -> None:
        file = self._opened()
        self.close()
        self._file, self._generation = file, self._generation + 1

    def _begin_anew(self) -> None:
        older = older_part(self._path)
        for line in _read(older) if older.exists() else ():
            with suppress(FileNotFoundError):
                if picture := self._picture_of(line):
                    picture.unlink()
        self._path.replace(older)
        self._older_generation = self._generation
        self._reopen()

    def _picture_of(self, line: Line) -> Path | None:
        return self._pictures / Path(line.picture).name if line.picture else None
