"""Notices a driver that sends one picture again and again. A real sensor's noise never repeats.

A simulator's still picture repeats too, so only a camera that has shown noise can be called frozen.
"""

from collections import deque

import cv2
import numpy as np

from uq_perception.arrays import Array, Image

_FEWEST_REPEATS = 3
_FROZEN_AFTER = 0.3  # seconds
_ROW_STEP = 4
_NOISY_SHARE, _MOST_NOISE = 0.1, 12  # of the pixels, which change; and their mean change, in levels
_REBOUND = -0.3  # the correlation of two changes in a row: -0.5 for noise, and above 0 for motion


class FreezeMonitor:
    def __init__(self) -> None:
        self.changed_at_ns = 0  # the stamp of the first image with the present pixels
        self._pictures: deque[Array] = deque(maxlen=3)  # the last that differed
        self._stamp_ns, self._repeats, self._has_noise = 0, 0, False

    def observe(self, image: Image, stamp_ns: int) -> None:
        rows = np.ascontiguousarray(image[::_ROW_STEP])
        if self._pictures and (rows.shape != self._pictures[-1].shape or stamp_ns < self._stamp_ns):
            self._pictures.clear()
        if self._pictures and np.array_equal(rows, self._pictures[-1]):
            self._repeats += stamp_ns != self._stamp_ns
        else:
            self._pictures.append(rows)
            self.changed_at_ns, self._repeats = stamp_ns, 0
            self._has_noise = self._has_noise or self._shows_noise()
        self._stamp_ns = stamp_ns

    def has_repeated_for(self, seconds: float) -> bool:
        lasted = (self._stamp_ns - self.changed_at_ns) / 1e9
        return self._repeats >= _FEWEST_REPEATS and lasted >= seconds

    @property
    def is_frozen(self) -> bool:
        return self._has_noise and self.has_repeated_for(_FROZEN_AFTER)

    def _shows_noise(self) -> bool:
        if len(self._pictures) < 3:
            return False
        old, middle, new = self._pictures
        first, second = (
            cv2.subtract(*pair, dtype=cv2.CV_32F).ravel() for pair in ((middle, old), (new, middle))
        )
        is_faint = all(
            np.count_nonzero(change) > _NOISY_SHARE * change.size
            and np.abs(change).mean() < _MOST_NOISE
            for change in (first, second)
        )
        rebound = first @ second / (np.linalg.norm(first) * np.linalg.norm(second))
        return bool(is_faint and rebound < _REBOUND)
