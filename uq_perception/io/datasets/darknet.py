"""YOLO labels without a data.yaml: the exports of CVAT (YOLO 1.1), Label Studio and labelImg."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from uq_perception.errors import UQError
from uq_perception.io.datasets.dataset import REFUSED, SPLIT_NAMES, Dataset, label_for
from uq_perception.io.datasets.exports import FileIndex, split_in, split_of, text_or_nothing
from uq_perception.io.datasets.yolo import (
    checked_names,
    listed_images,
    warn_of_orphans,
    yolo_samples,
)
from uq_perception.io.datasets.yolo_labels import label_path
from uq_perception.io.text import read_text

_LABEL_LINE = re.compile(r"\s*\d+(\.0*)?([ \t,;]+[-+\d.e]+){4}")


def is_names_file(file: Path) -> bool:
    return file.name.lower() == "classes.txt" or file.suffix in (".names", ".labels")


def is_label_file(file: Path) -> bool:
    return file.suffix == ".txt" and bool(_LABEL_LINE.match(text_or_nothing(file)))


def read_darknet(root: Path, files: Sequence[Path], images: Sequence[Path]) -> Dataset:
    classes = _classes(root, [file for file in files if is_names_file(file)])
    images = [image for image in images if "depth" not in image.relative_to(root).parts[:-1]]
    if not images:
        raise UQError(f"{root} has labels but no images; export it with the images")
    in_lists = {
        image: split for split, file in _lists(root, files) for image in listed_images(file, root)
    }
    texts, splits = FileIndex(root, (f for f in files if f.suffix == ".txt")), defaultdict(list)
    usual = {image: label_path(image) for image in images}
    taken, photos = set(usual.values()), FileIndex(root, images)
    for image, labels in usual.items():
        # labelImg saves labels in whichever folder it is given.
        found = None if labels.exists() else texts.find(str(image), image)
        if found and found not in taken and photos.find(str(found), found) == image:
            labels = found
        split = in_lists.get(image) or split_of(image, root)
        splits[split or "train"].append((image, labels))
    warn_of_orphans(labels for pairs in splits.values() for _, labels in pairs)
    samples = {name: yolo_samples(splits[name], classes) for name in SPLIT_NAMES}
    if not any(samples.values()):
        raise UQError(f"{root}: no image has a label file of its name; export them together")
    return Dataset(
        root.resolve().name,
        tuple(name for name in map(label_for, classes) if name != REFUSED),
        has_scenes=True,
        splits={name: split for name, split in samples.items() if split},
    )


def _classes(root: Path, files: Sequence[Path]) -> tuple[str, ...]:
    if not files:
        raise UQError(
            f"{root} has YOLO labels but no class names; add a data.yaml, or a classes.txt with "
            "one name to a line"
        )
    lists = {file: checked_names(read_text(file).strip().split("\n"), file) for file in files}
    longest = max(lists, key=lambda file: len(lists[file]))
    for file, names in lists.items():
        if lists[longest][: len(names)] != names:
            raise UQError(f"{file} and {longest} give the same ids other names; keep the right one")
    return lists[longest]


def _lists(root: Path, files: Sequence[Path]) -> list[tuple[str, Path]]:
    """Each list of images with its split, which obj.data gives, or else the list's name."""
    by_name = {
        Path(value.strip()).name: split
        for file in root.glob("*.data")
        for key, value in re.findall(r"(?m)^\s*(\w+)\s*=([^#\n]+)", read_text(file))
        if (split := split_in(key))
    }
    by_alias = {f"{alias}.txt": split for split, names in SPLIT_NAMES.items() for alias in names}
    named = ((by_name.get(file.name) or by_alias.get(file.name.lower()), file) for file in files)
    return [(split, file) for split, file in named if split and not is_label_file(file)]
