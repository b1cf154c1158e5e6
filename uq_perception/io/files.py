"""Writing files so that a crash loses nothing, and finding the files that ship with us."""

import fcntl
import math
import os
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from uq_perception.errors import UQError


@contextmanager
def atomic_file(path: Path, ending: str = "") -> Iterator[Path]:
    """Yield a scratch path that replaces `path` only once it is written whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{path.name}.{os.getpid()}.tmp{ending}")
    try:
        yield scratch
        _flush(scratch)
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


@contextmanager
def locked_folder(folder: Path, patience: float = math.inf) -> Iterator[bool]:
    """Waits so many seconds for whoever has it, and says whether it is ours. A kill lets it go."""
    deadline, is_ours = time.monotonic() + patience, False
    with ExitStack() as stack:
        with suppress(OSError):  # where no folder can be made, nothing can be written either
            folder.mkdir(parents=True, exist_ok=True)
            descriptor = os.open(folder, os.O_RDONLY)
            stack.callback(os.close, descriptor)
            while not (is_ours := _has_locked(descriptor)) and time.monotonic() < deadline:
                time.sleep(0.01)
        yield is_ours


def _has_locked(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def state_file(name: str) -> Path:
    """For what a node must remember over a restart."""
    home = Path(os.environ.get("ROS_HOME") or "~/.ros").expanduser()
    return home / "uq_perception" / name.replace("/", ".")


def _flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def shipped(relative: str) -> Path:
    """A file or folder of ours under models/, config/ or launch/, however we were installed."""
    package = Path(__file__).resolve().parents[1]
    prefixes = [*list(package.parents)[:5], Path(sys.prefix)]
    prefixes += [Path(p) for p in os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep) if p]
    roots = [prefix / "share" / "uq_perception" for prefix in prefixes]
    if (package.parent / "package.xml").exists():
        roots.insert(0, package.parent)
    for root in roots:
        if (root / relative).exists():
            return root / relative
    raise UQError(f"{relative} is missing from this install; install uq_perception again")


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "uq_perception"
