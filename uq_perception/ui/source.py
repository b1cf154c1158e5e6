"""What the page watches: a running node, or a recording."""

import itertools
import threading
from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple, Protocol

from uq_perception.arrays import Image
from uq_perception.errors import UQError
from uq_perception.geometry.camera import Plane
from uq_perception.geometry.tabletop import TableReading
from uq_perception.io.recordings.frame import Frame
from uq_perception.perception.detection import Detection
from uq_perception.perception.pipeline import Perception

_KEPT_PIXELS, _KEPT_AT_LEAST = 20_000_000, 4
_ids = itertools.count(1)


class Remark(NamedTuple):
    """One sentence on how things stand."""

    level: Literal["ok", "note", "warning", "error"]
    text: str


@dataclass(eq=False)
class SeenFrame:
    """A frame, with what the model made of it."""

    frame: Frame
    detections: Sequence[Detection]
    model_id: str
    error: str = ""
    plane: Plane | None = None
    id: int = field(default_factory=lambda: next(_ids))

    @cached_property
    def image(self) -> Image:
        return self.frame.decode()

    @cached_property
    def reading(self) -> TableReading:
        return self.frame.table_reading(self.image, self.plane)


class Source(Protocol):
    @property
    def length(self) -> int | None:
        """In frames, so far; None for a live camera."""

    @property
    def crop_folder(self) -> Path | None: ...

    def shot(self, index: int) -> SeenFrame | None:
        """A live camera gives its newest, whatever the index."""

    def perception(self) -> Perception:
        """One that decides as the source's own does just now."""

    def health(self) -> list[Remark]: ...

    def progress(self) -> Remark | None:
        """What keeps the newest lessons from being used, if anything does."""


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

    def get(self, shot_id: int) -> SeenFrame:
        if (shot := self._shots.get(shot_id)) is None:
            raise UQError("that frame is no longer kept; select the object again")
        self.keep(shot)
        return shot
