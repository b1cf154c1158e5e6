"""Datasets of LabelMe and X-AnyLabeling: a JSON file of shapes for each image."""

import base64
import json
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from uq_perception.errors import FrameError, UQError
from uq_perception.geometry.box import Box
from uq_perception.io.datasets.dataset import Dataset
from uq_perception.io.datasets.exports import FileIndex, split_of, text_or_nothing
from uq_perception.io.datasets.scenes import LabelledImage, Shape, ellipse, scene_dataset
from uq_perception.io.images import decode_image
from uq_perception.io.text import read_text

_MAX_BYTES = 128 << 20  # the image itself may be in the file
_NO_OBJECTS = "__ignore__", "_background_"


def is_labelme(file: Path) -> bool:
    text = text_or_nothing(file, _MAX_BYTES) if file.suffix.lower() == ".json" else ""
    return all(f'"{key}"' in text for key in ("shapes", "imagePath"))


def read_labelme(root: Path, files: Sequence[Path], images: Sequence[Path]) -> Dataset:
    index, labelled, missing = FileIndex(root, images), [], []
    every_file = set(files)
    for file in files:
        try:
            content = json.loads(read_text(file, _MAX_BYTES))
            # The file's own name comes first: `imagePath` goes stale when both are renamed.
            near = file.with_suffix(".png")  # one image's file is not named for a split
            image = index.find(str(file), near) or index.find(content["imagePath"], near)
            size = float(content.get("imageWidth") or 0), float(content.get("imageHeight") or 0)
            shapes = [x for x in map(_shape, content["shapes"]) if x.label not in _NO_OBJECTS]
            inside = None if image else content.get("imageData")
            pixels = decode_image(base64.b64decode(inside)) if inside else None
        except KeyError as error:
            raise UQError(f"{file}: {error} is missing; save it again in LabelMe") from None
        except (ValueError, TypeError, AttributeError, FrameError) as error:
            raise UQError(f"{file}: not usable as LabelMe's JSON: {error}") from None
        if pixels is not None:
            labelled.append(LabelledImage(file, file, size, shapes, split_of(near, root), pixels))
        elif image and ((own := image.with_suffix(file.suffix)) == file or own not in every_file):
            labelled.append(LabelledImage(file, image, size, shapes, split_of(image, root)))
        else:
            missing.append(str(file))
    return scene_dataset(root, labelled, images, missing)


def _shape(given: dict[str, Any]) -> Shape:
    label, kind = str(given["label"] or ""), given.get("shape_type") or "polygon"
    points, group = np.array(given["points"], float).reshape(-1, 2), given.get("group_id")
    if kind == "circle":
        centre, edge = points
        points = ellipse(centre, *[math.dist(centre, edge)] * 2)
    if kind in ("polygon", "circle"):
        return Shape(label, Box.enclosing(points), points, group)
    if kind in ("rectangle", "rotation", "oriented_rectangle", "mask"):
        return Shape(label, Box.enclosing(points), group=group)
    return Shape(label, None)
