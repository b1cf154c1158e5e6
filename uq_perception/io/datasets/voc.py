"""Datasets in Pascal VOC's XML, as CVAT, Label Studio, labelImg and Roboflow export it."""

import math
from collections.abc import Sequence
from pathlib import Path
from xml.etree import ElementTree

from uq_perception.errors import UQError
from uq_perception.geometry.box import Box
from uq_perception.io.datasets.dataset import SPLIT_NAMES, Dataset
from uq_perception.io.datasets.exports import (
    FileIndex,
    split_of,
    text_or_nothing,
)
from uq_perception.io.datasets.scenes import LabelledImage, Shape, scene_dataset
from uq_perception.io.text import read_text


def is_voc(file: Path) -> bool:
    text = text_or_nothing(file) if file.suffix.lower() == ".xml" else ""
    return "<annotation>" in text or "<annotation " in text


def read_voc(root: Path, files: Sequence[Path], images: Sequence[Path]) -> Dataset:
    index, listed_splits = FileIndex(root, images), _image_sets(root)
    own_labels = FileIndex(root, files)
    labelled, missing = [], []
    for file in files:
        try:
            content = ElementTree.fromstring(read_text(file).strip())
            # The file's own name comes first: `filename` goes stale when both are renamed.
            image = index.find(str(file), file) or index.find(
                content.findtext("filename", ""), file
            )
            if not image or own_labels.find(str(image), image) not in (file, None):
                missing.append(str(file))
                continue
            width, height = (_number(content, f"size/{side}", "0") for side in ("width", "height"))
            shapes = list(map(_box, content.findall("object")))
        except (ElementTree.ParseError, ValueError) as error:
            raise UQError(f"{file}: not usable as Pascal VOC: {error}") from None
        parts = file.with_suffix("").parts
        endings = ("/".join(parts[start:]) for start in range(len(parts)))
        split = next(filter(None, map(listed_splits.get, endings)), split_of(image, root))
        labelled.append(LabelledImage(file, image, (width, height), shapes, split))
    return scene_dataset(root, labelled, images, missing)


def _image_sets(root: Path) -> dict[str, str]:
    """The split of each stem. Lists such as trainval.txt and nut_train.txt only repeat these."""
    return {
        line.strip(): split
        for file in sorted(root.glob("**/ImageSets/Main/*.txt"))
        for split, aliases in SPLIT_NAMES.items()
        if file.stem.lower() in aliases
        for line in read_text(file).splitlines()
    }


def _box(element: ElementTree.Element) -> Shape:
    left, top, right, bottom = (
        _number(element, f"bndbox/{name}") for name in ("xmin", "ymin", "xmax", "ymax")
    )
    degrees = _number(element, "attributes/attribute[name='rotation']/value", "0")
    box = Box(left, top, right - left, bottom - top)
    return Shape(
        element.findtext("name", ""), box.turned(math.radians(degrees)) if degrees else box
    )


def _number(element: ElementTree.Element, path: str, default: str = "") -> float:
    if not (text := element.findtext(path, "").strip() or default):
        raise ValueError(f"an object has no {path}")
    return float(text)
