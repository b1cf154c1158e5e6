"""The crop that shows a window around an object's box."""

from typing import Literal

from pydantic import Field

from uq_perception.arrays import Image
from uq_perception.geometry.box import Box
from uq_perception.geometry.resampling import resample
from uq_perception.io.text import Schema

PATCH, _ROWS = 14, 10  # pixels; patches
_WINDOW = 0.9  # of the diagonal: a box's corners are empty, and the object needs the pixels


class CropSpec(Schema):
    """How an object's box becomes the classifier's input.

    A `diagonal` window is a square about as wide as the box's diagonal: it keeps the object's
    proportions and leaves room to turn it. A `box` window stretches the box itself. An
    `outline` is the object alone, as `croppers.outline` cuts it.
    """

    size: int = Field(default=80, ge=8, le=512)
    window: Literal["diagonal", "box", "outline"] = "diagonal"
    patches: int | None = Field(default=None, gt=0)  # that an `outline` is scaled to cover

    @property
    def shape(self) -> tuple[int, int]:
        """Height and width. An object lies level, so a crop by patches need not be square."""
        return (_ROWS * PATCH if self.patches else self.size), self.size


def crop(image: Image, box: Box, spec: CropSpec) -> Image:
    if spec.window == "diagonal":
        box = Box.around(*box.centre, box.diagonal, box.diagonal).grown(_WINDOW)
    return resample(image, box, spec.size, spec.size)
