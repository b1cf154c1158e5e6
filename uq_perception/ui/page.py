"""All that the page shows and can do, apart from HTTP."""

import io
import uuid
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import PIL.Image

from uq_perception.arrays import Image
from uq_perception.errors import FrameError
from uq_perception.fitting.cut_outs import ObjectNote, cut_out
from uq_perception.io.datasets.dataset import REFUSED
from uq_perception.io.images import decode_image, read_image
from uq_perception.perception.inputs import given_boxes
from uq_perception.ui.explanation import explain
from uq_perception.ui.learner import Learner
from uq_perception.ui.lessons import class_name
from uq_perception.ui.review import ReviewQueue
from uq_perception.ui.source import Remark, SeenFrame, ShownFrames, Source

Json = dict[str, Any]

_FRAME_SIDE, _THUMBNAIL_SIDE, _UPLOAD_SIDE = 1280, 192, 1280  # pixels, at most


class Page:
    def __init__(self, source: Source, learner: Learner, queue: ReviewQueue) -> None:
        self._source, self._learner, self._queue = source, learner, queue
        self._lessons, self._shown = learner.lessons, ShownFrames()
        self._run = uuid.uuid4().hex[:8]  # so that an open page notices a restart

    def state(self, index: int, held: int | None) -> Json:
        """`held` is the shot that a paused page still shows."""
        health, learnt = self._source.health(), self._learner.learnt
        shot = self._shown.get(held) if held else self._source.shot(index)
        health += [Remark("warning", f"A lesson is not used: {why}.") for why in learnt.unreadable]
        change = self._lessons.latest_change
        return {
            "run": self._run,
            "shot": shot and self._described(shot),
            "length": self._source.length,
            "health": [remark._asdict() for remark in health],
            "progress": self._progress()._asdict(),
            "undo": change and {"number": change[0], "description": change[1]},
            "revision": f"{self._run} {self._lessons.revision} {learnt.bundle.model_id}",
        }

    def library(self) -> Json:
        photos = defaultdict(list)
        for photo in self._lessons.photos():
            photos[photo.label].append(photo.id)
        reports = {one.name: one for one in self._learner.learnt.taught.report.classes}
        return {
            "folder": str(self._lessons.folder),
            "base": self._learner.base_name,
            "classes": [
                {
                    "name": name,
                    "photos": photos.get(name, []),
                    "all_photos": reports[name].photos if name in reports else None,
                    "advice": reports[name].advice if name in reports else [],
                }
                for name in dict.fromkeys([*photos, *reports])
            ],
        }

    def review(self, grouped: bool) -> Json:
        groups = self._queue.groups() if grouped else []
        return {
            "waiting": len(self._queue.waiting()),
            "groups": [[crop.id for crop in group] for group in groups],
        }

    def picture_of_shot(self, shot_id: int) -> bytes:
        return _encoded(self._shown.get(shot_id).image, _FRAME_SIDE, "JPEG")

    def picture_of_photo(self, photo_id: str) -> bytes:
        (photo,) = self._lessons.chosen([photo_id])
        return _encoded(read_image(photo.path), _THUMBNAIL_SIDE, "JPEG")

    def picture_of_crop(self, crop_id: str) -> bytes:
        (crop,) = self._queue.chosen([crop_id])
        return _encoded(read_image(crop.path), _THUMBNAIL_SIDE, "JPEG")

    def explain(self, shot_id: int, box: Sequence[float]) -> Json:
        shot = self._shown.get(shot_id)
        (checked,) = given_boxes([box], shot.image)
        return explain(self._source.perception(), self._learner.learnt, shot, checked)

    def teach(self, shot_id: int, box: Sequence[float], name: str) -> None:
        shot = self._shown.get(shot_id)
        (checked,) = given_boxes([box], shot.image)
        note = ObjectNote.in_frame(shot.image, checked, shot.reading)
        self._lessons.add(self._known(name), [cut_out(shot.image, note)])

    def upload(self, content: bytes, name: str) -> None:
        self._lessons.add(self._known(name), [_encoded(decode_image(content), _UPLOAD_SIDE, "PNG")])

    def name_crops(self, ids: Sequence[str], name: str) -> None:
        paths = [crop.path for crop in self._queue.chosen(ids)]
        pictures = [_encoded(read_image(path), _UPLOAD_SIDE, "PNG") for path in paths]
        self._lessons.add(self._known(name), pictures, [path.name for path in paths])

    def dismiss_crops(self, ids: Sequence[str]) -> None:
        self._lessons.dismiss([crop.path.name for crop in self._queue.chosen(ids)])

    def rename(self, ids: Sequence[str], name: str) -> None:
        moving = set(self._lessons.chosen(ids))
        staying = {photo.label for photo in self._lessons.photos() if photo not in moving}
        self._lessons.rename(ids, self._known(name, {photo.label for photo in moving} - staying))

    def remove(self, ids: Sequence[str]) -> None:
        self._lessons.remove(ids)

    def undo(self, number: int) -> None:
        self._lessons.undo(number)

    def _known(self, given: str, leaving: set[str] | None = None) -> str:
        """A phone's keyboard changes the case of a name, which must not make a second class."""
        name, classes = class_name(given), (*self._learner.learnt.bundle.manifest.classes, REFUSED)
        known = {*classes, *(photo.label for photo in self._lessons.photos())} - (leaving or set())
        return (
            name if name in known else {k.casefold(): k for k in known}.get(name.casefold(), name)
        )

    def _progress(self) -> Remark:
        if problem := self._learner.problem:
            return Remark("error", f"The lessons are saved, but not yet learnt: {problem}.")
        if self._learner.is_learning:
            return Remark("note", "Learning…")
        has_lessons = bool(self._learner.learnt.photos)
        done = Remark("ok", "All lessons are in use." if has_lessons else "No lessons yet.")
        return self._source.progress() or done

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
                {"box": list(found.box), "label": found.label, "reasons": found.reasons}
                for found in shot.detections
            ],
        }


def _encoded(image: Image, longest: int, kind: str) -> bytes:
    picture, file = PIL.Image.fromarray(image), io.BytesIO()
    picture.thumbnail((longest, longest))
    picture.save(file, kind, quality=85)
    return file.getvalue()
