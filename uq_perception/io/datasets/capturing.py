"""Saves frames as a YOLO dataset, with their depth, for a person to correct."""

import logging
import time
from collections.abc import Sequence
from pathlib import Path

import cv2

from uq_perception.arrays import Array, Image
from uq_perception.errors import UQError
from uq_perception.geometry.box import Box
from uq_perception.geometry.camera import Camera
from uq_perception.geometry.resampling import resize
from uq_perception.io.datasets.dataset import REFUSED
from uq_perception.io.datasets.loading import holds_scenes
from uq_perception.io.datasets.unconfirmed import note_unconfirmed
from uq_perception.io.datasets.yolo import read_camera, read_class_names, trains_on, write_config
from uq_perception.io.datasets.yolo_labels import write_labels
from uq_perception.io.depth_files import write_depth
from uq_perception.io.files import atomic_file
from uq_perception.io.images import write_image
from uq_perception.io.outputs import check_writable

logger = logging.getLogger(__name__)

_THUMBNAIL = (64, 48)
_CHANGED_LEVELS, _CHANGED_SHARE = 20, 0.005


class DatasetWriter:
    def __init__(self, folder: Path, classes: Sequence[str]) -> None:
        folder = folder.resolve()
        check_writable(folder)
        self.saved = 0
        self._folder, self._config = folder, folder / "data.yaml"
        self._classes = (*classes, REFUSED)
        self._last: Image | None = None
        self._camera: Camera | None = None
        if self._config.exists():
            if read_class_names(self._config)[: len(self._classes)] != self._classes:
                raise UQError(
                    f"{self._config} lists other classes than the bundle; choose a new folder"
                )
            if not trains_on(self._config, folder / "images/train"):
                raise UQError(f"{self._config} does not train on images/train; choose a new folder")
            self._camera = read_camera(self._config)
        elif holds_scenes(folder):  # which our data.yaml would hide
            raise UQError(f"{folder} holds a dataset of another layout; choose a new folder")

    def is_new(self, image: Image) -> bool:
        if self._last is None:
            return True
        changed = cv2.absdiff(resize(image, *_THUMBNAIL), self._last).max(axis=2) > _CHANGED_LEVELS
        return bool(changed.mean() > _CHANGED_SHARE)

    def write(
        self,
        image: Image,
        objects: Sequence[tuple[str, Box]],
        depth: Array | None = None,
        camera: Camera | None = None,
    ) -> None:
        if not self._config.exists():
            self._camera = camera
            write_config(self._folder, self._classes, ["train"], camera)
        name = f"train/{time.time_ns()}"
        if depth is not None and camera == self._camera:
            write_depth(self._folder / f"depth/{name}.png", depth)
        elif depth is not None and not self.saved:
            logger.warning("%s is of another camera, so depth is not saved", self._config)
        boxes = [(self._classes.index(label), box) for label, box in objects]
        write_labels(self._folder / f"labels/{name}.txt", boxes, *image.shape[1::-1])
        note_unconfirmed(self._folder, self._folder / f"labels/{name}.txt")
        # JPEG smooths noise away, and live frames would then look unlike their own lessons.
        with atomic_file(self._folder / f"images/{name}.png", ending=".png") as scratch:
            write_image(scratch, image)
        self.saved, self._last = self.saved + 1, resize(image, *_THUMBNAIL)
