"""An example's crop as a small picture file, from which another model can learn it again."""

import io

import numpy as np
import PIL.Image

from uq_perception.arrays import Image
from uq_perception.geometry.box import Box
from uq_perception.model.croppers.outline import Outline, shown_in

_QUALITY = 92


def packed(crop: Image) -> bytes:
    """WebP, with the padding transparent."""
    file, picture = io.BytesIO(), PIL.Image.fromarray(np.dstack([crop, 255 * shown_in(crop)]))
    picture.crop(picture.getbbox()).save(file, "WEBP", quality=_QUALITY, method=2, exact=True)
    return file.getvalue()


def unpacked(content: bytes) -> tuple[Image, Outline]:
    pixels = np.asarray(PIL.Image.open(io.BytesIO(content)).convert("RGBA"))
    image = np.ascontiguousarray(pixels[..., :3])
    return image, Outline(Box.of(image), (pixels[..., 3] > 0).view(np.uint8))
