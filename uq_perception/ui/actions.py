"""All that a person can do on the page. Each action is one change, and says what it did."""

import threading
from collections.abc import Sequence

from uq_perception.errors import UQError
from uq_perception.fitting.lessons.store import class_name
from uq_perception.geometry.box import Box
from uq_perception.perception.object_notes import ObjectNote, cut_out
from uq_perception.ui.follower import LessonFollower
from uq_perception.ui.pictures import as_lesson
from uq_perception.ui.review import ReviewQueue
from uq_perception.ui.source import SeenFrame, Source

_MOST_UPLOADS, _MOST_BATCHES = 200, 4


class Actions:
    def __init__(self, source: Source, follower: LessonFollower, queue: ReviewQueue) -> None:
        self._source, self._follower, self._queue = source, follower, queue
        self._lessons = follower.lessons
        self._uploads: dict[str, list[bytes]] = {}
        self._lock = threading.Lock()

    def teach(self, shot: SeenFrame, box: Box, name: str) -> str:
        """Another name for the same object is a correction, which its earlier photos follow."""
        name, (shown, *_) = self._known(name), shot.objects_from(box)
        perception = self._follower.perception({})
        (look,) = perception.look(shot.image, [shown])
        picture = cut_out(
            shot.image, ObjectNote.in_frame(shot.image, shown, look.rim, shot.reading)
        )
        self._hand_over()
        return self._lessons.add({name: [picture]}, self._follower.showing_the_same(picture, name))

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
        name = self._known(name)
        self._hand_over()
        return self._lessons.add({name: pictures})

    def name_crops(self, ids: Sequence[str], name: str) -> str:
        name, paths = self._known(name), [crop.path for crop in self._queue.chosen(ids)]
        pictures = [as_lesson(path.read_bytes()) for path in paths]
        self._hand_over()
        return self._lessons.add({name: pictures}, reviewed=[path.name for path in paths])

    def dismiss_crops(self, ids: Sequence[str]) -> str:
        return self._lessons.dismiss([crop.path.name for crop in self._queue.chosen(ids)])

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
        running = self._source.running()
        if running and not (running.lessons or self._lessons.content().is_empty):
            raise UQError("caution is kept with the lessons; choose “Use them on the robot” first")
        self._hand_over()
        return self._lessons.set_caution(caution)

    def use_lessons(self) -> str:
        self._hand_over()
        return "Done: the robot follows these lessons, also after a restart."

    def undo(self, number: int) -> str:
        return self._lessons.undo(number)

    def _hand_over(self) -> None:
        """The robot is told of the folder first, so that no saved lesson can pass it by."""
        self._follower.note_base()
        self._source.follow(self._lessons.folder)

    def _known(self, given: str, leaving: set[str] | None = None) -> str:
        """A phone's keyboard changes the case of a name, which must not make a second class."""
        name, classes = class_name(given), self._follower.learnt.bundle.manifest.classes
        known = {*classes, *(photo.label for photo in self._lessons.photos())} - (leaving or set())
        return (
            name if name in known else {k.casefold(): k for k in known}.get(name.casefold(), name)
        )
