"""Keeps a bundle up to date with the lessons, on a thread of its own."""

import logging
import threading
from dataclasses import dataclass, field
from pathlib import Path

from uq_perception.errors import FrameError, UQError
from uq_perception.fitting.learning import Taught, taught
from uq_perception.fitting.reading import PhotoReader
from uq_perception.io.datasets.dataset import Annotation, Sample
from uq_perception.io.files import atomic_file
from uq_perception.io.text import read_text
from uq_perception.model.likeness.examples import Examples
from uq_perception.model.store import Bundle, load_bundle
from uq_perception.perception.settings import Settings
from uq_perception.ui.journal import HISTORY
from uq_perception.ui.lessons import Lessons, Photo

logger = logging.getLogger(__name__)

_PERIOD, _RETRY = 0.05, 3.0  # seconds


@dataclass(frozen=True)
class Learnt:
    """What one revision of the lessons gave."""

    taught: Taught
    revision: int
    photos: dict[int, Photo] = field(default_factory=dict)  # by their examples' keys
    unreadable: tuple[str, ...] = ()

    @property
    def bundle(self) -> Bundle:
        return self.taught.bundle


class Learner:
    """The bundle is always made anew from the base and all lessons, so undoing is exact."""

    def __init__(
        self, lessons: Lessons, model: str | None, settings: Settings, default: str = "general"
    ) -> None:
        self.lessons, self.settings, self.folder = lessons, settings, lessons.folder / ".bundle"
        self.problem = ""
        self._base_note = lessons.folder / HISTORY / "base.txt"
        noted = read_text(self._base_note).strip() if self._base_note.exists() else None
        self._may_adopt = not (model or noted)
        self._start_from(model or noted or default)
        self.learnt = Learnt(taught(self._base), revision=-1)
        self._lock, self._closed = threading.Lock(), threading.Event()
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()

    @property
    def is_learning(self) -> bool:
        return self.learnt.revision != self.lessons.revision

    def adopt(self, model: str, model_id: str) -> None:
        """Build on the node's own bundle, unless the user chose one or has begun to teach."""
        if not self._may_adopt or self.lessons.latest_change or model_id == self._base.model_id:
            return
        with self._lock:
            try:
                if load_bundle(model).model_id == model_id:
                    self._start_from(model)
                    self.learnt = Learnt(self.learnt.taught, revision=-1)
            except UQError as error:
                logger.info("lessons build on %s, since %s", self.base_name, error)

    def close(self) -> None:
        self._closed.set()
        self._thread.join()
        self.reader.engine.close()

    def _start_from(self, model: str) -> None:
        if Path(model).expanduser().resolve() == self.folder:
            raise UQError(f"{model} is made from these lessons; give the bundle that they build on")
        base = load_bundle(model)
        self.reader = PhotoReader(base, self.settings)
        self._base, self._examples = base, dict[tuple[Path, int], Examples]()
        self.base_name = str(Path(model).resolve()) if Path(model).is_dir() else model

    def _work(self) -> None:
        while not self._closed.wait(_RETRY if self.problem else _PERIOD):
            try:
                with self._lock:
                    if self.is_learning:
                        self.learnt, self.problem = self._learn(), ""
            except Exception as error:  # the lessons are safe, and the next try may do
                self.problem = str(error) if isinstance(error, UQError | OSError) else repr(error)

    def _learn(self) -> Learnt:
        revision, parts, photos, unreadable = self.lessons.revision, [], {}, []
        for photo in sorted(self.lessons.photos(), key=lambda photo: photo.path.name):
            try:
                parts.append(self._example_of(photo))
                photos[int(parts[-1].key[0])] = photo
            except (FrameError, FileNotFoundError) as error:
                unreadable.append(str(error))
        result = taught(self._base, parts)
        if photos or self.folder.exists():
            with atomic_file(self._base_note) as scratch:
                scratch.write_text(self.base_name, "utf-8")
            result.bundle.save(self.folder)
        return Learnt(result, revision, photos, tuple(unreadable))

    def _example_of(self, photo: Photo) -> Examples:
        version = photo.path, photo.path.stat().st_mtime_ns
        if version not in self._examples:
            sample = Sample(str(photo.path), photo.path, (Annotation(photo.label),))
            self._examples[version] = self.reader.of_photo(sample, sample.read())
        return self._examples[version]
