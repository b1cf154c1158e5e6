"""Which lessons a node was given. It is noted on disk, so that it outlasts a restart."""

import os
from pathlib import Path

from uq_perception.errors import UQError
from uq_perception.io.files import atomic_file, state_file

NO_LESSONS = "none"


def linked_lessons(node_name: str) -> Path | None:
    name = os.fsdecode(_file(node_name).read_bytes()) if was_told(node_name) else NO_LESSONS
    return None if name == NO_LESSONS else Path(name)


def was_told(node_name: str) -> bool:
    """Which folder to follow, or to follow none."""
    return _file(node_name).exists()


def link_lessons(node_name: str, folder: Path | None) -> None:
    file = _file(node_name)
    try:
        if not was_told(node_name) or linked_lessons(node_name) != folder:
            with atomic_file(file) as scratch:
                scratch.write_bytes(os.fsencode(folder or NO_LESSONS))
    except OSError as error:
        raise UQError(
            f"cannot note the node's lessons in {file}: {error.strerror}; set ROS_HOME to a folder "
            "that can be written, or set the node's `lessons`"
        ) from None


def _file(node_name: str) -> Path:
    return state_file(f"lessons{node_name}.txt")
