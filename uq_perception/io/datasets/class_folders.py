"""Datasets with one folder for each class, and one object in each image."""

import logging
import re
from collections.abc import Sequence
from pathlib import Path

from uq_perception.errors import UQError, listed
from uq_perception.io.datasets.dataset import (
    REFUSED,
    SPLIT_NAMES,
    TABLE,
    Annotation,
    Dataset,
    Sample,
    label_for,
)
from uq_perception.io.images import IMAGE_SUFFIXES, images_among, is_junk, list_files, natural_order
from uq_perception.io.recordings.video import VIDEO_SUFFIXES
from uq_perception.io.recordings.views import distinct_views

logger = logging.getLogger(__name__)

UNSORTED_FOLDER = "_unsorted"  # where the node saves flagged crops; never read as a class
FRAMES_FOLDER, FINDER_FOLDER, SHEET = "_frames", "_finder", "cut-outs.png"  # beside lessons
OWN_FOLDERS = (UNSORTED_FOLDER, FRAMES_FOLDER, FINDER_FOLDER)
LESSON_SUFFIXES = IMAGE_SUFFIXES | {*VIDEO_SUFFIXES}
OTHER_LABELS = re.compile(r"(labels|label_\d|jpegimages)$|_?annotations\b|_classes", re.IGNORECASE)
_AS_IT_IS = "%%"  # before a class's name that would mean something else
READABLE_FORMS = "export YOLO, COCO, Pascal VOC, LabelMe's JSON or CVAT's XML"
_NO_CLASSES = {"images", *(alias for aliases in SPLIT_NAMES.values() for alias in aliases)}


class NoClassError(UQError):
    """The folder may still hold decoys."""


def is_reserved(name: str) -> bool:
    return (
        name.lower() in {*OWN_FOLDERS, *_NO_CLASSES}
        or is_junk(name)
        or bool(OTHER_LABELS.match(name))
    )


def folder_for(label: str) -> str:
    """Any label has a folder, such as `M6%2FM8`."""
    is_own = label == UNSORTED_FOLDER
    return _AS_IT_IS * (is_reserved(label) and not is_own) + label.replace("/", "%2F")


def label_of_folder(name: str) -> str:
    return label_for(name.removeprefix(_AS_IT_IS).replace("%2F", "/"))


def samples_of(file: Path, label: str) -> list[Sample]:
    """A photo, or the distinct views in a video."""
    annotations = () if label == REFUSED else (Annotation(label),)
    if file.suffix.lower() not in VIDEO_SUFFIXES:
        return [Sample(str(file), file, annotations)]
    views = distinct_views(file).items()
    return [Sample(f"{file}#{number}", image, annotations) for number, image in views]


def check_not_too_high(folder: Path, files: Sequence[Path]) -> None:
    """A folder with bans within it is a whole set of classes. As one class, it would be grasped."""
    inner = {part for file in files for part in file.relative_to(folder).parts[:-1]}
    has_bans = (
        any(label_for(part) == REFUSED for part in inner) and label_for(folder.name) != REFUSED
    )
    if has_bans or (folder / "index.json").exists() or (folder / ".history").exists():
        raise UQError(
            f"{folder} holds class folders of its own; give that folder, and not its parent"
        )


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
    lowered = {
        x.name.lower()
        for f in split_folders.values()
        for x in _class_folders(f)
        if x.name in labels
    }
    if lowered and (lowered <= _NO_CLASSES or "images" in lowered):
        raise UQError(
            f"{root} has images in {listed(sorted(labels))}, but no labels that we read; "
            f"{READABLE_FORMS}, or put the images in one folder per class"
        )
    parents = dict.fromkeys([root, *(f for split, f in split_folders.items() if split != "test")])
    decoys, tables = ([x for p in parents for x in _named(p, label)] for label in (REFUSED, TABLE))
    test_decoys = _named(split_folders["test"], REFUSED) if "test" in split_folders else []
    used = [x for samples in (decoys, tables, test_decoys, *splits.values()) for x in samples]
    _warn_of_unused({root, *split_folders.values()}, used)
    return Dataset(
        root.resolve().name,
        tuple(sorted(labels, key=natural_order)),
        has_scenes=False,
        splits={split: samples for split, samples in splits.items() if samples},
        decoys=decoys,
        test_decoys=test_decoys,
        tables=tables,
    )


def others_in(root: Path) -> dict[str, list[Sample]]:
    """A `Dataset`'s decoys and tables, for a folder that has no class."""
    return {"decoys": _named(root, REFUSED), "tables": _named(root, TABLE)}


def _named(root: Path, label: str) -> list[Sample]:
    folders = (folder for folder in _subfolders(root) if label_for(folder.name) == label)
    return [sample for folder in folders for sample in _samples_in(folder, list_files(folder))]


def _class_samples(root: Path) -> list[Sample]:
    by_folder = {folder: list_files(folder) for folder in _class_folders(root)}
    for folder, files in by_folder.items():
        check_not_too_high(folder, files)
        photos = [file for file in files if file.suffix.lower() in LESSON_SUFFIXES]
        inner = {file.relative_to(folder).parts[0] for file in photos if file.parent != folder}
        if len(by_folder) == 1 and len(inner) > 1 and all(x.parent != folder for x in photos):
            raise UQError(
                f"{folder} holds only folders ({listed(sorted(inner), 3)}); if those are the "
                f"classes, give {folder}, and if they are all one class, put its photos together"
            )
    return [sample for folder, files in by_folder.items() for sample in _samples_in(folder, files)]


def _class_folders(root: Path) -> list[Path]:
    others = REFUSED, TABLE, *OWN_FOLDERS
    return [folder for folder in _subfolders(root) if label_for(folder.name) not in others]


def _samples_in(folder: Path, files: Sequence[Path]) -> list[Sample]:
    videos = [file for file in files if file.suffix.lower() in VIDEO_SUFFIXES]
    lessons = [*images_among([file for file in files if file not in videos]), *videos]
    return [one for file in lessons for one in samples_of(file, label_of_folder(folder.name))]


def _subfolders(root: Path) -> list[Path]:
    folders = (path for path in root.iterdir() if path.is_dir() and not is_junk(path.name))
    return sorted(
        (f for f in folders if not root.resolve().is_relative_to(f.resolve())), key=natural_order
    )


def _warn_of_unused(parents: set[Path], samples: list[Sample]) -> None:
    used = {folder for sample in samples for folder in Path(sample.name).parents}
    entries = [p for parent in parents for p in parent.iterdir() if not is_junk(p.name)]
    entries = [path for path in entries if path.name not in (FRAMES_FOLDER, FINDER_FOLDER, SHEET)]
    unused = [path for path in entries if path.is_dir() and path not in used]
    unused += images_among([path for path in entries if not path.is_dir()])
    if unused:
        logger.warning("skipped what gives no class an image: %s", listed(sorted(unused)))
