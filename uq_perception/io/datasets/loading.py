"""Tells a dataset's layout from its files, and says what it took it for."""

import itertools
import logging
import re
import zipfile
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from uq_perception.errors import UQError, listed
from uq_perception.io.datasets.class_folders import OTHER_LABELS, READABLE_FORMS, read_class_folders
from uq_perception.io.datasets.coco import is_coco, read_coco
from uq_perception.io.datasets.cvat import is_cvat, read_cvat
from uq_perception.io.datasets.darknet import is_label_file, is_names_file, read_darknet
from uq_perception.io.datasets.dataset import TABLE, Dataset, Sample
from uq_perception.io.datasets.exports import text_or_nothing
from uq_perception.io.datasets.labelme import is_labelme, read_labelme
from uq_perception.io.datasets.voc import is_voc, read_voc
from uq_perception.io.datasets.yolo import read_yolo
from uq_perception.io.images import IMAGE_SUFFIXES, list_files, list_images

logger = logging.getLogger(__name__)

_CONFIG_NAMES = ("data.yaml", "data.yml", "dataset.yaml")
_CLASS_FOLDERS = "class folders"
_EXTRAS = re.compile(
    r"(?i)visuali[sz]ation|(^|/)(previews?|thumbnails?|segmentation(class|object)\w*)(/|$)"
)
_SHAPE_KEYS = re.compile(
    r"(?i)\b(bbox|bndbox|bounding_?box(es)?|x_?min|points|coordinates|regions|region_shape_attributes"
    r"|(rectangle|polygon)labels)\b"
)


def load_dataset(path: Path) -> Dataset:
    if not path.exists():
        raise UQError(f"{path} does not exist; give a dataset's folder")
    if path.is_file() and zipfile.is_zipfile(path):
        raise UQError(f"{path} is a zip archive; unpack it, and give the folder")
    layout, read = _layout(path)
    return announced(_without_table_labels(read()), path, layout)


def _without_table_labels(dataset: Dataset) -> Dataset:
    """In a labelled scene, all that has no other label is table."""
    if TABLE not in dataset.classes:
        return dataset
    splits = {
        split: [
            replace(x, annotations=tuple(one for one in x.annotations if one.label != TABLE))
            for x in samples
        ]
        for split, samples in dataset.splits.items()
    }
    return replace(dataset, classes=tuple(x for x in dataset.classes if x != TABLE), splits=splits)


def announced(dataset: Dataset, source: object, layout: str) -> Dataset:
    counts = [
        f"{name} has {len(samples)} images"
        + (f" with {sum(len(s.annotations) for s in samples)} boxes" if dataset.has_scenes else "")
        for name, samples in dataset.splits.items()
    ]
    counts += [f"{len(dataset.decoys)} images are decoys"] if dataset.decoys else []
    classes = f"{len(dataset.classes)} classes ({listed(dataset.classes, 20)})"
    logger.info("%s is read as %s, with %s: %s", source, layout, classes, ", ".join(counts))
    return dataset


def holds_scenes(path: Path) -> bool:
    return path.exists() and _layout(path)[0] != _CLASS_FOLDERS


def load_unlabelled(folder: Path) -> list[Sample]:
    """Images of things that are none of the classes."""
    images = list_images(folder) if folder.is_dir() else []
    if not images:
        raise UQError(f"{folder} is not a folder with images in it")
    logger.info("%s is read as %d images of unknown objects", folder, len(images))
    return [Sample(str(image), image) for image in images]


def _layout(path: Path) -> tuple[str, Callable[[], Dataset]]:
    """Its name, and its reader. Whatever has boxes is never taken for class folders."""
    if path.is_file():
        if path.suffix.lower() == ".json":
            path = path.absolute()
            is_apart = path.parent.name.lower() == "annotations"
            root = path.parent.parent if is_apart else path.parent
            return "COCO JSON", lambda: read_coco(root, [path], _photos_in(root))
        if is_cvat(path):
            return "CVAT's XML", lambda: read_cvat(path.parent, [path], _photos_in(path.parent))
        if not (is_names_file(path) or path.suffix == ".data"):
            return "YOLO", partial(read_yolo, path)
        path = path.parent
    for name in _CONFIG_NAMES:
        if (path / name).exists():
            return "YOLO", partial(read_yolo, path / name)
    files = list_files(path, quietly=True)
    stems = {file.stem for file in files if file.suffix.lower() in IMAGE_SUFFIXES}
    texts = (file for file in files if file.stem in stems or not stems)
    has_yolo = any(map(is_label_file, texts)) or any(path.glob("labels/**/*.txt"))
    if config := _only_config(path, files, has_yolo):
        return f"YOLO, by {config.relative_to(path)}", partial(read_yolo, config)

    def with_images(read: Callable[..., Dataset], given: list[Path]) -> Callable[[], Dataset]:
        return lambda: read(path, given, _photos_in(path))

    voc = list(filter(is_voc, files))
    if has_yolo and any(map(is_names_file, files)):
        in_yolo = {file.stem for file in files if file.suffix == ".txt"}
        if only_voc := [file for file in voc if file.stem not in in_yolo]:
            raise UQError(f"{path} mixes YOLO and Pascal VOC; save as YOLO: {listed(only_voc)}")
        return "YOLO with a list of names", with_images(read_darknet, files)
    if coco := list(filter(is_coco, files)):
        return "COCO JSON", with_images(read_coco, coco)
    if voc:
        return "Pascal VOC", with_images(read_voc, voc)
    if cvat := list(filter(is_cvat, files)):
        return "CVAT's XML", with_images(read_cvat, cvat)
    if labelme := list(filter(is_labelme, files)):
        return "LabelMe's JSON", with_images(read_labelme, labelme)
    if has_yolo:
        return "YOLO", with_images(read_darknet, files)  # which asks for the names
    named = (e for e in (*path.glob("*"), *path.glob("*/_*.*")) if OTHER_LABELS.match(e.name))
    if other := next(itertools.chain(named, filter(_holds_shapes, files)), None):
        raise UQError(
            f"{path} has labels in no form that we read ({other.relative_to(path)}); "
            f"{READABLE_FORMS}"
        )
    return _CLASS_FOLDERS, partial(read_class_folders, path)


def _photos_in(root: Path) -> list[Path]:
    """An export's previews and masks have their photos' names."""
    images = list_images(root)
    extras = {p for p in images if _EXTRAS.search("/".join(p.relative_to(root).parts[:-1]))}
    if extras:
        logger.info("skipped %d previews and masks, such as %s", len(extras), min(extras))
    return [image for image in images if image not in extras]


def _holds_shapes(file: Path) -> bool:
    is_table = file.suffix.lower() in (".json", ".jsonl", ".ndjson", ".xml", ".csv")
    return is_table and bool(_SHAPE_KEYS.search(text_or_nothing(file)))


def _only_config(root: Path, files: Sequence[Path], has_yolo: bool) -> Path | None:
    """One of another name, or in the folder that an archive unpacked into."""
    configs = [
        file
        for file in files
        if file.suffix in (".yaml", ".yml") and root in (file.parent, file.parent.parent)
        if "names" in (keys := re.findall(r"(?m)^(\w+)\s*:", text_or_nothing(file)))
        if has_yolo or "train" in keys
    ]
    if len(configs) > 1:
        raise UQError(f"{root} holds several datasets; give one of {listed(configs)}")
    return configs[0] if configs else None
