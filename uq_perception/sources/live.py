"""Hands the newest image, with its depth, from the ROS thread to the worker."""

import threading
import time
from collections import deque
from typing import Any

from uq_perception.sources.frame import Frame, stamp_ns

_SAME_MOMENT_NS = 20_000_000
_DEPTH_PATIENCE = 0.15  # seconds for which an image waits for its depth
_KEPT = 6


class LiveFrames:
    def __init__(self) -> None:
        self.info: Any = None
        self.expects_depth = False
        self.received = self.dropped = 0
        self.last_arrival = time.monotonic()
        self._changed = threading.Condition()
        self._images: deque[tuple[float, Any]] = deque()
        self._depths: deque[Any] = deque(maxlen=_KEPT)
        self._closed = False

    def put_image(self, message: Any) -> None:
        with self._changed:
            self.received, self.last_arrival = self.received + 1, time.monotonic()
            self._images.append((self.last_arrival, message))
            if len(self._images) > _KEPT:
                self._drop(1)
            self._changed.notify()

    def put_depth(self, message: Any) -> None:
        with self._changed:
            self._depths.append(message)
            self._changed.notify()

    def put_info(self, message: Any) -> None:
        self.info = message

    @property
    def has_image(self) -> bool:
        return bool(self._images)

    def take(self) -> Frame | None:
        """Waits for a frame. None once closed."""
        with self._changed:
            while not self._closed:
                for index, (arrival, image) in reversed(list(enumerate(self._images))):
                    depth = self._depth_for(image)
                    overdue = time.monotonic() - arrival > _DEPTH_PATIENCE
                    if depth or overdue or not self.expects_depth:
                        self._drop(index)
                        self._images.popleft()
                        stamp = stamp_ns(image.header)
                        return Frame("camera", stamp, message=image, depth=depth, info=self.info)
                self._changed.wait(_DEPTH_PATIENCE / 3 if self._images else None)
            return None

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify()

    def _drop(self, count: int) -> None:
        for _ in range(count):
            self._images.popleft()
        self.dropped += count

    def _depth_for(self, image: Any) -> Any:
        gaps = {abs(stamp_ns(d.header) - stamp_ns(image.header)): d for d in self._depths}
        return gaps[min(gaps)] if gaps and min(gaps) <= _SAME_MOMENT_NS else None
