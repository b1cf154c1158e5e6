"""Black bars, and the empty rim of a rectified image: the picture ends there."""

import cv2
import numpy as np

from uq_perception.arrays import Array, Image

_BLACK = 3  # grey levels; compression leaves a little
_SIDE = 160  # samples along the longer side
_MOST_EMPTY = 0.45  # of the frame; more is a black table


def reach_empty_rim(image: Image, outlines: list[Array]) -> list[bool]:
    """Whether each outline, n x 2 in pixels, comes near it. The finder stops short of a bar."""
    if (image[[0, 0, -1, -1], [0, -1, 0, -1]].max(axis=1) <= _BLACK).sum() < 2:
        return [False] * len(outlines)
    step = max(1, max(image.shape[:2]) // _SIDE)
    is_black = image[::step, ::step].max(axis=2) <= _BLACK
    _, patches = cv2.connectedComponents(np.pad(is_black, 1, constant_values=True).view(np.uint8))
    is_empty = (patches == patches[0, 0])[1:-1, 1:-1]
    near = cv2.dilate(is_empty.astype(np.uint8), np.ones((5, 5), np.uint8))
    near *= bool(is_empty.mean() <= _MOST_EMPTY)
    cells = (
        (one / step).round().astype(int).clip(0, np.array(near.shape[::-1]) - 1) for one in outlines
    )
    return [bool(near[one[:, 1], one[:, 0]].any()) for one in cells]
