"""Keeps what the node runs in step with its model and its lessons. Nothing else swaps a bundle."""

import logging
import threading
from collections.abc import Callable
from pathlib import Path

from uq_perception.errors import UQError, cause_of
from uq_perception.fitting.lessons.learner import Learner, Learnt, full_name
from uq_perception.fitting.lessons.link import link_lessons, linked_lessons
from uq_perception.fitting.lessons.store import BUNDLE, Lessons
from uq_perception.model.store import Bundle
from uq_perception.perception.pipeline import Perception
from uq_perception.ros.perception.parameters import NO_LESSONS, PerceptionParameters

logger = logging.getLogger(__name__)

_PERIOD = 0.5  # seconds between looks at the lessons

Swap = Callable[[Bundle, str], Perception]
"""Makes the node run this bundle at this caution."""


class Keeper:
    def __init__(self, node_name: str, values: PerceptionParameters) -> None:
        """Learns the lessons at once: the node never gives a result without them."""
        self._node_name, self._values = node_name, values
        self.problem, self.is_learning = "", False
        self._model, self._asked_caution = values.model, str(values.caution)
        self._learner = self._learner_for(self._model, self._folder())
        self.learnt = self._learnt_by(self._learner)
        self.caution = _caution_in(self.learnt) or self._asked_caution
        self.perception = Perception(
            self.learnt.bundle, values.model_copy(update={"caution": self.caution})
        )
        self._lock, self._closed = threading.Lock(), threading.Event()
        self._thread = threading.Thread(target=self._follow, daemon=True)

    @property
    def model(self) -> str:
        return self._learner.model

    @property
    def folder(self) -> Path | None:
        return lessons.folder if (lessons := self._learner.lessons) else None

    def start(self, swap: Swap) -> None:
        self._swap = swap
        self._thread.start()

    def close(self) -> None:
        self._closed.set()
        if self._thread.is_alive():
            self._thread.join()

    def set_model(self, model: str) -> None:
        """Also when the name is the same: its folder may have been taught since."""
        with self._lock:
            self._run(self._learner_for(model, self._folder(model)))
            self._model = model

    def set_caution(self, caution: str) -> None:
        with self._lock:
            self.perception = self._swap(self.learnt.bundle, caution)
            self.caution = self._asked_caution = caution

    def use_lessons(self, folder: Path | None) -> None:
        with self._lock:
            if self._values.lessons and folder != self.folder:
                raise UQError(f"the node's `lessons` are {self._values.lessons}; use that folder")
            is_same = folder == self.folder
            self._run(self._learner if is_same else self._learner_for(self._model, folder))
            if not self._values.lessons:
                link_lessons(self._node_name, folder)

    def _folder(self, model: str | None = None) -> Path | None:
        given, bundle = self._values.lessons, Path(full_name(model or self._model))
        if given:
            return None if given == NO_LESSONS else Path(given).expanduser().resolve()
        return bundle.parent if bundle.name == BUNDLE else linked_lessons(self._node_name)

    def _learner_for(self, model: str, folder: Path | None) -> Learner:
        return Learner(model, Lessons(folder) if folder else None, self._values)

    def _learnt_by(self, learner: Learner) -> Learnt:
        if learner.lessons and not learner.lessons.folder.is_dir():
            raise UQError(
                f"the lessons in {learner.lessons.folder} are missing; put them back, make that "
                f"folder, or start the node with `lessons:={NO_LESSONS}`"
            )
        try:
            learnt = learner.learn()
        finally:
            learner.close()
        for cause in learnt.unreadable:
            logger.warning("a lesson is not used: %s", cause)
        return learnt

    def _run(self, learner: Learner) -> None:
        if learner is self._learner and learner.is_current(self.learnt):
            self.problem = ""
            return
        self.is_learning = True
        try:
            learner.lend_engine = self.perception.engine.serving
            learnt, caution = self._learnt_by(learner), self.caution
            if _choice_in(learnt) != _choice_in(self.learnt):
                caution = _caution_in(learnt) or self._asked_caution
            is_same = (learnt.bundle.model_id, caution) == (
                self.learnt.bundle.model_id,
                self.caution,
            )
            if not is_same or learner is not self._learner:
                self.perception = self._swap(learnt.bundle, caution)
            self._learner, self.learnt, self.caution, self.problem = learner, learnt, caution, ""
        finally:
            self.is_learning = False

    def _follow(self) -> None:
        while not self._closed.wait(_PERIOD * (10 if self.problem else 1)):
            try:
                with self._lock:
                    folder = self._folder()
                    is_same = folder == self.folder
                    self._run(self._learner if is_same else self._learner_for(self._model, folder))
            except Exception as error:  # the old bundle works on, and the next try may do
                self.problem = cause_of(error)


def _caution_in(learnt: Learnt) -> str | None:
    return learnt.content.choices.caution if learnt.content else None


def _choice_in(learnt: Learnt) -> tuple[str | None, int]:
    return _caution_in(learnt), learnt.content.choices.cautions_chosen if learnt.content else 0
