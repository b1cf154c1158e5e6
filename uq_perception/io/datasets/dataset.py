"""Labelled images, whatever layout they came from."""

import logging
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from uq_perception.arrays import Array, Image
from uq_perception.errors import FrameError, UQError
from uq_perception.geometry.agreement import NO_TABLE, TableReading
from uq_perception.geometry.box import Box, WholePicture
from uq_perception.geometry.camera import Camera
from uq_perception.geometry.rig import NO_RIG, Rig
from uq_perception.io.depth_files import read_depth
from uq_perception.io.images import read_image

logger = logging.getLogger(__name__)

SPLIT_NAMES = {
    "train": ("train", "training"),
    "val": ("val", "valid", "validation"),
    "test": ("test", "testing"),
}
REFUSED = "_unknown"  # a class folder or a YOLO class of this name holds decoys, and is no class
TABLE = "_table"  # and one of this name holds pictures of the bare table
_REFUSAL = re.compile("unknown|(never|donot|dont)(grasp|pick)")
_WHOLE_IMAGE = Box(0, 0, 1, 1)


def label_for(name: str) -> str:
    """Whoever names a class "Unknown copy" or "never grasp this" does not want it grasped."""
    if re.search("[\ud800-\udfff]", name):
        raise UQError(f"the name {name!a} is not valid UTF-8; rename it")
    if name.casefold() == TABLE:
        return TABLE
    is_refusal = _REFUSAL.search(re.sub(r"[\W_]", "", name.casefold()))
    # macOS stores accents decomposed, so the same name would make two classes.
    return REFUSED if is_refusal else unicodedata.normalize("NFC", name)


@dataclass(frozen=True)
class Annotation:
    label: str
    fractions: Box = _WHOLE_IMAGE  # of the image's width and height
    polygon: tuple[tuple[float, ...], ...] = ()  # likewise, where the label has an outline

    def __post_init__(self) -> None:
        object.__setattr__(self, "label", label_for(self.label))

    def outline(self, image: Image) -> Array | None:
        """In pixels. Four corners are a turned box, which has some table in it."""
        return np.multiply(self.polygon, image.shape[1::-1]) if len(self.polygon) > 4 else None

    def box(self, image: Image) -> Box:
        if self.fractions == _WHOLE_IMAGE:
            return WholePicture.of(image)
        height, width = image.shape[:2]
        x, y, w, h = self.fractions
        return Box(x * width, y * height, w * width, h * height)


@dataclass(frozen=True, eq=False)
class Sample:
    name: str
    source: Path | Image  # benchmarks and the Python API hold their images in memory
    annotations: tuple[Annotation, ...] = ()
    depth: Path | None = None  # aligned, in millimetres
    camera: Camera | None = None
    rig: Rig = NO_RIG

    def read(self) -> Image:
        return read_image(self.source) if isinstance(self.source, Path) else self.source

    def table_reading(self, image: Image) -> TableReading:
        camera = self.rig.lens or self.camera
        if camera is None:
            return NO_TABLE
        try:
            depth = read_depth(self.depth) if self.depth else None
        except FrameError as error:
            logger.warning("no depth from %s", error)
            depth = None
        reading = TableReading.of(image, camera, depth, self.rig.plane)
        if reading.problem:
            logger.warning("%s: %s", self.name, reading.problem)
        return replace(reading, expects_depth=self.depth is not None)


@dataclass(frozen=True)
class Dataset:
    name: str
    classes: tuple[str, ...]
    has_scenes: bool  # boxes in camera frames, as against one object to an image
    splits: dict[str, list[Sample]]
    decoys: list[Sample] = field(default_factory=list)
    test_decoys: list[Sample] = field(default_factory=list)  # which only measure
    tables: list[Sample] = field(default_factory=list)  # photos with nothing in them

    @property
    def has_depth(self) -> bool:
        return any(sample.depth for split in self.splits.values() for sample in split)

    def taken_with(self, rig: Rig) -> "Dataset":
        def rigged(samples: list[Sample]) -> list[Sample]:
            return [replace(sample, rig=rig) for sample in samples]

        splits = {name: rigged(samples) for name, samples in self.splits.items()}
        return replace(
            self, splits=splits, decoys=rigged(self.decoys), test_decoys=rigged(self.test_decoys)
        )

    def for_measuring(self, split: str | None = None) -> list[Sample]:
        """The named split, or else the first there is of test, val and train."""
        for name in (split,) if split else ("test", "val", "train"):
            if self.splits.get(name):
                return self.splits[name]
        raise UQError(f"{self.name} has no '{split}' split; it has {', '.join(self.splits)}")


def readable(samples: Sequence[Sample]) -> Iterator[tuple[Sample, Image]]:
    """Each sample with its image. One that cannot be read is named, and the rest go on."""
    for sample in samples:
        try:
            yield sample, sample.read()
        except FrameError as error:
            logger.warning("skipped %s", error)
