"""The frames that lessons were cut from. The finder is tuned on them, and no bundle holds them."""

import io
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
import PIL.Image
from PIL.PngImagePlugin import PngInfo
from pydantic import ValidationError

from uq_perception.arrays import Array, Image
from uq_perception.errors import FrameError
from uq_perception.geometry.camera import Camera
from uq_perception.io.depth_files import write_depth
from uq_perception.io.images import opened
from uq_perception.io.text import Schema
from uq_perception.perception.detection import Outline

LONGEST_SIDE = 1280  # pixels; the finder sees fewer
_KEY = "uq_perception frame"


class FrameNote(Schema):
    """A text chunk of the frame's PNG. Its lessons say where in it they lie."""

    width: int  # as the camera gave it, which is how all outlines count their pixels
    objects: tuple[Outline, ...]  # all that was labelled or found in it
    is_labelled: bool  # then the rest of it is bare table
    camera: Camera | None = None


def frame_name(photo: int) -> str:
    """Its depth has the same name, before `.depth.png`."""
    return f"{photo:016x}"


def write_frame(
    folder: Path, photo: int, image: Image, note: FrameNote, depth: Array | None
) -> tuple[Path, ...]:
    """`depth` is in metres."""
    picture, chunks = PIL.Image.fromarray(image), PngInfo()
    picture.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    chunks.add_text(_KEY, note.model_dump_json())
    path = folder / f"{frame_name(photo)}.png"
    picture.save(path, pnginfo=chunks, compress_level=1)
    if depth is None:
        return (path,)
    write_depth(path.with_suffix(".depth.png"), depth)
    return path, path.with_suffix(".depth.png")


def frame_note(path: Path | io.BytesIO) -> FrameNote:
    with opened(path) as picture:
        text = str(picture.info.get(_KEY, ""))
    try:
        return FrameNote.model_validate_json(text)
    except ValidationError:
        raise FrameError(f"{path}: its note is damaged; delete that frame") from None


def drawn(outlines: Sequence[Array], factor: float, shape: tuple[int, ...]) -> list[Array]:
    """A mask for each outline, in a picture of that shape which is `factor` times the frame."""
    return [
        cv2.fillPoly(np.zeros(shape[:2], np.uint8), [corners.round().astype(np.int32)], 1, shift=4)
        > 0
        for corners in ((outline * factor - 0.5) * 16 for outline in outlines)
    ]
