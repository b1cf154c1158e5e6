"""The flagged crops that the node has saved, in groups that look alike."""

import hashlib
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import numpy as np

from uq_perception.arrays import Array
from uq_perception.errors import FrameError, UQError
from uq_perception.fitting.lessons.draft import Photo
from uq_perception.io.datasets.class_folders import UNSORTED_FOLDER
from uq_perception.io.images import IMAGE_SUFFIXES, is_junk, read_image
from uq_perception.ui.follower import LessonFollower

_AT_ONCE = 48  # crops; each costs a run of the network
_ALIKE = 1.0  # the distance between two crops' features


class ReviewQueue:
    """It only reads the node's folder. The lessons remember which crops have been dealt with."""

    def __init__(self, follower: LessonFollower, crop_folder: Callable[[], Path | None]) -> None:
        self._follower, self._crop_folder = follower, crop_folder
        self._features: dict[Path, Array | None] = {}  # None for a file that cannot be read
        self._lock = threading.Lock()

    def _files(self) -> set[Path]:
        """The node's crops, and those that `capture` left with the lessons."""
        folders = {self._follower.lessons.folder / UNSORTED_FOLDER}
        if given := self._crop_folder():  # which may name the crops' own folder
            inner = given.resolve() / UNSORTED_FOLDER
            folders.add(inner if inner.is_dir() else given.resolve())
        return {path for folder in folders for path in folder.glob("*")}

    def waiting(self) -> list[Photo]:
        """The newest first."""
        reviewed = self._follower.lessons.reviewed()
        return [
            Photo(UNSORTED_FOLDER, path)
            for path in sorted(self._files(), key=lambda path: path.name, reverse=True)
            if path.suffix.lower() in IMAGE_SUFFIXES and not is_junk(path.name)
            if reviewed.isdisjoint((path.name, self.mark_of(Photo(UNSORTED_FOLDER, path))))
        ]

    def mark_of(self, crop: Photo) -> str:
        """By which the lessons remember it. Another folder may have other crops of these names."""
        with suppress(OSError):
            return _mark(crop.path, crop.path.stat().st_mtime_ns)
        return crop.path.name

    def is_damaged(self, crop: Photo) -> bool:
        return self._features_of(crop.path) is None

    def chosen(self, ids: Sequence[str]) -> list[Photo]:
        by_id = {crop.id: crop for crop in self.waiting()}
        if not by_id.keys() >= set(ids):
            raise UQError("that crop has left the queue meanwhile")
        return [by_id[one] for one in dict.fromkeys(ids)]

    def groups(self) -> list[list[Photo]]:
        """The largest first. A crop joins the group whose members are nearest on average."""
        groups: list[dict[Photo, Array]] = []
        unreadable = []
        for crop in self.waiting()[:_AT_ONCE]:
            if (views := self._features_of(crop.path)) is None:
                unreadable.append([crop])
                continue
            gaps = [np.mean([_distance(views, other) for other in g.values()]) for g in groups]
            if min(gaps, default=np.inf) > _ALIKE:
                groups.append({crop: views})
            else:
                groups[np.argmin(gaps)][crop] = views
        return sorted(map(list, groups), key=len, reverse=True) + unreadable

    def _features_of(self, path: Path) -> Array | None:
        with self._lock:
            if path not in self._features:
                try:
                    self._features[path] = self._follower.features_of_crop(read_image(path))
                except FrameError:
                    self._features[path] = None
            return self._features[path]


@lru_cache(maxsize=2**16)
def _mark(path: Path, version: int) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()[:24] + path.name[-100:]


def _distance(first: Array, second: Array) -> float:
    """Between the two views that match best."""
    return float(np.sqrt(max(2 - 2 * (first @ second.T).max(), 0)))
