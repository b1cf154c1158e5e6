"""Saves flagged objects for a person to sort into class folders."""

import json
import time
from collections import deque
from pathlib import Path

import numpy as np

from uq_perception.arrays import Image
from uq_perception.errors import FrameError
from uq_perception.geometry.agreement import TableReading
from uq_perception.geometry.resampling import resize
from uq_perception.io.datasets.class_folders import UNSORTED_FOLDER
from uq_perception.io.files import atomic_file
from uq_perception.io.images import list_images, read_image
from uq_perception.perception.detection import Detection
from uq_perception.perception.object_notes import ObjectNote, cut_out

_THUMBNAIL = 12
_SAME_PICTURE = 8.0  # mean difference of two thumbnails, in grey levels
_REMEMBERED = 500
_RECOUNT_SECONDS = 60.0


def crop_for_review(image: Image, reading: TableReading, found: Detection) -> bytes:
    """A PNG of the box, which notes all that a lesson needs."""
    rim = None if found.is_mere_box else np.array(found.outline, np.float32)
    return cut_out(image, ObjectNote.in_frame(image, found.box, rim, reading), found.box)


class CropStore:
    """At the cap it stops saving. It never deletes: a person may be sorting these."""

    def __init__(self, root: Path, max_bytes: float) -> None:
        self._folder, self._max_bytes = root.expanduser() / UNSORTED_FOLDER, max_bytes
        self._folder.mkdir(parents=True, exist_ok=True)
        self._thumbnails: deque[Image] = deque(maxlen=_REMEMBERED)
        for path in list_images(self._folder)[-_REMEMBERED:]:
            try:
                self._thumbnails.append(resize(read_image(path), _THUMBNAIL, _THUMBNAIL))
            except FrameError:
                continue
        self.full = False
        self._recount()

    def save(self, image: Image, reading: TableReading, found: Detection, model_id: str) -> bool:
        if self.full and time.monotonic() - self._counted_at < _RECOUNT_SECONDS:
            return False
        if self.full:
            self._recount()
        picture = image[found.box.slices]
        thumbnail = resize(picture, _THUMBNAIL, _THUMBNAIL).astype(np.int16)
        if self._thumbnails:
            differences = np.abs(np.stack(self._thumbnails) - thumbnail).mean(axis=(1, 2, 3))
            if differences.min() < _SAME_PICTURE:
                return False
        contents = {
            ".png": crop_for_review(image, reading, found),
            ".json": json.dumps({**found.as_dict(), "model_id": model_id}).encode(),
        }
        size = sum(map(len, contents.values()))
        self.full = self._bytes + size > self._max_bytes
        if self.full:
            return False
        name = f"{time.time_ns()}_{found.reasons[0]}"
        for suffix, content in contents.items():
            with atomic_file(self._folder / f"{name}{suffix}") as scratch:
                scratch.write_bytes(content)
        self._bytes += size
        self._thumbnails.append(thumbnail)
        return True

    def _recount(self) -> None:
        self._bytes = sum(path.stat().st_size for path in self._folder.glob("*.*"))
        self._counted_at = time.monotonic()
