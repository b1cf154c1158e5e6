"""Checks on where a command writes. They run before the work, and protect the user's files."""

import os
import tempfile
from collections.abc import Iterable
from pathlib import Path

from uq_perception.errors import UQError

SIGNATURE = b"written by uq_perception"
_SEARCHED_BYTES = 1024  # at each end of a file


def check_writable(folder: Path) -> None:
    """A folder that need not exist yet."""
    nearest = next(p for p in (folder.absolute(), *folder.absolute().parents) if os.path.lexists(p))
    try:
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise UQError(f"cannot write in {folder}: {error.strerror}; choose another place") from None


def check_output(path: Path, signature: bytes = SIGNATURE, inputs: Iterable[Path] = ()) -> None:
    """A file may be replaced only if it is our own earlier output, and is not being read."""
    path = path.parent.resolve() / path.name  # or `new/../file` would seem not to exist
    if path.exists() and any(path.samefile(source) for source in inputs):
        raise UQError(f"{path} is this command's input; choose another name for the output")
    if not is_ours_or_free(path, signature):
        raise UQError(f"{path} exists and is no output of ours; move it, or choose another name")
    check_writable(path.parent)


def is_ours_or_free(path: Path, signature: bytes = SIGNATURE) -> bool:
    if not path.is_file():
        return not os.path.lexists(path)
    with path.open("rb") as file:
        start = file.read(_SEARCHED_BYTES)
        file.seek(-len(start), os.SEEK_END)
        return not start or signature in start or signature in file.read()
