"""Notices a driver that sends one picture again and again. A real sensor's noise never repeats."""

import time
import zlib

import numpy as np

from uq_perception.arrays import Image

_FEWEST_REPEATS = 4
_ROW_STEP = 4


class FreezeMonitor:
    def __init__(self) -> None:
        self._checksum, self._stamp_ns, self._repeats = -1, 0, 0
        self._since = self._until = 0.0

    def observe(self, image: Image, stamp_ns: int) -> None:
        checksum = zlib.crc32(np.ascontiguousarray(image[::_ROW_STEP]).data)
        self._until = time.monotonic()
        if checksum != self._checksum:
            self._checksum, self._since, self._repeats = checksum, self._until, 0
        elif stamp_ns != self._stamp_ns:
            self._repeats += 1
        self._stamp_ns = stamp_ns

    def is_frozen(self, seconds: float) -> bool:
        return self._repeats >= _FEWEST_REPEATS and self._until - self._since >= seconds
