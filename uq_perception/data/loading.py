"""Tells a dataset's layout from its files, and reads class folders."""

import unicodedata
from pathlib import Path

from uq_perception.data.dataset import DECOY, SPLIT_NAMES, Annotation, Dataset, Sample
from uq_perception.data.yolo import read_yolo
from uq_perception.errors import UQError
from uq_perception.vision.image_files import is_junk, list_images, natural_order

UNSORTED_FOLDER = "_unsorted"  # where the node saves flagged crops; never read as a class
_CONFIG_NAMES = ("data.yaml", "data.yml", "dataset.yaml")


def load_dataset(path: Path) -> Dataset:
    if not path.exists():
        raise UQError(f"{path} does not exist; give a YOLO dataset or a folder of class folders")
    if path.is_file():
        return read_yolo(path)
    for name in _CONFIG_NAMES:
        if (path / name).exists():
            return read_yolo(path / name)
    if any(path.glob("labels")) or any(path.glob("*/labels")):
        raise UQError(f"{path} looks like a YOLO dataset but has no data.yaml; add one")
    return _read_class_folders(path)


def is_yolo(path: Path) -> bool:
    return path.is_file() or any((path / name).exists() for name in _CONFIG_NAMES)


def load_unlabelled(folder: Path) -> list[Sample]:
    """Images of things that are none of the classes."""
    images = list_images(folder) if folder.is_dir() else []
    if not images:
        raise UQError(f"{folder} is not a folder with images in it")
    return [Sample(str(image), image) for image in images]


def _read_class_folders(root: Path) -> Dataset:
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
        raise UQError(f"{root} has no labelled images; put them in one folder per class")
    decoys = list_images(split_folders.get("train", root) / DECOY)
    return Dataset(
        root.resolve().name,
        tuple(sorted(labels, key=natural_order)),
        has_scenes=False,
        splits={split: samples for split, samples in splits.items() if samples},
        decoys=[Sample(str(image), image) for image in decoys],
    )


def _class_samples(root: Path) -> list[Sample]:
    return [
        # macOS stores accents decomposed, so the same name would make two classes.
        Sample(str(image), image, (Annotation(unicodedata.normalize("NFC", folder.name)),))
        for folder in _subfolders(root)
        if folder.name not in (DECOY, UNSORTED_FOLDER)
        for image in list_images(folder)
    ]


def _subfolders(root: Path) -> list[Path]:
    folders = (path for path in root.iterdir() if path.is_dir() and not is_junk(path.name))
    return sorted(folders, key=natural_order)
