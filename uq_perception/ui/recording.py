"""A bag, a video or a folder as the page's source. The model runs here, with no ROS."""

import threading
from functools import lru_cache
from pathlib import Path

from uq_perception.errors import FrameError
from uq_perception.io.recordings.seeking import SeekableFrames
from uq_perception.perception.pipeline import Perception
from uq_perception.ui.learner import Learner
from uq_perception.ui.source import Remark, SeenFrame


class Recording:
    crop_folder = None

    def __init__(self, frames: SeekableFrames, path: Path, learner: Learner) -> None:
        self._frames, self._path, self._learner = frames, path, learner
        bundle = learner.learnt.bundle
        self._perception = Perception(
            bundle, learner.settings, learner.reader.engine.serving(bundle)
        )
        self._lock = threading.RLock()
        self._shot = lru_cache(maxsize=8)(self._detect)

    @property
    def length(self) -> int:
        return self._frames.count

    def shot(self, index: int) -> SeenFrame | None:
        with self._lock:
            model_id = self.perception().bundle.model_id
            return self._shot(min(index, self.length - 1), model_id) if self.length else None

    def perception(self) -> Perception:
        with self._lock:
            if (bundle := self._learner.learnt.bundle) is not self._perception.bundle:
                self._perception = self._perception.with_bundle(bundle)
            return self._perception

    def health(self) -> list[Remark]:
        remarks = [Remark("ok", f"Showing {self._path.name}. No robot is affected.")]
        if self._frames.problem:
            remarks.append(Remark("warning", f"It ends early: {self._frames.problem}."))
        return remarks

    def progress(self) -> None:
        return None

    def _detect(self, index: int, model_id: str) -> SeenFrame:
        shot = SeenFrame(self._frames[index], (), model_id)
        try:
            shot.detections = self._perception.detect(shot.image, shot.reading)
        except FrameError as error:
            shot.error = str(error)
        return shot
