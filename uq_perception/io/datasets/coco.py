"""Datasets in COCO JSON, as CVAT, Label Studio and Roboflow export it."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from uq_perception.errors import UQError
from uq_perception.geometry.box import Box
from uq_perception.io.datasets.dataset import SPLIT_NAMES, Dataset, Sample
from uq_perception.io.datasets.exports import (
    FileIndex,
    PixelBox,
    pixel_sample,
    scene_dataset,
    split_of,
    text_or_nothing,
)
from uq_perception.io.text import read_text

_MAX_BYTES = 512 << 20


def is_coco(file: Path) -> bool:
    text = text_or_nothing(file, _MAX_BYTES) if file.suffix.lower() == ".json" else ""
    return all(f'"{key}"' in text for key in ("images", "categories", "bbox"))


def read_coco(root: Path, files: Sequence[Path], images: Sequence[Path]) -> Dataset:
    index, missing = FileIndex(root, images), []
    splits: dict[str, dict[Path, Sample]] = defaultdict(dict)
    for file in files:
        try:
            entries, taken = list(_entries(json.loads(read_text(file, _MAX_BYTES)))), set()
            # Those that are where they say come first, so that a missing image takes no other's.
            entries.sort(key=lambda pair: not _is_exact(index, pair[0]["file_name"], file))
            for entry, boxes in entries:
                if not (image := index.find(entry["file_name"], file)) or image in taken:
                    missing.append(entry["file_name"])
                    continue
                taken.add(image)
                size = float(entry.get("width") or 0), float(entry.get("height") or 0)
                split = split_of(file, root) or split_of(image, root) or _split_of_folder(root)
                sample = pixel_sample(image, size, boxes)
                if earlier := splits[split].get(image):  # from another file
                    both = dict.fromkeys(earlier.annotations + sample.annotations)
                    sample = replace(sample, annotations=tuple(both))
                splits[split][image] = sample
        except KeyError as error:
            raise UQError(f"{file}: {error} is missing; export it again as COCO JSON") from None
        except (ValueError, TypeError, AttributeError) as error:
            raise UQError(f"{file}: not usable as COCO JSON: {error}") from None
    return scene_dataset(root, {n: list(s.values()) for n, s in splits.items()}, images, missing)


def _is_exact(index: FileIndex, name: str, file: Path) -> bool:
    return str(index.find(name, file)).endswith(name)


def _split_of_folder(root: Path) -> str:
    """For one folder of a Roboflow export, given alone."""
    return next((s for s, names in SPLIT_NAMES.items() if root.resolve().name in names), "train")


def _entries(content: dict[str, Any]) -> Iterator[tuple[dict[str, Any], list[PixelBox]]]:
    names = {category["id"]: str(category["name"] or "") for category in content["categories"]}
    boxes: dict[object, list[PixelBox]] = {entry["id"]: [] for entry in content["images"]}
    for annotation in content["annotations"]:
        image, category = annotation["image_id"], annotation["category_id"]
        if image not in boxes or category not in names or len(annotation["bbox"]) != 4:
            raise ValueError(f"annotation {annotation.get('id')} lacks its image, category or bbox")
        degrees = float((annotation.get("attributes") or {}).get("rotation", 0))
        boxes[image].append(
            PixelBox(names[category], Box(*map(float, annotation["bbox"])), degrees)
        )
    return ((entry, boxes[entry["id"]]) for entry in content["images"])
