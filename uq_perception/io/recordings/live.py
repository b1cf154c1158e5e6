"""Hands the newest image, with what belongs to it, from the ROS thread to the worker."""

import threading
import time
from collections import deque
from typing import Any

from uq_perception.io.recordings.frame import Frame
from uq_perception.io.recordings.pairing import Companions, stamp_ns

_DEPTH_PATIENCE = 0.15  # seconds for which an image waits for its depth
_KEPT, _KEPT_FOR_RESULTS = 12, 45  # images
_SAME_IMAGE_NS = 1_000_000  # a detector copies its image's stamp


class LiveFrames:
    def __init__(self, needs_detections: bool = False, looks_back: bool = False) -> None:
        self.info: Any = None
        self.expects_depth = False  # once true it stays so: depth that has stopped is missed
        self.received = self.dropped = 0
        self.last_arrival = self.last_paired = time.monotonic()
        self._kept = _KEPT_FOR_RESULTS if needs_detections or looks_back else _KEPT
        self._changed = threading.Condition()
        self._images: deque[tuple[float, Any]] = deque()
        self._depths = Companions(self._kept)
        self._detections = Companions(self._kept, _SAME_IMAGE_NS) if needs_detections else None
        self._closed = False

    def put_image(self, message: Any) -> None:
        with self._changed:
            self.received, self.last_arrival = self.received + 1, time.monotonic()
            self._images.append((self.last_arrival, message))
            if len(self._images) > self._kept:
                self._drop(1)
            self._changed.notify()

    def put_depth(self, message: Any) -> None:
        with self._changed:
            self.expects_depth = True
            self._depths.add(message)
            self._changed.notify()

    def put_detections(self, message: Any) -> None:
        assert self._detections
        with self._changed:
            self._detections.add(message)
            self._changed.notify()

    def put_info(self, message: Any) -> None:
        self.info = message

    def poll(self) -> Frame | None:
        """The newest image that has all that it waits for. Older ones are dropped."""
        with self._changed:
            for index, (arrival, image) in reversed(list(enumerate(self._images))):
                stamp = stamp_ns(image.header)
                depth = self._depths.of(stamp)
                detections = self._detections and self._detections.of(stamp)
                is_early = time.monotonic() - arrival < _DEPTH_PATIENCE
                if (self._detections and not detections) or (
                    self.expects_depth and not depth and is_early
                ):
                    continue
                self._drop(index)
                self._images.popleft()
                self.last_paired = time.monotonic()
                return self._frame(image, detections)
            return None

    def stamped(self, time_ns: int) -> Frame | None:
        """The frame that a result is about, if it is still here."""
        with self._changed:
            images = [image for _, image in self._images if stamp_ns(image.header) == time_ns]
            return self._frame(images[-1]) if images else None

    def take(self) -> Frame | None:
        """Waits for a frame. None once closed."""
        with self._changed:
            while not self._closed:
                if frame := self.poll():
                    return frame
                self._changed.wait(_DEPTH_PATIENCE / 3 if self._images else None)
            return None

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify()

    def _frame(self, image: Any, detections: Any = None) -> Frame:
        stamp = stamp_ns(image.header)
        return Frame(
            "camera",
            stamp,
            message=image,
            depth=self._depths.of(stamp),
            info=self.info,
            expects_depth=self.expects_depth,
            detections=detections,
        )

    def _drop(self, count: int) -> None:
        for _ in range(count):
            self._images.popleft()
        self.dropped += count
