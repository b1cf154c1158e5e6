"""All that a person can do on the page. Each action is one change, and says what it did."""

import tempfile
import threading
from collections.abc import Sequence
from pathlib import Path

from uq_perception.errors import FrameError, UQError
from uq_perception.fitting.lessons.offers import Shown, in_frame, of_photos
from uq_perception.fitting.lessons.store import class_name
from uq_perception.fitting.merging import spelt_alike
from uq_perception.flag.reasons import CUT_OFF
from uq_perception.geometry.box import Box
from uq_perception.io.datasets.class_folders import samples_of
from uq_perception.io.datasets.dataset import TABLE
from uq_perception.io.images import IMAGE_SUFFIXES, read_image
from uq_perception.perception.object_notes import ObjectNote
from uq_perception.ui.follower import LessonFollower
from uq_perception.ui.pictures import as_lesson
from uq_perception.ui.review import ReviewQueue
from uq_perception.ui.source import SeenFrame, Source
from uq_perception.ui.tuning import Tuning

_NOT_FOUND = "The robot does not find it whole by itself yet. Tune the finder, under Classes."
_MOST_UPLOADS, _MOST_BATCHES = 200, 4


class Actions:
    def __init__(
        self, source: Source, follower: LessonFollower, queue: ReviewQueue, tuning: Tuning
    ) -> None:
        self._source, self._follower, self._queue = source, follower, queue
        self._lessons, self._tuning = follower.lessons, tuning
        self._uploads: dict[str, list[bytes]] = {}
        self._lock = threading.Lock()

    def teach(self, shot: SeenFrame, box: Box, name: str) -> str:
        """Another name for the same object is a correction, which its earlier photos follow."""
        name, (shown, *others) = self._known(name), shot.objects_from(box)
        perception = self._follower.perception({})
        (look,) = perception.look(shot.image, [shown])
        note = ObjectNote.in_frame(shot.image, shown, look.rim, shot.reading)
        self._hand_over()
        with tempfile.TemporaryDirectory() as frames:
            lesson = [Shown(name, box, note)]
            said = self._follower.add(
                lambda _: in_frame(shot.image, lesson, others, shot.reading, Path(frames))
            )
        is_found = any(one.box == box and CUT_OFF not in one.reasons for one in shot.detections)
        return (
            said
            if is_found or name == TABLE or box.is_cut_off(shot.image)
            else f"{said} {_NOT_FOUND}"
        )

    def upload(self, batch: str, content: bytes) -> None:
        """It becomes a lesson only with the rest of its batch."""
        picture = as_lesson(content)
        with self._lock:
            if len(photos := self._uploads.setdefault(batch, [])) >= _MOST_UPLOADS:
                raise UQError(f"at most {_MOST_UPLOADS} photos can be added at once")
            photos.append(picture)
            for abandoned in list(self._uploads)[:-_MOST_BATCHES]:
                del self._uploads[abandoned]

    def add_uploads(self, batch: str, count: int, name: str) -> str:
        with self._lock:
            pictures = self._uploads.pop(batch, [])
        if len(pictures) != count:
            raise UQError("some of those photos did not arrive; add them again")
        return self._add_photos(pictures, name)

    def name_crops(self, ids: Sequence[str], name: str) -> str:
        crops = self._queue.chosen(ids)
        try:
            pictures = [as_lesson(crop.path.read_bytes()) for crop in crops]
        except FrameError as error:
            raise UQError(f"a crop that is marked as damaged is selected: {error}") from None
        return self._add_photos(pictures, name, list(map(self._queue.mark_of, crops)))

    def dismiss_crops(self, ids: Sequence[str]) -> str:
        return self._lessons.dismiss(list(map(self._queue.mark_of, self._queue.chosen(ids))))

    def rename(self, ids: Sequence[str], name: str) -> str:
        moving = set(self._lessons.chosen(ids))
        staying = {photo.label for photo in self._lessons.photos() if photo not in moving}
        name = self._known(name, {photo.label for photo in moving} - staying)
        self._hand_over()
        return self._lessons.rename(ids, name)

    def remove(self, ids: Sequence[str]) -> str:
        return self._lessons.remove(ids)

    def set_dropped(self, names: Sequence[str], is_dropped: bool) -> str:
        self._hand_over()
        return self._lessons.set_dropped(names, is_dropped)

    def set_caution(self, caution: str) -> str:
        self._hand_over_for("caution")
        return self._lessons.set_caution(caution)

    def set_region(self, corners: Sequence[float]) -> str:
        self._hand_over_for("the region")
        return self._lessons.set_region(corners)

    def tune(self) -> str:
        self._hand_over()
        return self._tuning.start()

    def forget_missing(self) -> str:
        return self._lessons.forget_missing()

    def use_lessons(self) -> str:
        self._hand_over()
        return "Done: the robot follows these lessons, also after a restart."

    def undo(self, number: int) -> str:
        return self._lessons.undo(number)

    def _add_photos(
        self, pictures: Sequence[bytes], name: str, reviewed: Sequence[str] = ()
    ) -> str:
        name, tables = (
            self._known(name),
            [x.path for x in self._lessons.photos() if x.label == TABLE],
        )
        bare = (read_image(path) for path in tables if path.suffix.lower() in IMAGE_SUFFIXES)
        self._hand_over()
        with tempfile.TemporaryDirectory() as scratch:
            files = [Path(scratch, f"photo {number + 1}.png") for number in range(len(pictures))]
            for file, picture in zip(files, pictures, strict=True):
                file.write_bytes(picture)
            photos = [sample for file in files for sample in samples_of(file, name)]
            return self._follower.add(
                lambda reader: (
                    offer._replace(source="")
                    for offer in of_photos(photos, reader, Path(scratch), None, bare)
                ),
                reviewed,
            )

    def _hand_over_for(self, choice: str) -> None:
        running = self._source.running()
        if running and not (running.lessons or self._lessons.content().is_empty):
            raise UQError(
                f"{choice} is kept with the lessons; choose “Use them on the robot” first"
            )
        self._hand_over()

    def _hand_over(self) -> None:
        """The robot is told of the folder first, so that no saved lesson can pass it by."""
        self._follower.note_base()
        self._source.follow(self._lessons.folder)

    def _known(self, given: str, leaving: set[str] | None = None) -> str:
        """A phone's keyboard changes the case of a name, which must not make a second class."""
        name, classes = class_name(given), self._follower.learnt.bundle.manifest.classes
        known = {*classes, *(photo.label for photo in self._lessons.photos())} - (leaving or set())
        return spelt_alike([name], list(known))[0]
