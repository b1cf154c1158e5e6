"""Keeps one line of the decision log for each object, and writes on a thread of its own."""

import threading
from collections import Counter, OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

import cv2

from uq_perception.arrays import Image
from uq_perception.errors import UQError
from uq_perception.flag.reasons import CUT_OFF
from uq_perception.geometry.resampling import thumbnail
from uq_perception.io.decision_log import Line, LogFile, Written
from uq_perception.perception.detection import Detection

ACCEPTED, SKIPPED, PICKED = "accepted", "skipped", "picked"
_REMEMBERED = 2000  # objects, whose lines can still change or wait for the disk
_PICTURE_SIDE = 96
_PERIOD, _LAST_WORDS = 0.2, 5.0  # seconds


@dataclass(eq=False)
class _Entry:
    line: Line
    refusals: Counter[tuple[str, str]] = field(default_factory=Counter)  # by label and reason
    picture: Image | None = None  # until it is saved
    written: Written | None = None
    on_disk: Line | None = None


class Record:
    """An object counts as accepted if any frame accepted it, since then it could be grasped."""

    def __init__(self, file: LogFile) -> None:
        self.problem, self.lost = "", 0
        self._file, self._lock, self._closed = file, threading.Lock(), threading.Event()
        self._entries: OrderedDict[tuple[int, int, str], _Entry] = OrderedDict()
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()

    def note(self, image: Image, found: Sequence[Detection], stamp_ns: int, model: str) -> None:
        with self._lock:
            for one in found:
                entry = self._entry_for(one, stamp_ns, model)
                if one.uncertain:
                    entry.refusals[one.label, one.reasons[0]] += 1
                if entry.line.verdict != ACCEPTED:
                    self._judge(entry, one, image)
            while len(self._entries) > _REMEMBERED:
                self.lost += self._entries.popitem(last=False)[1].written is None

    def note_outcome(self, object_id: int, scored_ns: int, outcome: str) -> None:
        """`scored_ns` tells apart the objects that have had this id."""
        with self._lock:
            seen = [
                entry
                for entry in self._entries.values()
                if entry.line.id == object_id and entry.line.stamp <= scored_ns / 1e9
            ]
            if entry := max(seen, key=lambda entry: entry.line.stamp, default=None):
                entry.line = entry.line.model_copy(update={"outcome": outcome})

    def close(self) -> None:
        self._closed.set()
        self._thread.join(_LAST_WORDS)

    def _entry_for(self, found: Detection, stamp_ns: int, model: str) -> _Entry:
        """One object cannot be rightly accepted under two names, so that makes two lines."""
        key = found.id, found.arrival, ""
        first = self._entries.get(key)
        if (
            first
            and first.line.verdict == ACCEPTED
            and not found.uncertain
            and first.line.label != found.label
        ):
            self._entries[found.id, found.arrival, f"{first.line.time}"] = self._entries.pop(key)
        if key not in self._entries:
            now = datetime.now().astimezone()
            facts = {"label": found.label, "verdict": SKIPPED, "reason": "", "model": model}
            self._entries[key] = _Entry(Line(time=now, stamp=stamp_ns / 1e9, id=found.id, **facts))
        self._entries.move_to_end(key)
        return self._entries[key]

    def _judge(self, entry: _Entry, found: Detection, image: Image) -> None:
        if found.uncertain:
            # Whatever comes in on a belt is cut off at first, and that says least about it.
            label, reason = max(entry.refusals, key=lambda x: (x[1] != CUT_OFF, entry.refusals[x]))
            news = {"label": label, "reason": reason}
        else:
            entry.picture = thumbnail(image, found.box, _PICTURE_SIDE)
            news = {"label": found.label, "verdict": ACCEPTED, "reason": ACCEPTED}
            news["picture"] = self._file.picture_name(entry.line)
        entry.line = entry.line.model_copy(update=news)

    def _work(self) -> None:
        while not self._closed.wait(_PERIOD):
            self._write()
        self._write()
        self._file.close()

    def _write(self) -> None:
        with self._lock:
            due = [entry for entry in self._entries.values() if entry.line != entry.on_disk]
        problem = ""
        try:
            for entry in sorted(due, key=lambda entry: entry.line.time):
                line = entry.line
                entry.written, entry.on_disk = self._file.write(line, entry.written), line
                if line.picture and (picture := entry.picture) is not None:
                    entry.picture = None
                    problem = self._save(picture, line.picture, entry.written) or problem
            if due:
                self._file.sync()
                self.problem = problem
        except (OSError, UQError) as error:
            self.problem = f"cannot write decision_log: {error}; the newest lines wait in memory"

    def _save(self, picture: Image, name: str, of: Written) -> str:
        """Returns any problem, since a picture that fails must not keep the next lines back."""
        _, jpeg = cv2.imencode(".jpg", picture[..., ::-1], (cv2.IMWRITE_JPEG_QUALITY, 80))
        try:
            self._file.save_picture(name, jpeg.tobytes(), of)
        except OSError as error:
            return f"decision_log lacks a picture: {error}"
        return ""
