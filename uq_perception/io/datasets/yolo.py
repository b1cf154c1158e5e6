"""Datasets in the YOLO layout: a data.yaml, images, and a text file of boxes for each."""

import logging
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import yaml

from uq_perception.errors import FrameError, UQError, listed
from uq_perception.geometry.camera import Camera
from uq_perception.io.camera_info import lens_of
from uq_perception.io.datasets.dataset import REFUSED, SPLIT_NAMES, Dataset, Sample, label_for
from uq_perception.io.datasets.exports import split_in, warn_of_missing
from uq_perception.io.datasets.unconfirmed import HOW_TO_CONFIRM, LIST_NAME, confirmed
from uq_perception.io.datasets.yolo_labels import depth_path, label_path, read_labels
from uq_perception.io.files import atomic_file
from uq_perception.io.images import IMAGE_SUFFIXES, list_files, list_images
from uq_perception.io.text import read_text, read_yaml

logger = logging.getLogger(__name__)

_KEYS = [
    "names",
    "nc",
    "path",
    "camera",
    "kpt_shape",
    *(alias for names in SPLIT_NAMES.values() for alias in names),
]
_CAMERA_KEYS = ("width", "height", "fx", "fy", "cx", "cy")
_NONE = ("", "null", "~", None)


def read_yolo(config_path: Path) -> Dataset:
    config = {str(k).lower(): v for k, v in read_yaml(config_path, as_text=True).items()}
    for key in config.keys() - set(_KEYS):  # other tools add keys, so only near misses are errors
        nearest = get_close_matches(key, _KEYS, n=1, cutoff=0.75)
        if nearest and nearest[0] not in config and not _is_subset(key, config[key]):
            raise UQError(f"{config_path}: unknown key '{key}'; did you mean '{nearest[0]}'?")
    classes = _class_names(config, config_path)
    camera, splits = _camera(config, config_path), {}
    base, in_splits = str(config.get("path", "")), []
    for split, entries in _entries(config, config_path).items():
        try:
            images = _split_images(split, entries, base, config_path)
        except OSError as error:
            raise UQError(f"{config_path}: check the path of `{split}`: {error.strerror}") from None
        pairs = [(image, label_path(image)) for image in confirmed(config_path.parent, images)]
        if samples := yolo_samples(pairs, classes, camera, _pose_columns(config, config_path)):
            splits[split] = samples
        in_splits += images
    if in_splits and not splits:
        is_proposed = (config_path.parent / LIST_NAME).exists()
        cure = HOW_TO_CONFIRM if is_proposed else "put a text file for each in labels/"
        raise UQError(f"{config_path}: no image has labels that can be used; {cure}")
    if not splits:
        raise UQError(f"{config_path}: no images; give `train: images/train`, or val, or test")
    warn_of_orphans(map(label_path, in_splits))
    used = {image.resolve() for image in in_splits}
    offered = list_files(config_path.parent / "images", quietly=True)
    if unused := [
        p for p in offered if p.suffix.lower() in IMAGE_SUFFIXES and p.resolve() not in used
    ]:
        logger.warning("skipped images that are in no split: %s", listed(unused))
    classes = tuple(name for name in map(label_for, classes) if name != REFUSED)
    return Dataset(config_path.resolve().parent.name, classes, has_scenes=True, splits=splits)


def read_class_names(config_path: Path) -> tuple[str, ...]:
    return _class_names(read_yaml(config_path, as_text=True), config_path)


def read_camera(config_path: Path) -> Camera | None:
    return _camera(read_yaml(config_path, as_text=True), config_path)


def trains_on(config_path: Path, folder: Path) -> bool:
    entries = _entries(read_yaml(config_path, as_text=True), config_path)["train"]
    return not entries or any(folder.is_relative_to(config_path.parent / e) for e in entries)


def _class_names(config: dict[str, Any], path: Path) -> tuple[str, ...]:
    names = config.get("names")
    if isinstance(names, dict):
        if set(names) != {str(index) for index in range(len(names))}:
            raise UQError(f"{path}: the ids under `names` must run from 0 to {len(names) - 1}")
        names = [names[str(index)] for index in range(len(names))]
    if not (isinstance(names, list) and names and all(isinstance(n, str) and n for n in names)):
        raise UQError(f"{path}: `names` must list the classes, as in `names: [M20, M30]`")
    return checked_names(names, path)


def checked_names(names: Sequence[str], path: Path) -> tuple[str, ...]:
    classes = tuple(name.strip().strip("“”‘’") for name in names)  # noqa: RUF001
    if "" in classes:
        raise UQError(
            f"{path}: name {classes.index('') + 1} is blank, which may shift the ids; delete it"
        )
    if len(set(classes)) < len(classes):
        raise UQError(f"{path}: a class is listed twice; rename one")
    return classes


def _is_subset(key: str, value: object) -> bool:
    """CVAT names a split as its user did, or `default`, and its list likewise."""
    return key not in _KEYS and str(value).lower() == f"{key}.txt"


def _entries(config: dict[str, Any], path: Path) -> dict[str, list[str]]:
    """The folders and lists of each split."""
    entries: dict[str, list[str]] = {split: [] for split in SPLIT_NAMES}
    for key, given in config.items():
        values = [str(v) for v in (given if isinstance(given, list) else [given]) if v not in _NONE]
        is_split = any(key in aliases for aliases in SPLIT_NAMES.values())
        if is_split or _is_subset(key, given):
            entries[split_in(key) or "train"] += values
    for split, aliases in SPLIT_NAMES.items():
        usual = [p for a in aliases for p in (f"images/{a}", f"{a}/images")]
        entries[split] = entries[split] or [p for p in usual if (path.parent / p).is_dir()][:1]
    if not any(entries.values()) and (path.parent / "images").is_dir():
        entries["train"] = ["images"]
    return entries


