"""Image files, and the compressed bytes of one, as upright RGB."""

import io
import os
import re
import warnings
from pathlib import Path

import numpy as np
import PIL.Image
import PIL.ImageOps

from uq_perception.arrays import Image
from uq_perception.errors import FrameError

MAX_PIXELS = 64_000_000
IMAGE_SUFFIXES = frozenset({".jpg", ".jpeg", ".png", ".bmp", ".webp", ".tif", ".tiff"})
_FORMATS = ("JPEG", "PNG", "BMP", "WEBP", "TIFF")


def check_pixel_count(width: int, height: int) -> None:
    if width <= 0 or height <= 0:
        raise FrameError(f"the image has no pixels ({width}x{height})")
    if width * height > MAX_PIXELS:
        raise FrameError(
            f"the image is {width}x{height}, over the limit of {MAX_PIXELS // 10**6} megapixels; "
            "scale it down"
        )


def as_rgb(image: Image) -> Image:
    """An array that a user's program gave us, checked."""
    image = np.asarray(image)
    if image.dtype != np.uint8 or image.ndim < 2 or image.shape[2:] not in ((), (3,)):
        raise FrameError(
            "the image must be uint8, and height x width x 3 (RGB) or height x width (grey), "
            f"not {image.dtype} of shape {image.shape}"
        )
    check_pixel_count(*image.shape[1::-1])
    return np.dstack([image] * 3) if image.ndim == 2 else np.ascontiguousarray(image)


def read_image(path: Path) -> Image:
    try:
        return _decode(path)
    except FrameError as error:
        raise FrameError(f"{path}: {error}") from None


def decode_image(data: bytes) -> Image:
    """The format is told from the content."""
    try:
        return _decode(io.BytesIO(data))
    except FrameError as error:
        raise FrameError(f"{error} ({len(data)} bytes)") from None


def _decode(source: Path | io.BytesIO) -> Image:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of odd metadata, and of sizes that we check below
            with PIL.Image.open(source, formats=_FORMATS) as picture:
                check_pixel_count(*picture.size)  # only the header has been read so far
                PIL.ImageOps.exif_transpose(picture, in_place=True)
                return _to_rgb(picture)
    except FrameError:
        raise
    except PIL.UnidentifiedImageError:
        raise FrameError(f"not an image in any of the formats {', '.join(_FORMATS)}") from None
    except PIL.Image.DecompressionBombError:
        raise FrameError(f"the image is over {MAX_PIXELS // 10**6} megapixels") from None
    except Exception as error:  # a damaged file can make Pillow's decoders raise anything
        cause = getattr(error, "strerror", None) or error
        raise FrameError(f"the image cannot be read: {cause}") from None


def _to_rgb(picture: PIL.Image.Image) -> Image:
    if picture.mode.startswith("I"):  # 16-bit grey, which Pillow would clip and not scale
        grey = (np.asarray(picture).clip(0, 65535) >> 8).astype(np.uint8)
        return np.repeat(grey[..., None], 3, axis=2)
    return np.asarray(picture if picture.mode == "RGB" else picture.convert("RGB"))


def write_image(path: Path, image: Image) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    PIL.Image.fromarray(image).save(path, quality=95)


def is_junk(name: str) -> bool:
    """What file managers, archivers and notebooks leave behind."""
    return name.startswith(".") or name.lower() in {"__macosx", "thumbs.db", "desktop.ini"}


def natural_order(name: object) -> list[int | str]:
    """A sort key that puts frame_2 before frame_10."""
    parts = re.split(r"([0-9]+)", str(name))
    return [int(part) if index % 2 else part for index, part in enumerate(parts)]


def list_images(folder: Path) -> list[Path]:
    """Every image below `folder`, in natural order."""
    found = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not is_junk(name)]
        found += [Path(parent, name) for name in names if not is_junk(name)]
    return sorted((p for p in found if p.suffix.lower() in IMAGE_SUFFIXES), key=natural_order)
