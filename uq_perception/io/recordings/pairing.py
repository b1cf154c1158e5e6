"""Finds the message that belongs to an image, for bags and live topics alike."""

from collections import deque
from typing import Any

SAME_MOMENT_NS = 20_000_000  # a camera stamps its colour and its depth this near


def stamp_ns(header: Any) -> int:
    return nanoseconds(header.stamp)


def nanoseconds(time: Any) -> int:
    """Of a Time or a Duration message."""
    return int(time.sec) * 10**9 + int(time.nanosec)


class Companions:
    """The newest messages of one topic."""

    def __init__(self, kept: int, tolerance_ns: int = SAME_MOMENT_NS) -> None:
        self._messages: deque[tuple[int, Any]] = deque(maxlen=kept)
        self._tolerance_ns = tolerance_ns

    def add(self, message: Any, recorded_ns: int = 0) -> None:
        """A bag's message that has no stamp is timed by when it was recorded."""
        self._messages.append((stamp_ns(message.header) or recorded_ns, message))

    def has_reached(self, time_ns: int) -> bool:
        """Whether no later message could be nearer."""
        return bool(self._messages) and self._messages[-1][0] >= time_ns

    def of(self, time_ns: int) -> Any:
        """The nearest in time, or None if none is near enough."""
        gaps = {abs(stamp - time_ns): message for stamp, message in self._messages}
        return gaps[min(gaps)] if gaps and min(gaps) <= self._tolerance_ns else None
