"""Datasets with one folder for each class, and one object in each image."""

import logging
from pathlib import Path

from uq_perception.errors import UQError, listed
from uq_perception.io.datasets.dataset import (
    REFUSED,
    SPLIT_NAMES,
    Annotation,
    Dataset,
    Sample,
    label_for,
)
from uq_perception.io.images import images_among, is_junk, list_images, natural_order

logger = logging.getLogger(__name__)

UNSORTED_FOLDER = "_unsorted"  # where the node saves flagged crops; never read as a class
READABLE_FORMS = "export YOLO, COCO, Pascal VOC, LabelMe's JSON or CVAT's XML"
_NO_CLASSES = {"images", *(alias for aliases in SPLIT_NAMES.values() for alias in aliases)}


class NoClassError(UQError):
    """The folder may still hold decoys."""


def read_class_folders(root: Path) -> Dataset:
    by_name = {folder.name.lower(): folder for folder in _subfolders(root)}
    split_folders = {
        split: by_name[alias]
        for split, aliases in SPLIT_NAMES.items()
        for alias in aliases
        if alias in by_name and _subfolders(by_name[alias])
    } or {"train": root}
    splits = {split: _class_samples(folder) for split, folder in split_folders.items()}
    labels = {sample.annotations[0].label for samples in splits.values() for sample in samples}
    if not labels:
        raise NoClassError(f"{root} has no labelled images; put them in one folder per class")
    if (lowered := {label.lower() for label in labels}) <= _NO_CLASSES or "images" in lowered:
        raise UQError(
            f"{root} has images in {listed(sorted(labels))}, but no labels that we read; "
            f"{READABLE_FORMS}, or put the images in one folder per class"
        )
    parents = dict.fromkeys([root, *(f for split, f in split_folders.items() if split != "test")])
    decoys = [decoy for parent in parents for decoy in decoys_in(parent)]
    test_decoys = decoys_in(split_folders["test"]) if "test" in split_folders else []
    used = [sample for samples in (decoys, test_decoys, *splits.values()) for sample in samples]
    _warn_of_unused({root, *split_folders.values()}, used)
    return Dataset(
        root.resolve().name,
        tuple(sorted(labels, key=natural_order)),
        has_scenes=False,
        splits={split: samples for split, samples in splits.items() if samples},
        decoys=decoys,
        test_decoys=test_decoys,
    )


def decoys_in(root: Path) -> list[Sample]:
    folders = (folder for folder in _subfolders(root) if label_for(folder.name) == REFUSED)
    return [Sample(str(image), image) for folder in folders for image in list_images(folder)]


def _class_samples(root: Path) -> list[Sample]:
    return [
        Sample(str(image), image, (Annotation(folder.name),))
        for folder in _subfolders(root)
        if label_for(folder.name) not in (REFUSED, UNSORTED_FOLDER)
        for image in list_images(folder)
    ]


def _subfolders(root: Path) -> list[Path]:
    folders = (path for path in root.iterdir() if path.is_dir() and not is_junk(path.name))
    return sorted(
        (f for f in folders if not root.resolve().is_relative_to(f.resolve())), key=natural_order
    )


def _warn_of_unused(parents: set[Path], samples: list[Sample]) -> None:
    used = {folder for sample in samples for folder in Path(sample.name).parents}
    entries = [p for parent in parents for p in parent.iterdir() if not is_junk(p.name)]
    unused = [path for path in entries if path.is_dir() and path not in used]
    unused += images_among([path for path in entries if not path.is_dir()])
    if unused:
        logger.warning("skipped what gives no class an image: %s", listed(sorted(unused)))
