"""Pictures on their way to the page, and from it into the lessons."""

import io
from contextlib import suppress
from pathlib import Path

import cv2
import numpy as np
import PIL.Image
import PIL.ImageOps

from uq_perception.arrays import Image
from uq_perception.io.datasets.class_folders import samples_of
from uq_perception.io.images import IMAGE_SUFFIXES, decode_image, png_of
from uq_perception.perception.object_notes import read_note

FRAME_SIDE, THUMBNAIL_SIDE = 1280, 192  # pixels, at most
_LARGE = 16_000_000  # pixels
_FADED = 0.25  # of what lies around a cut-out still shows


def encoded(image: Image, longest: int) -> bytes:
    picture, file = PIL.Image.fromarray(image), io.BytesIO()
    picture.thumbnail((longest, longest))
    picture.save(file, "JPEG", quality=85)
    return file.getvalue()


def thumbnail_of(path: Path) -> bytes:
    """A lesson's picture, in which all but its cut-out is faded."""
    image = samples_of(path, "any")[0].read()
    note = read_note(path) if path.suffix.lower() in IMAGE_SUFFIXES else None
    if note and note.outline:
        own = cv2.fillPoly(
            np.zeros(image.shape[:2], np.uint8), [np.array(note.outline, np.int32)], 1
        )
        image = cv2.copyTo(image, own, cv2.convertScaleAbs(image, None, _FADED, 255 * (1 - _FADED)))
    return encoded(image, THUMBNAIL_SIDE)


def as_lesson(content: bytes) -> bytes:
    """A PNG. One of our own cut-outs stays as it is, and so keeps its outline and its scale."""
    with suppress(Exception), PIL.Image.open(io.BytesIO(content), formats=["JPEG"]) as photo:
        if photo.width * photo.height > _LARGE:  # a phone's is decoded at a fraction of its size
            photo.draft("RGB", (FRAME_SIDE, FRAME_SIDE))
            return png_of(np.asarray(PIL.ImageOps.exif_transpose(photo).convert("RGB")))
    image = decode_image(content)
    return content if read_note(io.BytesIO(content)) else png_of(image)
