"""Any frame of a folder, a video or a bag, by its number."""

import itertools
import threading
from collections import deque
from collections.abc import Iterator
from pathlib import Path

from uq_perception.errors import UQError
from uq_perception.io.images import list_images
from uq_perception.io.recordings.bag_files import is_bag
from uq_perception.io.recordings.frame import Frame
from uq_perception.io.recordings.paths import file_frames, open_frames

_RECENT = 30  # frames


class SeekableFrames:
    """Bags and videos are read forwards, so a long step back starts them again."""

    def __init__(
        self, path: Path, topic: str | None = None, leaving_out: Path | None = None
    ) -> None:
        """`leaving_out` is a folder that may lie among the pictures, and holds no frames."""
        self._path, self._topic, self._lock = path, topic, threading.Lock()
        self._files = list_images(path) if path.is_dir() and not is_bag(path) else []
        if self._files and leaving_out:
            self._files = [f for f in self._files if not f.resolve().is_relative_to(leaving_out)]
            if not self._files:
                raise UQError(f"{path} holds only lessons; give other pictures, or other --lessons")
        self._rewind()
        self.count, self.problem = len(self._files), ""  # the count grows until all is read once
        if not self._files:
            threading.Thread(target=self._count, daemon=True).start()

    def __getitem__(self, index: int) -> Frame:
        if self._files:
            return next(file_frames([self._files[index]]))
        with self._lock:
            if index < self._position - len(self._recent):
                self._rewind()
            for frame in itertools.islice(self._frames, max(0, index + 1 - self._position)):
                self._recent.append(frame)
                self._position += 1
            if index >= self._position:
                raise UQError(f"{self._path} has changed; start again")
            return self._recent[index - self._position]

    def _rewind(self) -> None:
        self._frames: Iterator[Frame] = open_frames(self._path, self._topic)
        self._recent: deque[Frame] = deque(maxlen=_RECENT)
        self._position = 0

    def _count(self) -> None:
        try:
            for _ in open_frames(self._path, self._topic):
                self.count += 1
        except (UQError, OSError) as error:
            self.problem = str(error)
