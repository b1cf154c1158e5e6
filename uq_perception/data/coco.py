"""Datasets in COCO JSON, as CVAT, Label Studio and Roboflow export it."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from uq_perception.data.dataset import Dataset, Sample
from uq_perception.data.exports import FileIndex, PixelBox, pixel_sample, scene_dataset, split_in
from uq_perception.errors import UQError
from uq_perception.text import read_text
from uq_perception.vision.box import Box

_MAX_BYTES = 512 << 20


def is_coco(file: Path) -> bool:
    if file.suffix.lower() != ".json" or not file.is_file():
        return False
    text = read_text(file, _MAX_BYTES)
    return all(f'"{key}"' in text for key in ("images", "categories", "bbox"))


def read_coco(root: Path, files: Sequence[Path], images: Sequence[Path]) -> Dataset:
    index, missing = FileIndex(images), []
    splits: dict[str, dict[str, Sample]] = defaultdict(dict)
    # COCO's own download boxes each image in instances_*.json, and again beside its keypoints.
    for file in sorted(files, key=lambda file: file.name.startswith("instances")):
        try:
            for entry, boxes in _entries(json.loads(read_text(file, _MAX_BYTES))):
                if not (image := index.find(entry["file_name"], file)):
                    missing.append(entry["file_name"])
                    continue
                size = float(entry.get("width") or 0), float(entry.get("height") or 0)
                split = split_in(file.stem, *image.relative_to(root).parts[:-1]) or "train"
                splits[split][str(image)] = pixel_sample(image, size, boxes)
        except KeyError as error:
            raise UQError(f"{file}: {error} is missing; export it again as COCO JSON") from None
        except (ValueError, TypeError, AttributeError) as error:
            raise UQError(f"{file}: not usable as COCO JSON: {error}") from None
    return scene_dataset(root, {n: list(s.values()) for n, s in splits.items()}, images, missing)


def _entries(content: dict[str, Any]) -> Iterator[tuple[dict[str, Any], list[PixelBox]]]:
    names = {category["id"]: str(category["name"]) for category in content["categories"]}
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
