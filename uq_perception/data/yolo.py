"""Datasets in the YOLO layout: a data.yaml, images, and a text file of boxes for each."""

import logging
import math
import re
from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import yaml

from uq_perception.data.dataset import DECOY, SPLIT_NAMES, Annotation, Dataset, Sample
from uq_perception.errors import UQError
from uq_perception.files import atomic_file
from uq_perception.text import read_text, read_yaml
from uq_perception.vision.box import Box
from uq_perception.vision.geometry import Camera
from uq_perception.vision.image_files import list_images

logger = logging.getLogger(__name__)

_KEYS = [
    "names",
    "nc",
    "path",
    "camera",
    *(alias for names in SPLIT_NAMES.values() for alias in names),
]
_CAMERA_KEYS = ("width", "height", "fx", "fy", "cx", "cy")
_ROUNDING = 0.01  # labelling tools let a box overhang the image by a little


def read_yolo(config_path: Path) -> Dataset:
    config = {str(k).lower(): v for k, v in read_yaml(config_path, as_text=True).items()}
    for key in config.keys() - set(_KEYS):  # other tools add keys, so only near misses are errors
        nearest = get_close_matches(key, _KEYS, n=1, cutoff=0.75)
        if nearest and nearest[0] not in config:
            raise UQError(f"{config_path}: unknown key '{key}'; did you mean '{nearest[0]}'?")
    classes = _class_names(config, config_path)
    camera, splits = _camera(config, config_path), {}
    for split, aliases in SPLIT_NAMES.items():
        try:
            if images := _split_images(config, config_path, aliases):
                splits[split] = _samples(images, classes, camera)
        except OSError as error:
            raise UQError(f"{config_path}: check the path of `{split}`: {error.strerror}") from None
    if not splits:
        raise UQError(f"{config_path}: no images; give `train: images/train`, or val, or test")
    classes = tuple(name for name in classes if name != DECOY)
    return Dataset(config_path.resolve().parent.name, classes, has_scenes=True, splits=splits)


def read_class_names(config_path: Path) -> tuple[str, ...]:
    return _class_names(read_yaml(config_path, as_text=True), config_path)


def read_camera(config_path: Path) -> Camera | None:
    return _camera(read_yaml(config_path, as_text=True), config_path)


def _class_names(config: dict[str, Any], path: Path) -> tuple[str, ...]:
    names = config.get("names")
    if isinstance(names, dict):
        if set(names) != {str(index) for index in range(len(names))}:
            raise UQError(f"{path}: the ids under `names` must run from 0 to {len(names) - 1}")
        names = [names[str(index)] for index in range(len(names))]
    if not (isinstance(names, list) and names and all(isinstance(n, str) and n for n in names)):
        raise UQError(f"{path}: `names` must list the classes, as in `names: [M20, M30]`")
    classes = tuple(name.strip().strip("“”‘’") for name in names)  # noqa: RUF001
    if len(set(classes)) < len(classes):
        raise UQError(f"{path}: a class is listed twice under `names`; rename one")
    return classes


def _split_images(config: dict[str, Any], path: Path, aliases: Sequence[str]) -> list[Path]:
    given = next((config[alias] for alias in aliases if config.get(alias)), None)
    if given in (None, "null", "~"):
        usual = [path.parent / p for a in aliases for p in (f"images/{a}", f"{a}/images")]
        return next((list_images(folder) for folder in usual if folder.is_dir()), [])
    images = []
    for entry in given if isinstance(given, list) else [given]:
        location = _locate(str(entry), str(config.get("path", "")), path)
        if location.is_dir():
            images += list_images(location)
        else:
            lines = [line.strip() for line in read_text(location).splitlines()]
            images += [location.parent / line.replace("\\", "/") for line in lines if line]
    return images


def _locate(entry: str, base: str, config_path: Path) -> Path:
    """Exports name folders on the machine that made them, so fall back on the entry's end."""
    root = config_path.parent
    relative = Path(entry.replace("\\", "/"))
    candidates = [root / base.replace("\\", "/") / relative, root / relative]
    candidates += [root.joinpath(*relative.parts[i:]) for i in range(1, len(relative.parts) - 1)]
    for candidate in candidates:
        if candidate.exists():
            return candidate
    raise UQError(f"{config_path}: '{entry}' does not exist; give a path relative to this file")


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


