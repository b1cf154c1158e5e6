"""All that the page shows, apart from HTTP."""

import uuid
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from uq_perception.errors import FrameError, UQError
from uq_perception.fitting.lessons.store import Content
from uq_perception.geometry.box import Box
from uq_perception.io.datasets.dataset import REFUSED
from uq_perception.io.images import read_image
from uq_perception.perception.inputs import given_boxes
from uq_perception.ui.explanation import explain
from uq_perception.ui.follower import LessonFollower
from uq_perception.ui.pictures import FRAME_SIDE, THUMBNAIL_SIDE, encoded
from uq_perception.ui.review import ReviewQueue
from uq_perception.ui.source import Remark, Running, SeenFrame, ShownFrames, Source

Json = dict[str, Any]


class Page:
    def __init__(self, source: Source, follower: LessonFollower, queue: ReviewQueue) -> None:
        self._source, self._follower, self._queue = source, follower, queue
        self._lessons, self._shown = follower.lessons, ShownFrames()
        self._run = uuid.uuid4().hex[:8]  # so that an open page notices a restart
        self._node_model_id = ""

    def state(self, index: int, held: int | None) -> Json:
        """`held` is the shot that a paused page still shows."""
        health, learnt, running = (
            self._source.health(),
            self._follower.learnt,
            self._source.running(),
        )
        shot = (held and self._shown.find(held)) or self._source.shot(index)
        health += [Remark("warning", f"A lesson is not used: {why}.") for why in learnt.unreadable]
        content, change = self._lessons.content(), self._lessons.latest_change
        is_elsewhere = running and running.lessons != self._lessons.folder
        return {
            "run": self._run,
            "shot": shot and self._described(shot),
            "length": self._source.length,
            "health": [remark._asdict() for remark in health],
            "progress": self._progress(content, running)._asdict(),
            "may_hand_over": bool(
                running and is_elsewhere and not (running.lessons or content.is_empty)
            ),
            "caution": running and running.flagging["caution"],
            "undo": change and {"number": change[0], "description": change[1]},
            "revision": f"{self._run} {hash(str(content))} {learnt.bundle.model_id}",
        }

    def library(self) -> Json:
        learnt, content = self._follower.learnt, self._lessons.content()
        photos = defaultdict(list)
        for photo in content.photos:
            photos[photo.label].append(photo.id)
        advice = {one.name: one.advice for one in learnt.report.classes} if learnt.report else {}
        manifest, dropped = learnt.bundle.manifest, content.choices.dropped
        return {
            "folder": str(self._lessons.folder),
            "base": learnt.base,
            "is_teachable": manifest.is_teachable,
            "taught": [
                {"name": name, "photos": photos[name], "advice": advice.get(name, [])}
                for name in sorted(photos)
            ],
            "built_in": [
                {"name": name, "is_dropped": name in dropped}
                for name in self._follower.base_classes
                if name != REFUSED
            ],
        }

    def review(self, grouped: bool) -> Json:
        groups = self._queue.groups() if grouped else []
        return {
            "waiting": len(self._queue.waiting()),
            "groups": [[crop.id for crop in group] for group in groups],
        }

    def picture_of_shot(self, shot_id: int) -> bytes:
        return encoded(self._shown.get(shot_id).image, FRAME_SIDE)

    def picture_of_photo(self, photo_id: str) -> bytes:
        return _thumbnail(self._lessons.chosen([photo_id])[0].path)

    def picture_of_crop(self, crop_id: str) -> bytes:
        return _thumbnail(self._queue.chosen([crop_id])[0].path)

    def selection(self, shot_id: int, box: Sequence[float]) -> tuple[SeenFrame, Box]:
        shot = self._shown.get(shot_id)
        return shot, given_boxes([box], shot.image)[0]

    def explain(self, shot: SeenFrame, box: Box) -> Json:
        running, learnt = self._source.running(), self._follower.learnt
        if not running or running.model_id != learnt.bundle.model_id:
            raise UQError("the figures are shown only while the robot runs this page's lessons")
        return explain(self._follower.perception(running.flagging), learnt, shot, box)

    def _progress(self, content: Content, running: Running | None) -> Remark:
        """Lessons are said to be in use only where the robot itself says so."""
        follower = self._follower
        if not running:
            return Remark("warning", "The robot is not running.")
        if running.lessons != self._lessons.folder:
            if running.lessons:
                return Remark("error", f"The robot follows other lessons: {running.lessons}.")
            if not content.is_empty:
                return Remark("warning", "The robot does not use these lessons.")
        if problem := running.problem or follower.problem:
            return Remark("error", f"The lessons are saved, but not in use: {problem}.")
        if follower.learnt.content != content:
            return Remark("note", "Learning…")
        if running.model_id != follower.learnt.bundle.model_id:
            if self._node_model_id != running.model_id:
                self._node_model_id = running.model_id
                follower.renew()
            elif not follower.is_renewing and running.revision == follower.learnt.revision:
                cure = "set its `model` again, or restart it"
                return Remark("warning", f"The robot's bundle has changed on disk; {cure}.")
            return Remark("note", "Learning…")
        if follower.learnt.unreadable:
            return Remark("warning", "Some lessons cannot be read.")
        return Remark("ok", "No lessons yet." if content.is_empty else "All lessons are in use.")

    def _described(self, shot: SeenFrame) -> Json:
        try:
            self._shown.keep(shot)
        except FrameError as error:
            return {"id": shot.id, "error": str(error), "objects": [], "size": None}
        return {
            "id": shot.id,
            "size": shot.image.shape[1::-1],
            "model": shot.model_id,
            "error": shot.error,
            "objects": [
                {
                    "box": list(found.box),
                    "outline": found.outline,
                    "label": found.label,
                    "reasons": found.reasons,
                    "tests": [failed.test for failed in found.failed_tests],
                }
                for found in shot.detections
            ],
        }


def _thumbnail(path: Path) -> bytes:
    return encoded(read_image(path), THUMBNAIL_SIDE)
