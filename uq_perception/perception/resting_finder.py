"""The learned finder sees only the picture, so on the same picture it need not run."""

from collections.abc import Callable, Sequence

import numpy as np

from uq_perception.arrays import Array, Image
from uq_perception.geometry.box import MIN_SIDE, Box
from uq_perception.model.croppers.outline import Outlined
from uq_perception.perception.motion import KeyFrame
from uq_perception.perception.tracking import MAX_REUSES

_FARTHEST = 0.02  # of the frame's width; in a wider strip, a new object may have entered


class RestingFinder:
    def __init__(self) -> None:
        self.step = np.zeros(2)  # by which the whole picture moved since the last frame
        self._key: KeyFrame | None = None
        self._boxes: Sequence[Box] = ()
        self._shift, self._uses = np.zeros(2), 0

    def boxes(self, image: Image, find: Callable[[], Sequence[Box]]) -> Sequence[Box]:
        shift = self._key.shift_of(image) if self._key else None
        self.step = np.zeros(2) if shift is None else shift - self._shift
        self._uses += 1
        if shift is None or self._uses > MAX_REUSES or max(abs(shift)) > _FARTHEST * image.shape[1]:
            self._key = None  # in case `find` refuses the frame
            self._boxes = find()
            self._key, self._shift, self._uses = KeyFrame(image), np.zeros(2), 0
            return self._boxes
        self._shift = shift
        moved = (_followed(box, shift, image) for box in self._boxes)
        return [box for box in moved if min(box.width, box.height) >= MIN_SIDE]


def _followed(box: Box, shift: Array, image: Image) -> Box:
    """An object that the frame's edge cut still reaches it: the rest of it is not known."""
    moved = box.moved(*shift).rounded()
    if box.is_cut_off(image):
        left, top = min(box.x, moved.x), min(box.y, moved.y)
        right, bottom = max(box.right, moved.right), max(box.bottom, moved.bottom)
        moved = Box(left, top, right - left, bottom - top)
    moved = moved.intersection(Box.of(image))
    return box.followed(moved, shift) if isinstance(box, Outlined) else moved