def _samples(images: Sequence[Path], classes: Sequence[str], camera: Camera | None) -> list[Sample]:
    labels = [label_path(image) for image in images]
    missing = [path for path in labels if not path.exists()]
    if missing:
        logger.warning(
            "%d images have no label file and count as empty tables; the first is %s",
            len(missing),
            missing[0],
        )
    depths = [path if path.exists() else None for path in map(depth_path, images)]
    if any(depths) and camera is None:
        logger.warning(
            "the depth images are not used without `camera: {%s}` in data.yaml",
            ", ".join(f"{key}: ..." for key in _CAMERA_KEYS),
        )
    return [
        Sample(
            str(image),
            image,
            read_labels(path, classes) if path.exists() else (),
            depth if camera else None,
            camera,
        )
        for image, path, depth in zip(images, labels, depths, strict=True)
    ]


def _camera(config: dict[str, Any], path: Path) -> Camera | None:
    if not isinstance(given := config.get("camera"), dict):  # other tools may name theirs here
        return None
    try:
        width, height, *focus = (float(given[key]) for key in _CAMERA_KEYS)
        if min(width, height, *focus) > 0:
            distortion = tuple(map(float, given.get("distortion", ())))
            return Camera(int(width), int(height), *focus, distortion)  # type: ignore[call-arg, arg-type]
    except (KeyError, TypeError, ValueError):
        pass
    raise UQError(f"{path}: `camera` needs positive numbers for {', '.join(_CAMERA_KEYS)}")


def read_labels(path: Path, classes: Sequence[str]) -> tuple[Annotation, ...]:
    annotations = []
    for number, line in enumerate(read_text(path).split("\n"), start=1):
        content = line.partition("#")[0].strip()
        try:
            if content:
                annotations.append(_parse_line(content, classes))
        except ValueError as error:
            raise UQError(f"{path}, line {number}: {error}") from None
    return tuple(dict.fromkeys(annotations))  # a line that was pasted twice is one object


def _parse_line(line: str, classes: Sequence[str]) -> Annotation:
    # Between blanks or semicolons a comma is a decimal mark; with neither, it separates.
    fields = re.split(r",?[\s;]+", line.rstrip(";,")) if re.search(r"[\s;]", line) else None
    try:
        index, *values = (float(f.replace(",", ".")) for f in fields or line.split(","))
    except ValueError:
        raise ValueError(f"expected `class x y width height` as numbers: {line[:60]!r}") from None
    if not (index.is_integer() and 0 <= index < len(classes)):
        raise ValueError(f"class id {index:g} is not in data.yaml's 0 to {len(classes) - 1}")
    if not all(math.isfinite(v) and -_ROUNDING <= v <= 1 + _ROUNDING for v in values):
        raise ValueError("coordinates must be fractions from 0 to 1; divide pixels by image size")
    if len(values) == 4:
        box = Box.around(*values)
    elif len(values) >= 6 and len(values) % 2 == 0:  # a polygon, from a segmentation export
        xs, ys = values[::2], values[1::2]
        box = Box(min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys))
    else:
        raise ValueError(f"expected `class x y width height`, found {len(values) + 1} numbers")
    box = box.intersection(Box(0, 0, 1, 1))
    if not box.area:
        raise ValueError("the box is empty; correct or delete the line")
    return Annotation(classes[int(index)], box)


def write_labels(path: Path, boxes: Sequence[tuple[int, Box]], width: int, height: int) -> None:
    """`boxes` holds a class id and a box in pixels for each object."""
    lines = [
        f"{index} {box.centre[0] / width:.6f} {box.centre[1] / height:.6f} "
        f"{box.width / width:.6f} {box.height / height:.6f}\n"
        for index, box in boxes
    ]
    with atomic_file(path) as scratch:
        scratch.write_text("".join(lines))


def write_config(
    folder: Path, classes: Sequence[str], splits: Sequence[str], camera: Camera | None = None
) -> None:
    config = {**{split: f"images/{split}" for split in splits}, "names": dict(enumerate(classes))}
    if camera:
        config["camera"] = {**vars(camera), "distortion": list(camera.distortion)}
    with atomic_file(folder / "data.yaml") as scratch:
        scratch.write_text(yaml.safe_dump(config, sort_keys=False, allow_unicode=True), "utf-8")
