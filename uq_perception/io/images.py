"""Image files, and the compressed bytes of one, as upright RGB."""

import io
import logging
import os
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np
import pi_heif
import PIL.ExifTags
import PIL.Image
import PIL.ImageFile
import PIL.ImageOps

from uq_perception.arrays import Array, Image
from uq_perception.errors import FrameError, listed

MAX_PIXELS = 64_000_000
IMAGE_SUFFIXES = frozenset(
    f".{name}"
    for name in "jpg jpeg jfif png bmp webp tif tiff heic heif avif".split()  # noqa: SIM905
)
_FEWEST_DEEP_BITS = 10
_FORMATS = ("JPEG", "PNG", "BMP", "WEBP", "TIFF", "HEIF", "AVIF")
NOTE_SUFFIXES = {
    ".txt",
    ".json",
    ".xml",
    ".yaml",
    ".yml",
    ".md",
    ".names",
    ".data",
    ".cache",
    ".labels",
}

logger = logging.getLogger(__name__)
pi_heif.register_heif_opener()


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
    with opened(source) as picture:
        if picture.mode == "RGB" and "RGB;16" in str(picture.tile):  # Pillow keeps the upper bytes
            content = source.read_bytes() if isinstance(source, Path) else source.getvalue()
            deep = cv2.imdecode(
                np.frombuffer(content, np.uint8), cv2.IMREAD_ANYDEPTH | cv2.IMREAD_COLOR
            )
            return cv2.cvtColor(in_eight_bits(deep), cv2.COLOR_BGR2RGB)
        PIL.ImageOps.exif_transpose(picture, in_place=True)
        return _to_rgb(picture)


def upright_size(path: Path) -> tuple[int, int, int]:
    """The width and height, from the header; and the EXIF orientation if it is stored sideways."""
    with opened(path) as picture:
        orientation = picture.getexif().get(PIL.ExifTags.Base.Orientation)
        width, height = picture.size
        return (height, width, orientation) if orientation in (5, 6, 7, 8) else (width, height, 0)


@contextmanager
def opened(source: Path | io.BytesIO) -> Iterator[PIL.ImageFile.ImageFile]:
    """Whatever goes wrong while it is decoded is a FrameError."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of odd metadata, and of sizes that we check below
            with PIL.Image.open(source, formats=_FORMATS) as picture:
                check_pixel_count(*picture.size)  # only the header has been read so far
                yield picture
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
        return np.dstack([in_eight_bits(np.asarray(picture).clip(0, 65535))] * 3)
    if picture.has_transparency_data:  # an editor keeps the old colours where it has erased them
        paper = PIL.Image.new("RGBA", picture.size, "white")
        picture = PIL.Image.alpha_composite(paper, picture.convert("RGBA"))
    return np.asarray(picture if picture.mode == "RGB" else picture.convert("RGB"))


def in_eight_bits(pixels: Array) -> Array:
    """Industrial cameras fill only 10, 12 or 14 of 16 bits, and do not say which."""
    if np.array_equal(pixels >> 8, pixels & 255):  # eight bits that were widened, however dim
        return pixels.astype(np.uint8)
    used = max(int(pixels.max()).bit_length(), _FEWEST_DEEP_BITS)
    return (pixels >> (used + used % 2 - 8)).astype(np.uint8)


def write_image(path: Path, image: Image) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    PIL.Image.fromarray(image).save(path, quality=95)


def png_of(image: Image, longest: int = 1280) -> bytes:
    picture, file = PIL.Image.fromarray(image), io.BytesIO()
    picture.thumbnail((longest, longest))
    picture.save(file, "PNG", compress_level=1)
    return file.getvalue()


def is_junk(name: str) -> bool:
    """What file managers, archivers and notebooks leave behind."""
    return name.startswith(".") or name.lower() in {"__macosx", "thumbs.db", "desktop.ini"}


def natural_order(name: object) -> list[int | str]:
    """A sort key that puts frame_2 before frame_10."""
    parts = re.split(r"([0-9]+)", str(name))
    return [int(part) if index % 2 else part for index, part in enumerate(parts)]


def list_files(folder: Path, quietly: bool = False) -> list[Path]:
    """Every file below `folder`, in natural order. A link is followed if it leads somewhere new."""
    found, root, entered = [], folder.resolve(), set()
    for parent, folders, names in os.walk(folder, followlinks=True):
        found += [Path(parent, name) for name in names if not is_junk(name)]
        folders[:] = sorted(name for name in folders if not is_junk(name))
        for path in [Path(parent, name) for name in folders]:
            target = path.resolve()
            leads_back = target.is_relative_to(root) or root.is_relative_to(target)
            if target in entered or (path.is_symlink() and leads_back):
                folders.remove(path.name)
                if not quietly:
                    logger.warning("skipped %s: a link leads back among these folders", path)
            else:
                entered.add(target)
    return sorted(found, key=natural_order)


def list_images(folder: Path) -> list[Path]:
    return images_among(list_files(folder))


def images_among(files: Sequence[Path]) -> list[Path]:
    """What is neither an image nor a label or note is named."""
    if others := [p for p in files if p.suffix.lower() not in IMAGE_SUFFIXES | NOTE_SUFFIXES]:
        logger.warning("skipped what is not a %s image: %s", "/".join(_FORMATS), listed(others, 50))
    return [path for path in files if path.suffix.lower() in IMAGE_SUFFIXES]
