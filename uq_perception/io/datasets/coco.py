"""Datasets in COCO JSON, as CVAT, Label Studio and Roboflow export it."""

import json
import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from uq_perception.arrays import Array
from uq_perception.errors import UQError
from uq_perception.geometry.box import Box
from uq_perception.geometry.polygons import one_polygon
from uq_perception.io.datasets.dataset import SPLIT_NAMES, Dataset
from uq_perception.io.datasets.exports import (
    FileIndex,
    split_of,
    text_or_nothing,
)
from uq_perception.io.datasets.scenes import LabelledImage, Shape, scene_dataset
from uq_perception.io.text import read_text

_MAX_BYTES = 512 << 20


def is_coco(file: Path) -> bool:
    text = text_or_nothing(file, _MAX_BYTES) if file.suffix.lower() == ".json" else ""
    return all(f'"{key}"' in text for key in ("images", "categories", "bbox"))


def read_coco(root: Path, files: Sequence[Path], images: Sequence[Path]) -> Dataset:
    index, labelled, missing = FileIndex(root, images), [], []
    for file in files:
        try:
            entries = _entries(json.loads(read_text(file, _MAX_BYTES)))
            found = [(index.find(one["file_name"], file), one, shapes) for one, shapes in entries]
            # Those that are where they say come first, so that a missing image takes no other's.
            found.sort(key=lambda row: not str(row[0]).endswith(row[1]["file_name"]))
            taken = set()
            for image, entry, shapes in found:
                if not image or image in taken:
                    missing.append(entry["file_name"])
                    continue
                taken.add(image)
                size = float(entry.get("width") or 0), float(entry.get("height") or 0)
                split = split_of(file, root) or split_of(image, root) or _split_of_folder(root)
                labelled.append(LabelledImage(file, image, size, shapes, split))
        except KeyError as error:
            raise UQError(f"{file}: {error} is missing; export it again as COCO JSON") from None
        except (ValueError, TypeError, AttributeError) as error:
            raise UQError(f"{file}: not usable as COCO JSON: {error}") from None
    return scene_dataset(root, labelled, images, missing)


def _split_of_folder(root: Path) -> str:
    """For one folder of a Roboflow export, given alone."""
    return next((s for s, names in SPLIT_NAMES.items() if root.resolve().name in names), "train")


def _entries(content: dict[str, Any]) -> Iterator[tuple[dict[str, Any], list[Shape]]]:
    names = {category["id"]: str(category["name"] or "") for category in content["categories"]}
    boxes: dict[object, list[Shape]] = {entry["id"]: [] for entry in content["images"]}
    for annotation in content["annotations"]:
        image, category = annotation["image_id"], annotation["category_id"]
        if image not in boxes or category not in names or len(annotation["bbox"]) != 4:
            raise ValueError(f"annotation {annotation.get('id')} lacks its image, category or bbox")
        degrees = float((annotation.get("attributes") or {}).get("rotation", 0))
        box = Box(*map(float, annotation["bbox"]))
        box = box.turned(math.radians(degrees)) if degrees else box
        boxes[image].append(Shape(names[category], box, _polygon(annotation.get("segmentation"))))
    return ((entry, boxes[entry["id"]]) for entry in content["images"])


def _polygon(segmentation: object) -> Array | None:
    """Of a mask in run lengths, only the box is used."""
    if not (isinstance(segmentation, list) and segmentation and all(segmentation)):
        return None
    return one_polygon([np.array(piece, float).reshape(-1, 1, 2) for piece in segmentation])
