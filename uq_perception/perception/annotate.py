"""Draws detections on an image."""

from collections.abc import Sequence
from functools import partial

import cv2
import numpy as np

from uq_perception.arrays import Image
from uq_perception.flag.reasons import DOUBTS
from uq_perception.geometry.box import Box
from uq_perception.perception.detection import Detection

GREEN, AMBER, RED, WHITE = (0, 140, 80), (200, 125, 0), (205, 45, 50), (255, 255, 255)
DARK = (28, 36, 48)
_FONT = cv2.FONT_HERSHEY_SIMPLEX


def annotate(image: Image, detections: Sequence[Detection], stamp_ns: int | None = None) -> Image:
    """A flagged object's caption has a second line, with the first test that it failed."""
    canvas, frame = image.copy(), Box.of(image)
    scale = max(image.shape[1] / 1300, 0.35)
    for found in detections:
        rim = np.rint(found.outline or found.box.corners).astype(np.int32)
        cv2.polylines(canvas, [rim], True, style(found)[0], max(1, round(4 * scale)), cv2.LINE_AA)
    taken: list[Box] = []
    if stamp_ns is not None:
        text = f"{stamp_ns / 1e9:.3f} s"
        taken.append(Box(0, 0, *_text_size(text, scale)))
        caption(canvas, text, taken[-1], DARK, scale)
    for found in detections:
        colour, title = style(found)
        lines = [title, *map(str, found.failed_tests[:1])]
        sizes = [_text_size(line, scale) for line in lines]
        width, step = max(sizes)[0], sizes[0][1]
        height, ends = step * len(lines), (found.box.x - 1, found.box.right - width)
        lefts = [max(0, min(left, frame.width - width)) for left in ends]
        rows = np.clip([found.box.y - height, found.box.bottom], 0, frame.height - height).tolist()
        places = (Box(left, y, width, height) for left in lefts for y in rows)
        taken.append(
            min(places, key=partial(_hidden_by, [*taken, *(one.box for one in detections)]))
        )
        left, top = taken[-1][:2]
        for index, line in enumerate(lines):
            caption(canvas, line, Box(left, top + index * step, width, step), colour, scale)
    return canvas


def _hidden_by(boxes: Sequence[Box], place: Box) -> float:
    return sum(place.intersection(box).area for box in boxes)


def _text_size(text: str, scale: float) -> tuple[int, int]:
    (width, height), _ = cv2.getTextSize(text, _FONT, scale, 1)
    return width + 8, round(height * 1.5)


def caption(
    canvas: Image, text: str, place: Box, colour: tuple[int, int, int], scale: float
) -> None:
    cv2.rectangle(canvas, *_corners(place), colour, cv2.FILLED)
    origin = round(place.x + 4), round(place.bottom - 0.27 * place.height)
    cv2.putText(canvas, text, origin, _FONT, scale, WHITE, 1, cv2.LINE_AA)


def style(found: Detection) -> tuple[tuple[int, int, int], str]:
    if not found.uncertain:
        return GREEN, f"{found.label} {found.confidence:.0%}"
    guess = f": {found.label}?" if found.passes_used else ""
    return AMBER if found.reasons[0] in DOUBTS else RED, f"{found.reasons[0]}{guess}"


def _corners(box: Box) -> tuple[tuple[int, int], tuple[int, int]]:
    return (round(box.x), round(box.y)), (round(box.right), round(box.bottom))
