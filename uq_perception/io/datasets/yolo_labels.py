"""A YOLO label file: where it lies, and its lines."""

import math
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from uq_perception.errors import UQError
from uq_perception.geometry.box import Box
from uq_perception.io.datasets.dataset import Annotation
from uq_perception.io.files import atomic_file
from uq_perception.io.text import read_text

_ROUNDING = 0.01  # labelling tools let a box overhang the image by a little


def label_path(image: Path) -> Path:
    """In labels/ where the image is in images/, or else beside the image."""
    usual, beside = _sibling(image, "labels").with_suffix(".txt"), image.with_suffix(".txt")
    return beside if beside.exists() and not usual.exists() else usual


def depth_path(image: Path) -> Path:
    sibling = _sibling(image, "depth")
    return (image.parent / "depth" / image.name if sibling == image else sibling).with_suffix(
        ".png"
    )


def _sibling(image: Path, folder: str) -> Path:
    parts = list(image.parts)
    if "images" in parts:
        parts[len(parts) - 1 - parts[::-1].index("images")] = folder
    return Path(*parts)


def read_labels(
    path: Path, classes: Sequence[str], pose_columns: int = 0
) -> tuple[Annotation, ...]:
    """`pose_columns` is how many numbers after a box are its keypoints."""
    annotations = []
    for number, line in enumerate(read_text(path).split("\n"), start=1):
        content = line.partition("#")[0].strip()
        try:
            if content:
                annotations.append(_parse_line(content, classes, pose_columns))
        except ValueError as error:
            raise UQError(f"{path}, line {number}: {error}") from None
    return tuple(dict.fromkeys(annotations))  # a line that was pasted twice is one object


def _parse_line(line: str, classes: Sequence[str], pose_columns: int) -> Annotation:
    # Between blanks or semicolons a comma is a decimal mark; with neither, it separates.
    fields = re.split(r",?[\s;]+", line.rstrip(";,")) if re.search(r"[\s;]", line) else None
    try:
        index, *values = (float(f.replace(",", ".")) for f in fields or line.split(","))
    except ValueError:
        raise ValueError(f"expected `class x y width height` as numbers: {line[:60]!r}") from None
    if not (index.is_integer() and 0 <= index < len(classes)):
        raise ValueError(f"class id {index:g} is not among the names' 0 to {len(classes) - 1}")
    values = _coordinates(values, line.split()[-1].isdecimal(), pose_columns)
    if not all(math.isfinite(v) and -_ROUNDING <= v <= 1 + _ROUNDING for v in values):
        cure = "divide pixels by image size" + ", or give `kpt_shape` for poses" * (len(values) > 4)
        raise ValueError(f"coordinates must be fractions from 0 to 1; {cure}")
    polygon: tuple[tuple[float, ...], ...] = ()
    if len(values) == 4:
        box = Box.around(*values)
    elif len(values) >= 6 and len(values) % 2 == 0:  # a polygon, from a segmentation export
        polygon = tuple(zip(values[::2], values[1::2], strict=True))
        box = Box.enclosing(np.array(polygon))
    else:
        raise ValueError(f"expected `class x y width height`, found {len(values) + 1} numbers")
    box = box.intersection(Box(0, 0, 1, 1))
    if not box.area:
        raise ValueError("the box is empty; correct or delete the line")
    return Annotation(classes[int(index)], box, polygon)


def _coordinates(values: list[float], ends_whole: bool, pose_columns: int) -> list[float]:
    """Those of the box or polygon. Keypoints, a confidence and a track's id may follow them."""
    if len(values) == 5 or (pose_columns and len(values) >= 4 + pose_columns):
        return values[:4]
    if len(values) == 7 and values[-1] in (0, 1, 2):
        raise ValueError("this may be a pose or a triangle; give `kpt_shape` for poses")
    if len(values) > 5 and len(values) % 2:
        return values[:-1]
    # With both the count is even again. An id is whole, but 1 may also be the image's lower edge.
    if len(values) < 6 or not ends_whole or values[-1] < 1:
        return values
    margin = Box(-_ROUNDING, -_ROUNDING, 1 + 2 * _ROUNDING, 1 + 2 * _ROUNDING)
    box = Box.around(*values[:4])
    is_a_box = len(values) == 6 and math.isclose(box.intersection(margin).area, box.area)
    return values[:-2] if values[-1] > 1 or is_a_box else values


def write_labels(path: Path, boxes: Sequence[tuple[int, Box]], width: int, height: int) -> None:
    """`boxes` holds a class id and a box in pixels for each object."""
    lines = [
        f"{index} {box.centre[0] / width:.6f} {box.centre[1] / height:.6f} "
        f"{box.width / width:.6f} {box.height / height:.6f}\n"
        for index, box in boxes
    ]
    with atomic_file(path) as scratch:
        scratch.write_text("".join(lines))
