"""Tells whether a picture is an earlier one, or that one shifted as a whole by a moving camera."""

from functools import cached_property

import cv2
import numpy as np

from uq_perception.arrays import Array, Image
from uq_perception.geometry.resampling import shrink

STILL_LEVELS = 6  # of grey, in a cell's mean, which is far steadier than a pixel
_CELLS = (80, 60)
_STEPS = 6  # Gauss-Newton's
_SETTLED = 0.02  # of the grey picture's pixels; OpenCV 4.11 warps only by 32nds of one
_RIM = 5  # of those pixels; a larger shift is not looked for
_UNRELATED = 30  # mean difference of cells, above which no small shift would mend it


class KeyFrame:
    def __init__(self, image: Image) -> None:
        self._shape, self._small = image.shape, _small(image)
        self._cells = shrink(self._small, *_CELLS)
        self._pixel = np.array(image.shape[1::-1]) / self._small.shape[1::-1]
        self._shift = np.zeros(2)

    def shift_of(self, image: Image) -> Array | None:
        """By how many pixels, in x and y, all of it has moved. None if anything else changed."""
        if image.shape != self._shape:
            return None
        small = _small(image)
        difference = cv2.absdiff(self._cells, shrink(small, *_CELLS))
        if difference.max() <= STILL_LEVELS:
            self._shift = np.zeros(2)
            return self._shift
        if np.mean(cv2.mean(difference)[:3]) > _UNRELATED:
            return None
        shift = self._estimate(_grey(small))
        if shift is None:
            return None
        cells = shrink(_small(_moved_back(image, shift)), *_CELLS)
        # What has left the frame cannot be compared, and what has entered it is not known yet.
        x, y = np.ceil(np.abs(shift) / self._pixel / 2).astype(int)
        difference = cv2.absdiff(self._cells, cells)[
            slice(y, None) if shift[1] < 0 else slice(_CELLS[1] - y),
            slice(x, None) if shift[0] < 0 else slice(_CELLS[0] - x),
        ]
        self._shift = shift
        return shift if difference.max() <= STILL_LEVELS else None

    def _estimate(self, grey: Array) -> Array | None:
        """Lucas and Kanade's method on the whole picture, from the last shift on."""
        (key, solver), shift = self._alignment, self._shift / self._pixel
        for _ in range(_STEPS):
            step = solver @ (_moved_back(grey, shift)[_RIM:-_RIM, _RIM:-_RIM] - key).ravel()
            shift = shift - step
            if np.abs(shift).max() > _RIM:
                return None
            if np.abs(step).max() < _SETTLED:
                return np.asarray(shift * self._pixel)
        return None

    @cached_property
    def _alignment(self) -> tuple[Array, Array]:
        """Its grey picture, and the matrix from a difference to the shift that explains it."""
        grey, inner = _grey(self._small), np.s_[_RIM:-_RIM, _RIM:-_RIM]
        slopes = np.stack(
            [
                cv2.Sobel(grey, -1, *order, ksize=1, scale=0.5)[inner].ravel()
                for order in ((1, 0), (0, 1))
            ]
        )
        return grey[inner], np.linalg.inv(slopes @ slopes.T + np.eye(2, dtype=np.float32)) @ slopes


def _small(image: Image) -> Image:
    return shrink(image, 2 * _CELLS[0], 2 * _CELLS[1])


def _grey(small: Image) -> Array:
    return cv2.GaussianBlur(cv2.cvtColor(small, cv2.COLOR_RGB2GRAY).astype(np.float32), (5, 5), 1)


def _moved_back(image: Array, shift: Array) -> Array:
    return cv2.warpAffine(
        image, np.c_[np.eye(2), -shift], image.shape[1::-1], borderMode=cv2.BORDER_REPLICATE
    )
