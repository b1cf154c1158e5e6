"""What the exports of labelling tools share: paths from another machine, and boxes in pixels."""

import logging
import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from urllib.parse import unquote

from uq_perception.errors import FrameError, UQError, listed
from uq_perception.geometry.box import Box
from uq_perception.io.datasets.dataset import REFUSED, SPLIT_NAMES, Annotation, Dataset, Sample
from uq_perception.io.images import natural_order, upright_size
from uq_perception.io.text import MAX_TEXT_BYTES, read_text

logger = logging.getLogger(__name__)

_SHAPE_TOLERANCE = 0.02


class PixelBox(NamedTuple):
    label: str
    box: Box
    degrees: float = 0.0  # CVAT gives a turned box as it was before the turn


def text_or_nothing(file: Path, limit: int = MAX_TEXT_BYTES) -> str:
    """For telling a layout, which a stray file that cannot be read must not stop."""
    try:
        return read_text(file, limit)
    except UQError:
        return ""


def split_in(*names: str) -> str | None:
    """The split that a name such as obj_Train_data or instances_val2017 stands for."""
    words = [word for name in names for word in re.findall("[a-z]+", name.lower())]
    return next(
        (s for word in words for s, aliases in SPLIT_NAMES.items() if word in aliases), None
    )


def split_of(file: Path, root: Path) -> str | None:
    """By the folders that it is in. A JSON file holds a whole split, and may be named for it."""
    return split_in(file.stem * (file.suffix == ".json"), *file.relative_to(root).parts[:-1])


class FileIndex:
    """Finds a file by the end of its path, since exports keep the paths of their own machine."""

    def __init__(self, root: Path, files: Iterable[Path]) -> None:
        self._root = root
        self._by_stem = defaultdict(list)
        for file in files:
            self._by_stem[unicodedata.normalize("NFC", file.stem)].append(file)

    def find(self, name: str, near: Path) -> Path | None:
        """Among files of one name: the one whose path ends most alike, and then the nearest.

        A file of another split than `near` is another file, since frames are numbered alike.
        """
        split = split_of(near, self._root)
        spellings = (
            unicodedata.normalize("NFC", n).replace("\\", "/") for n in (name, unquote(name))
        )
        for wanted in map(PurePosixPath, spellings):
            ranked = sorted(
                (
                    _shared(file.parts[-2::-1], wanted.parts[-2::-1]),
                    file.suffix == wanted.suffix,
                    _shared(file.parts, near.parts),
                    len(set(file.parts[:-1]) & set(re.split(r"[/_.]", str(near)))),
                    file,
                )
                for file in self._by_stem.get(wanted.stem, ())
                if not split or split_of(file, self._root) in (split, None)
            )
            if len(ranked) > 1 and ranked[-1][:-1] == ranked[-2][:-1]:
                raise UQError(
                    f"{near}: {name} may be {ranked[-1][-1]} or {ranked[-2][-1]}; rename one"
                )
            if ranked:
                return ranked[-1][-1]
        return None


def _shared(first: Sequence[str], second: Sequence[str]) -> int:
    unlike = (i for i, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(unlike, min(len(first), len(second)))


def pixel_sample(image: Path, size: tuple[float, float], boxes: Iterable[PixelBox]) -> Sample:
    """`size` is the image's when it was labelled, or zeros. Raises ValueError for a bad box."""
    try:
        real = upright_size(image)
    except FrameError:
        return Sample(str(image), image)  # which is named and skipped when it is read
    width, height = size if min(size) > 0 else real
    if abs(math.log(width / height * real[1] / real[0])) > _SHAPE_TOLERANCE:
        raise ValueError(
            f"{image.name} was labelled at {width:g}x{height:g}, but upright it is "
            f"{real[0]}x{real[1]}; save it without EXIF rotation, and label it again"
        )
    annotations = []
    for label, box, degrees in boxes:
        cos, sin = (abs(turn(math.radians(degrees))) for turn in (math.cos, math.sin))
        sides = box.width * cos + box.height * sin, box.width * sin + box.height * cos
        x, y, w, h = Box.around(*box.centre, *sides).intersection(Box(0, 0, width, height))
        if not (label.strip() and w > 0 and h > 0):
            raise ValueError(f"a box on {image.name} is empty or has no name; correct or delete it")
        fractions = Box(x / width, y / height, w / width, h / height)
        annotations.append(Annotation(label.strip(), fractions))
    return Sample(str(image), image, tuple(dict.fromkeys(annotations)))


def scene_dataset(
    root: Path, splits: dict[str, list[Sample]], images: Iterable[Path], missing: Sequence[str]
) -> Dataset:
    """Its classes are the labels in use. An image that no label file mentions is left out."""
    samples = [sample for split in splits.values() for sample in split]
    if not samples:
        raise UQError(f"{root} has labels but none of their images; export it with the images")
    warn_of_missing(missing)
    used = {sample.name for sample in samples}
    if unlabelled := [image for image in images if str(image) not in used]:
        logger.warning("skipped images that have no labels: %s", listed(unlabelled))
    labels = {annotation.label for sample in samples for annotation in sample.annotations}
    return Dataset(
        root.resolve().name,
        tuple(sorted(labels - {REFUSED}, key=natural_order)),
        has_scenes=True,
        splits={
            name: sorted(splits[name], key=lambda sample: natural_order(sample.name))
            for name in SPLIT_NAMES
            if splits.get(name)
        },
    )


def warn_of_missing(images: Sequence[object]) -> None:
    if images:
        logger.warning(
            "skipped %d whose image is missing or listed twice: %s", len(images), listed(images)
        )
