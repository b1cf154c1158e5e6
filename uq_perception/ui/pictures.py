"""Pictures on their way to the page, and from it into the lessons."""

import io

import PIL.Image

from uq_perception.arrays import Image
from uq_perception.io.images import decode_image
from uq_perception.perception.object_notes import read_note

FRAME_SIDE, THUMBNAIL_SIDE = 1280, 192  # pixels, at most


def encoded(image: Image, longest: int, kind: str = "JPEG") -> bytes:
    picture, file = PIL.Image.fromarray(image), io.BytesIO()
    picture.thumbnail((longest, longest))
    picture.save(file, kind, quality=85)
    return file.getvalue()


def as_lesson(content: bytes) -> bytes:
    """A PNG. One of our own cut-outs stays as it is, and so keeps its outline and its scale."""
    image = decode_image(content)
    return content if read_note(io.BytesIO(content)) else encoded(image, FRAME_SIDE, "PNG")
