"""Draws detections on an image."""

from collections.abc import Sequence

import cv2

from uq_perception.arrays import Image
from uq_perception.perception.detection import Detection
from uq_perception.uncertainty.flag import AMBIGUOUS
from uq_perception.vision.box import Box

GREEN, AMBER, RED, WHITE = (0, 140, 80), (200, 125, 0), (205, 45, 50), (255, 255, 255)
_FONT = cv2.FONT_HERSHEY_SIMPLEX


def annotate(image: Image, detections: Sequence[Detection]) -> Image:
    canvas = image.copy()
    scale = max(image.shape[1] / 1300, 0.35)
    for found in detections:
        corners = _corners(found.box)
        cv2.rectangle(canvas, *corners, style(found)[0], max(1, round(4 * scale)), cv2.LINE_AA)
    taken: list[Box] = []
    for found in detections:
        colour, text = style(found)
        (width, height), _ = cv2.getTextSize(text, _FONT, scale, 1)
        width, height = width + 8, round(height * 1.7)
        left = max(0, min(found.box.x - 1, image.shape[1] - width))
        places = [Box(left, y, width, height) for y in (found.box.y - height, found.box.bottom)]
        free = [
            place
            for place in places
            if place.intersection(Box.of(image)).height == height
            and not any(place.intersection(other).area for other in taken)
        ]
        taken.append(free[0] if free else Box(left, found.box.y, width, height))
        caption(canvas, text, taken[-1], colour, scale)
    return canvas


def caption(
    canvas: Image, text: str, place: Box, colour: tuple[int, int, int], scale: float
) -> None:
    cv2.rectangle(canvas, *_corners(place), colour, cv2.FILLED)
    origin = round(place.x + 4), round(place.bottom - 0.27 * place.height)
    cv2.putText(canvas, text, origin, _FONT, scale, WHITE, 1, cv2.LINE_AA)


def style(found: Detection) -> tuple[tuple[int, int, int], str]:
    if not found.uncertain:
        return GREEN, f"{found.label} {found.confidence:.0%}"
    if AMBIGUOUS in found.reasons:
        return AMBER, f"ambiguous: {found.label}?"
    return RED, found.reasons[0]


def _corners(box: Box) -> tuple[tuple[int, int], tuple[int, int]]:
    return (round(box.x), round(box.y)), (round(box.right), round(box.bottom))
