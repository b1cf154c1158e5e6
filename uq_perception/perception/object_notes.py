"""A picture of one object that remembers where in it the object is, and at what scale.

The note is a text chunk of the PNG, so it stays with the picture in whichever folder that goes.
"""

import io
import math
from pathlib import Path

import numpy as np
import PIL.Image
from PIL.PngImagePlugin import PngInfo
from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt, ValidationError

from uq_perception.arrays import Array, Image
from uq_perception.errors import FrameError
from uq_perception.geometry.agreement import TableReading
from uq_perception.geometry.box import Box
from uq_perception.io.images import opened
from uq_perception.io.text import Schema
from uq_perception.model.croppers.outline import Outline, Outlined, outliner_window
from uq_perception.perception.detection import simplified_outline

_KEY = "uq_perception"
_TOLERANCE = 0.2  # pixels


class ObjectNote(Schema):
    """Where an object is in a picture, and what is known of its scale."""

    box: Box
    mm_per_pixel: PositiveFloat | None = None
    camera: tuple[PositiveInt, PositiveInt] | None = None  # the width and height of the whole frame
    sides_mm: tuple[PositiveFloat, PositiveFloat, NonNegativeFloat] | None = None  # by depth
    outline: tuple[tuple[float, float], ...] = ()
    photo: int | None = None  # the digest of the frame that it was cut from
    origin: tuple[float, float] = (0, 0)  # of the picture, in that frame
    key: int | None = None  # of its example
    zoom: PositiveFloat | None = None  # of a bundle's cut-out: its pixels for one of the frame's
    webp: str = ""  # that cut-out in base 64, since each new encoding would lose a little
    doubt: str = ""  # why it may be of the wrong thing

    @classmethod
    def in_frame(
        cls,
        image: Image,
        box: Box,
        rim: Array | None,
        reading: TableReading,
        frame_width_mm: float | None = None,
    ) -> "ObjectNote":
        """Measured as the pipeline will measure it. Half an object says nothing of its size."""
        outline = () if rim is None else simplified_outline(box, rim, _TOLERANCE)
        if box.is_cut_off(image):
            return cls(box=Box(*box), outline=outline)
        (height, width), table = image.shape[:2], reading.table
        scale = (frame_width_mm or math.nan) / width
        scale = 1000 * table.metres_per_pixel(box, rim) if table else scale
        place = table.locate(image, box, rim)[0] if table and reading.has_depth else None
        sides = place.size if place and not place.is_covered and min(place.size[:2]) else None
        return cls(
            box=Box(*box),
            outline=outline,
            mm_per_pixel=scale if scale > 0 else None,
            camera=(width, height),
            sides_mm=sides and (1000 * sides[0], 1000 * sides[1], 1000 * sides[2]),
        )

    def object_in(self, image: Image) -> Box:
        if len(self.outline) < 3:
            return self.box
        return Outlined.by(Outline.around(np.array(self.outline)), image)


def cut_out(image: Image, note: ObjectNote, window: Box | None = None) -> bytes:
    """A PNG with the note. Without `window`, it has all that the outliner looks at."""
    window = (window or outliner_window(note.box)).rounded().intersection(Box.of(image))
    outline = tuple((round(x - window.x, 2), round(y - window.y, 2)) for x, y in note.outline)
    box, origin = note.box.moved(-window.x, -window.y), (float(window.x), float(window.y))
    moved = note.model_copy(update={"box": box, "outline": outline, "origin": origin})
    chunks, file = PngInfo(), io.BytesIO()
    chunks.add_text(
        _KEY,
        f"{int(window.width)}x{int(window.height)} {moved.model_dump_json(exclude_defaults=True)}",
    )
    PIL.Image.fromarray(image[window.slices]).save(file, "PNG", pnginfo=chunks, compress_level=3)
    return file.getvalue()


def read_note(path: Path | io.BytesIO) -> ObjectNote | None:
    """None for an ordinary photo, and for a cut-out that was since cropped or resized."""
    with opened(path) as picture:
        size, _, text = str(picture.info.get(_KEY, "")).partition(" ")
        if size != "{}x{}".format(*picture.size):
            return None
    try:
        return ObjectNote.model_validate_json(text)
    except ValidationError:
        raise FrameError(f"{path}: its note is damaged; save it again as a JPEG") from None
