"""All that the page shows, apart from HTTP."""

import time
import uuid
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np

from uq_perception.errors import FrameError, UQError
from uq_perception.fitting.learning import examples_of
from uq_perception.fitting.lessons.content import Content
from uq_perception.geometry.box import Box
from uq_perception.io.datasets.dataset import REFUSED
from uq_perception.io.images import read_image
from uq_perception.model.likeness import cut_outs
from uq_perception.perception.inputs import given_boxes
from uq_perception.ui.explanation import explain
from uq_perception.ui.follower import LessonFollower
from uq_perception.ui.pictures import FRAME_SIDE, THUMBNAIL_SIDE, encoded, thumbnail_of
from uq_perception.ui.review import ReviewQueue
from uq_perception.ui.source import Remark, Running, SeenFrame, ShownFrames, Source
from uq_perception.ui.tuning import Tuning

Json = dict[str, Any]


class Page:
    def __init__(
        self, source: Source, follower: LessonFollower, queue: ReviewQueue, tuning: Tuning
    ) -> None:
        self._source, self._follower, self._queue = source, follower, queue
        self._lessons, self._shown = follower.lessons, ShownFrames()
        self._run = uuid.uuid4().hex[:8]  # so that an open page notices a restart
        self._tuning, self._node_model_id = tuning, ""

    def state(self, index: int, held: int | None) -> Json:
        """`held` is the shot that a paused page still shows."""
        health, learnt, running = (
            self._source.health(),
            self._follower.learnt,
            self._source.running(),
        )
        shot = (held and self._shown.find(held)) or self._source.shot(index)
        content, change = self._lessons.content(), self._lessons.latest_change
        shown = str(content), learnt.revision, self._follower.problem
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
            "may_give_up": self._follower.lacks_lessons,
            "caution": running and running.flagging["caution"],
            "region": running and running.flagging["region"],
            "tuning": {"is_running": self._tuning.is_running, "remark": self._tuning.remark},
            "undo": change and {"number": change[0], "description": change[1]},
            "revision": f"{self._run} {hash(shown)} {learnt.bundle.model_id}",
        }

    def library(self) -> Json:
        learnt, content = self._follower.learnt, self._lessons.content()
        photos = defaultdict(list)
        for photo in content.photos:
            photos[photo.label].append(photo.id)
        reports = learnt.report.classes if learnt.report else ()
        advice = {one.name: one.naming_files_as("marked under Classes").advice for one in reports}
        marks = {file: "unlike the rest" for one in reports for file in one.odd_files}
        marks |= {file: f"looks like {one.name}" for one in reports for file in one.like_bans}
        marked = {x.id: marks[x.title] for x in content.photos if x.title in marks}
        marked |= {photo.id: f"in doubt: {cause}" for photo, cause in learnt.doubts.items()}
        marked |= {x.id: "damaged" for x in content.photos if str(x.path) in self._follower.problem}
        manifest, dropped = learnt.bundle.manifest, content.choices.dropped
        return {
            "folder": str(self._lessons.folder),
            "base": learnt.base,
            "is_teachable": manifest.is_teachable,
            "is_tuned": bool(manifest.finder and manifest.finder.is_tuned),
            "marks": marked,
            "conflicts": [
                {
                    "name": one.name,
                    "bans": [x.id for x in content.photos if x.title in one.like_bans],
                }
                for one in reports
                if one.like_bans
            ],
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
            "marks": {
                x.id: "damaged" for group in groups for x in group if self._queue.is_damaged(x)
            },
        }

    def picture_of_shot(self, shot_id: int) -> bytes:
        return encoded(self._shown.get(shot_id).image, FRAME_SIDE)

    def picture_of_photo(self, photo_id: str) -> bytes:
        (photo,), learnt = self._lessons.chosen([photo_id]), self._follower.learnt
        keys = [key for key, other in learnt.photos.items() if other == photo]
        if keys and photo.path.suffix != ".png":  # it was copied in, and notes no outline
            examples = examples_of(learnt.bundle)
            for content in examples.cut_out[examples.key == np.uint64(keys[0])]:
                return encoded(cut_outs.unpacked(content)[0], THUMBNAIL_SIDE)
        return thumbnail_of(photo.path)

    def picture_of_crop(self, crop_id: str) -> bytes:
        return encoded(read_image(self._queue.chosen([crop_id])[0].path), THUMBNAIL_SIDE)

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
            return Remark("error", f"The robot takes nothing: {problem}.")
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
            "age": shot.heard_at and time.monotonic() - shot.heard_at,
            "objects": [
                {
                    "box": list(found.box),
                    "outline": found.outline,
                    "colour": cv2.mean(shot.image[found.box.grown(0.5).slices])[:3],
                    "label": found.label,
                    "reasons": found.reasons,
                    "tests": [failed.test for failed in found.failed_tests],
                }
                for found in shot.detections
            ],
        }