def _split_images(split: str, entries: Sequence[str], base: str, path: Path) -> list[Path]:
    images = []
    for entry in entries:
        location = _locate(entry, [path.parent / base.replace("\\", "/"), path.parent])
        problem = f"{path}: '{entry}' does not exist"
        if location is None and split == "train" and not entry.startswith("../"):
            raise UQError(f"{problem}; give a path relative to this file")
        if location is None:  # Roboflow lists all three splits, whichever it has
            logger.warning("%s, so `%s` is without it", problem, split)
        elif location.is_dir():
            images += list_images(location)
        elif location.suffix.lower() in IMAGE_SUFFIXES:
            images.append(location)
        else:
            images += listed_images(location, path.parent)
    return images


def listed_images(list_file: Path, root: Path) -> list[Path]:
    lines = filter(None, map(str.strip, read_text(list_file).split("\n")))
    located = {line: _locate(line, [list_file.parent, root]) for line in lines}
    # A missing day2/images/a.jpg is not the list's other a.jpg.
    lines_of = {located[line]: line for line in sorted(located, key=len, reverse=True)}
    found = {line: image for line, image in located.items() if image and lines_of[image] == line}
    warn_of_missing([line for line in located if line not in found])
    return list(found.values())


def _locate(entry: str, roots: Sequence[Path]) -> Path | None:
    """Exports name folders on the machine that made them, so fall back on the entry's end."""
    given = Path(entry.replace("\\", "/"))
    parts = given.parts
    shortest = 1 if given.suffix and len(parts) == 2 else 2  # a name alone may be another's
    ends = [Path(*parts[i:]) for i in range(1, len(parts) - shortest + 1)]
    if given.suffix and any((root / given).parent.is_dir() for root in roots):
        ends = []  # its folder is here, so the file is simply missing
    candidates = (root / end for end in (given, *ends) for root in roots)
    return next((candidate for candidate in candidates if candidate.exists()), None)


def _pose_columns(config: dict[str, Any], path: Path) -> int:
    try:
        points, numbers = map(int, config.get("kpt_shape") or (0, 0))
    except (TypeError, ValueError):
        raise UQError(f"{path}: `kpt_shape` must be two whole numbers, such as [17, 3]") from None
    return points * numbers


def warn_of_orphans(labels: Iterable[Path]) -> None:
    """Of label files that lie among the used ones, and belong to no image."""
    used = set(labels)
    beside = {file for folder in {path.parent for path in used} for file in folder.glob("*.txt")}
    notes = {"classes", "readme", *(alias for names in SPLIT_NAMES.values() for alias in names)}
    unused = [f for f in beside - used if f.name.lower().partition(".")[0] not in {*notes, ""}]
    if unused:
        logger.warning(
            "skipped labels whose image is missing or in no split: %s", listed(sorted(unused))
        )


def yolo_samples(
    pairs: Sequence[tuple[Path, Path]],
    classes: Sequence[str],
    camera: Camera | None = None,
    pose_columns: int = 0,
) -> list[Sample]:
    """`pairs` holds each image with its label file."""
    if unlabelled := [image for image, labels in pairs if not labels.exists()]:
        logger.warning(
            "skipped %d images that have no label file, where an empty table has an empty one: %s",
            len(unlabelled),
            listed(unlabelled),
        )
    pairs = [(image, labels) for image, labels in pairs if labels.exists()]
    depths = [path if (path := depth_path(image)).exists() else None for image, _ in pairs]
    if any(depths) and camera is None:
        logger.warning(
            "the depth images are not used without `camera: {%s}` in data.yaml",
            ", ".join(f"{key}: ..." for key in _CAMERA_KEYS),
        )
    return [
        Sample(
            str(image),
            image,
            read_labels(path, classes, pose_columns),
            depth if camera else None,
            camera,
        )
        for (image, path), depth in zip(pairs, depths, strict=True)
    ]


def _camera(config: dict[str, Any], path: Path) -> Camera | None:
    if not isinstance(given := config.get("camera"), dict):  # other tools may name theirs here
        return None
    try:
        width, height, *focus = (float(given[key]) for key in _CAMERA_KEYS)
        if min(width, height, *focus) > 0:
            model = given.get("distortion_model", "plumb_bob")
            lens = lens_of(model, list(map(float, given.get("distortion", ()))))
            is_cropped = str(given.get("cropped")).lower() == "true"
            return Camera(int(width), int(height), *focus, *lens, is_cropped)  # type: ignore[call-arg, arg-type]
    except FrameError as error:
        raise UQError(f"{path}: {error}") from None
    except (KeyError, TypeError, ValueError):
        pass
    raise UQError(f"{path}: `camera` needs positive numbers for {', '.join(_CAMERA_KEYS)}")


def write_config(
    folder: Path, classes: Sequence[str], splits: Sequence[str], camera: Camera | None = None
) -> None:
    config = {**{split: f"images/{split}" for split in splits}, "names": dict(enumerate(classes))}
    if camera:
        lens = {key: getattr(camera, key) for key in _CAMERA_KEYS}
        lens |= {"distortion": list(camera.distortion)}
        lens |= {"distortion_model": "equidistant"} if camera.is_fisheye else {}
        config["camera"] = lens | ({"cropped": True} if camera.is_cropped else {})
    with atomic_file(folder / "data.yaml") as scratch:
        scratch.write_text(yaml.safe_dump(config, sort_keys=False, allow_unicode=True), "utf-8")
