"""A frame with too many objects is refused whole, since any that was left out is an obstacle."""

from uq_perception.errors import FrameError

MAX_OBJECTS = 100


def check_count(count: int) -> None:
    if count > MAX_OBJECTS:
        raise FrameError(f"{count} objects are over the limit of {MAX_OBJECTS} a frame")


def too_crowded() -> FrameError:
    return FrameError(f"the table is too crowded: the limit is {MAX_OBJECTS} objects")
