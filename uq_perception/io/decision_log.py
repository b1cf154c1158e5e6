"""The file of the decision log: a line of JSON for each object, and small pictures beside it.

Each line ends in spaces, so that a later verdict or outcome can be written over it. That needs no
new room on the disk, and a kill leaves either the old line or the new one.
"""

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
from uq_perception.io.text import read_text

logger = logging.getLogger(__name__)

_SPARE = 160  # bytes by which a line may grow
_BLOCK = 4096  # bytes that a file takes at least
_LARGEST, _START = 1 << 30, '{"time":'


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


def _read(path: Path) -> list[Line]:
    """A line that a power cut has damaged is counted in a warning."""
    lines = list(_lines_of(path))
    if lines and not any(lines) and not read_text(path, _LARGEST).startswith(_START):
        raise UQError(f"{path} is no decision log; name another file")
    if damaged := lines.count(None):
        logger.warning("%s: left out %s", path, counted(damaged, "damaged line"))
    return list(filter(None, lines))


def _lines_of(path: Path) -> Iterator[Line | None]:
    for text in filter(str.strip, read_text(path, _LARGEST).split("\n")):
        try:
            yield Line.model_validate_json(text)
        except ValidationError:
            yield None


class LogFile:
    """At half of `max_bytes`, pictures included, it takes the place of its older part."""

    def __init__(self, path: Path, max_bytes: float) -> None:
        self._path, self._half = path.expanduser().resolve(), max_bytes / 2
        self._spare, self._generation = _SPARE + len(os.fsencode(path.name)), 0
        self._pictures = self._path.with_name(f"{self._path.name}.pictures")
        if older_part(self._path).exists():
            _read(older_part(self._path))  # since we will replace it
        self._file = self._opened()

    def picture_name(self, line: Line) -> str:
        return f"{self._pictures.name}/{line.time:%Y%m%d-%H%M%S-%f}-{line.id}.jpg"

    def write(self, line: Line, earlier: Written | None) -> Written:
        """Raises OSError, and then leaves no part of a new line behind."""
        text = line.model_dump_json().encode()
        if not self._path.exists() or self._path.stat().st_ino != os.fstat(self._file).st_ino:
            self._reopen()  # someone has moved it away
        end = os.fstat(self._file).st_size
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
        if of.generation != self._generation:
            return
        path = self._path.parent / name
        try:
            self._pictures.mkdir(exist_ok=True)
            path.write_bytes(jpeg)
        except OSError:
            path.unlink(missing_ok=True)
            raise
        self._picture_bytes += max(len(jpeg), _BLOCK)

    def sync(self) -> None:
        os.fsync(self._file)

    def close(self) -> None:
        os.close(self._file)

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
        earlier, self._file = self._file, self._opened()
        self._generation += 1
        os.close(earlier)

    def _begin_anew(self) -> None:
        older = older_part(self._path)
        for line in filter(None, _lines_of(older)) if older.exists() else ():
            with suppress(FileNotFoundError):
                if picture := self._picture_of(line):
                    picture.unlink()
        self._path.replace(older)
        self._reopen()

    def _picture_of(self, line: Line) -> Path | None:
        return self._pictures / Path(line.picture).name if line.picture else None
