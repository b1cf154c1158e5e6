"""A bag, a video or a folder as the page's source. The model runs here, with no ROS."""

import threading
from functools import lru_cache
from pathlib import Path

from uq_perception.errors import FrameError
from uq_perception.fitting.lessons.content import Choices
from uq_perception.io.recordings.seeking import SeekableFrames
from uq_perception.perception.pipeline import Perception
from uq_perception.ui.follower import LessonFollower
from uq_perception.ui.source import Remark, Running, SeenFrame


class Recording:
    crop_folder = None

    def __init__(self, frames: SeekableFrames, path: Path, follower: LessonFollower) -> None:
        self._frames, self._path, self._follower = frames, path, follower
        self._lock = threading.Lock()
        self._shot = lru_cache(maxsize=8)(self._detect)
        self._perception = follower.perception(self.running().flagging)

    @property
    def length(self) -> int:
        return self._frames.count

    def shot(self, index: int) -> SeenFrame | None:
        with self._lock:
            running = self.running()
            has = self._perception.settings.model_dump(include=set(running.flagging))
            if (self._perception.bundle.model_id, has) != (running.model_id, running.flagging):
                self._perception = self._follower.perception(running.flagging)
            return (
                self._shot(min(index, self.length - 1), self._perception) if self.length else None
            )

    def running(self) -> Running:
        learnt, lessons = self._follower.learnt, self._follower.lessons
        chosen, given = (
            learnt.content.choices if learnt.content else Choices(),
            self._follower.settings,
        )
        flagging: dict[str, object] = {
            "caution": chosen.caution or given.caution,
            "region": chosen.region or given.region,
        }
        return Running(learnt.base, learnt.bundle.model_id, lessons.folder, flagging)

    def follow(self, folder: Path) -> None:
        """It does so from the start."""

    def health(self) -> list[Remark]:
        remarks = [Remark("ok", f"Showing {self._path.name}.")]
        if self._frames.problem:
            remarks.append(Remark("warning", f"It ends early: {self._frames.problem}."))
        return remarks

    def _detect(self, index: int, perception: Perception) -> SeenFrame:
        shot = SeenFrame(
            self._frames[index], (), perception.bundle.model_id, rig=perception.settings.rig
        )
        try:
            shot.detections = perception.detect(shot.image, shot.reading)
        except FrameError as error:
            shot.error = str(error)
        return shot
