"""What the page watches: a running node, or a recording."""

import itertools
import threading
import time
from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple, Protocol

import numpy as np

from uq_perception.arrays import Image
from uq_perception.errors import UQError
from uq_perception.geometry.agreement import TableReading
from uq_perception.geometry.box import Box
from uq_perception.geometry.rig import NO_RIG, Rig
from uq_perception.io.recordings.frame import Frame
from uq_perception.model.croppers.outline import Outline, Outlined
from uq_perception.perception.detection import Detection

_KEPT_PIXELS, _KEPT_AT_LEAST = 20_000_000, 4
_ids = itertools.count(time.time_ns() // 1000)  # so that none comes again after a restart


class Remark(NamedTuple):
    """One sentence on how things stand."""

    level: Literal["ok", "note", "warning", "error"]
    text: str


class Running(NamedTuple):
    """What a source says that it runs."""

    model: str
    model_id: str
    lessons: Path | None
    flagging: dict[str, object]  # its settings
    problem: str = ""  # with the newest lessons
    revision: str = ""  # of the lessons that it has learnt


@dataclass(eq=False)
class SeenFrame:
    """A frame, with what the model made of it."""

    frame: Frame
    detections: Sequence[Detection]
    model_id: str
    error: str = ""
    rig: Rig = NO_RIG
    heard_at: float | None = None  # by the monotonic clock, if it is live
    id: int = field(default_factory=lambda: next(_ids))

    @cached_property
    def image(self) -> Image:
        return self.frame.decode()

    @cached_property
    def reading(self) -> TableReading:
        return self.frame.table_reading(self.image, self.rig)

    def objects_from(self, box: Box) -> list[Box]:
        """That box and then the others, each with the outline that the model gave it."""
        found = {one.box: one for one in self.detections if not one.is_mere_box}
        return [
            Outlined.by(Outline.around(np.array(found[one].outline)), self.image)
            if one in found
            else one
            for one in dict.fromkeys([box, *(one.box for one in self.detections)])
        ]


class Source(Protocol):
    @property
    def length(self) -> int | None:
        """In frames, so far; None for a live camera."""

    @property
    def crop_folder(self) -> Path | None: ...

    def shot(self, index: int) -> SeenFrame | None:
        """A live camera gives its newest, whatever the index."""

    def running(self) -> Running | None:
        """None while nothing does."""

    def follow(self, folder: Path) -> None:
        """Has it use the lessons there from now on."""

    def health(self) -> list[Remark]: ...


class ShownFrames:
    """A lesson is about the very frame that the person saw, so the last ones shown are kept."""

    def __init__(self) -> None:
        self._shots: OrderedDict[int, SeenFrame] = OrderedDict()
        self._lock = threading.Lock()

    def keep(self, shot: SeenFrame) -> None:
        most = max(_KEPT_AT_LEAST, _KEPT_PIXELS // shot.image[..., 0].size)
        with self._lock:
            self._shots[shot.id] = shot
            self._shots.move_to_end(shot.id)
            while len(self._shots) > most:
                self._shots.popitem(last=False)

    def find(self, shot_id: int) -> SeenFrame | None:
        return self._shots.get(shot_id)

    def get(self, shot_id: int) -> SeenFrame:
        if (shot := self._shots.get(shot_id)) is None:
            raise UQError("that frame is no longer kept; select the object again")
        self.keep(shot)
        return shot
