"""A picture of one object that remembers where in it the object is, and at what scale.

The note is a text chunk of the PNG, so it stays with the picture in whichever folder that goes.
"""

import io
import math
from pathlib import Path

import PIL.Image
from PIL.PngImagePlugin import PngInfo
from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt, ValidationError

from uq_perception.arrays import Array, Image
from uq_perception.errors import FrameError
from uq_perception.geometry.box import Box
from uq_perception.geometry.tabletop import TableReading
from uq_perception.io.images import opened
from uq_perception.io.text import Schema
from uq_perception.model.croppers.outline import outliner_window

_KEY = "uq_perception"


class ObjectNote(Schema):
    """Where an object is in a picture, and what is known of its scale."""

    box: Box
    mm_per_pixel: PositiveFloat | None = None
    camera: tuple[PositiveInt, PositiveInt] | None = None  # the width and height of the whole frame
    sides_mm: tuple[PositiveFloat, PositiveFloat, NonNegativeFloat] | None = None  # by depth

    @classmethod
    def in_frame(
        cls, image: Image, box: Box, reading: TableReading, frame_width_mm: float | None = None
    ) -> "ObjectNote":
        """Half an object says nothing of its class's size."""
        if box.is_cut_off(image):
            return cls(box=box)
        height, width = image.shape[:2]
        scale = (frame_width_mm or math.nan) / width
        if reading.table:
            scale = 1000 * reading.table.metres_per_pixel(box)
        return cls(box=box, mm_per_pixel=scale if scale > 0 else None, camera=(width, height))

    def with_sides(self, image: Image, reading: TableReading, rim: Array | None) -> "ObjectNote":
        """Measured as the pipeline will measure them, with a height of 0 where depth finds none."""
        table = reading.table if reading.has_depth else None
        place = table.locate(image, self.box, rim)[0] if table else None
        if not place or place.is_covered or not min(place.size[:2]):
            return self
        return self.model_copy(update={"sides_mm": tuple(1000 * side for side in place.size)})


def cut_out(image: Image, note: ObjectNote) -> bytes:
    """A PNG of all that the outliner looks at, so that it gives the same crop as the frame."""
    window = outliner_window(note.box).rounded().intersection(Box.of(image))
    box = note.box._replace(x=note.box.x - window.x, y=note.box.y - window.y)
    chunks, file = PngInfo(), io.BytesIO()
    text = note.model_copy(update={"box": box}).model_dump_json()
    chunks.add_text(_KEY, f"{int(window.width)}x{int(window.height)} {text}")
    PIL.Image.fromarray(image[window.slices]).save(file, "PNG", pnginfo=chunks)
    return file.getvalue()


def read_note(path: Path) -> ObjectNote | None:
    """None for an ordinary photo, and for a cut-out that was since cropped or resized."""
    with opened(path) as picture:
        size, _, text = str(picture.info.get(_KEY, "")).partition(" ")
        if size != "{}x{}".format(*picture.size):
            return None
    try:
        return ObjectNote.model_validate_json(text)
    except ValidationError:
        raise FrameError(f"{path}: its note is damaged; save it again as a JPEG") from None
