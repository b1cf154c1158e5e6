"""Which lessons a node was given. It is noted on disk, so that it outlasts a restart."""

import os
from pathlib import Path

from uq_perception.errors import UQError
from uq_perception.io.files import atomic_file, state_file


def linked_lessons(node_name: str) -> Path | None:
    file = _file(node_name)
    return Path(os.fsdecode(file.read_bytes())) if file.exists() else None


def link_lessons(node_name: str, folder: Path | None) -> None:
    file = _file(node_name)
    try:
        if folder is None:
            file.unlink(missing_ok=True)
        elif linked_lessons(node_name) != folder:
            with atomic_file(file) as scratch:
                scratch.write_bytes(bytes(folder))
    except OSError as error:
        raise UQError(
            f"cannot note the node's lessons in {file}: {error.strerror}; set ROS_HOME to a folder "
            "that can be written, or set the node's `lessons`"
        ) from None


def _file(node_name: str) -> Path:
    return state_file(f"lessons{node_name}.txt")
