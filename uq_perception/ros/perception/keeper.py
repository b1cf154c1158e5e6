"""Keeps what the node runs in step with its model and its lessons. Nothing else swaps a bundle.

While any lesson that it was given is not in use, it holds the node: then nothing is accepted.
"""

import threading
from collections.abc import Callable
from pathlib import Path

from uq_perception.errors import UQError, cause_of
from uq_perception.fitting.lessons.content import Choices
from uq_perception.fitting.lessons.index import Given
from uq_perception.fitting.lessons.learner import Learner, Learnt, full_name
from uq_perception.fitting.lessons.link import NO_LESSONS, link_lessons, linked_lessons, was_told
from uq_perception.fitting.lessons.store import BUNDLE, Lessons
from uq_perception.model.store import Bundle
from uq_perception.perception.pipeline import Perception
from uq_perception.ros.perception.parameters import PerceptionParameters

_PERIOD, _RETRY = 0.5, 2.0  # seconds between looks at the lessons

Swap = Callable[[Bundle, dict[str, object]], Perception]
"""Makes the node run this bundle with these settings."""
Hold = Callable[[str], None]
"""Makes the node refuse all frames for this cause; or with none, go on."""


class Keeper:
    def __init__(self, node_name: str, values: PerceptionParameters) -> None:
        """Learns the lessons at once: the node never accepts anything without them."""
        self._node_name, self._values = node_name, values
        self.problem, self.is_learning = "", False
        self._model, self._asked_caution = values.model, str(values.caution)
        self._learner = self._learner_for(self._model, self._folder())
        try:
            self.learnt = self._learnt_by(self._learner)
        except UQError as error:
            self.learnt, self.problem = self._learner.without_lessons(), str(error)
        self.caution = _choices_in(self.learnt).caution or self._asked_caution
        self.perception = Perception(
            self.learnt.bundle, values.model_copy(update=self._settings(self.learnt, self.caution))
        )
        self._lock, self._closed = threading.Lock(), threading.Event()
        self._thread = threading.Thread(target=self._follow, daemon=True)

    @property
    def folder(self) -> Path | None:
        return lessons.folder if (lessons := self._learner.lessons) else None

    def start(self, swap: Swap, hold: Hold) -> None:
        self._swap, self._hold = swap, hold
        hold(self.problem)
        self._thread.start()

    def close(self) -> None:
        self._closed.set()
        if self._thread.is_alive():
            self._thread.join()

    def set_model(self, model: str) -> None:
        """Also when the name is the same: its folder may have been taught since."""
        with self._lock:
            learner = self._learner_for(model, self._folder(model))
            content = learner.lessons.whole_content() if learner.lessons else None
            if (
                content
                and not content.is_empty
                and (base := learner.base_for(content)[0]) != learner.model
            ):
                raise UQError(
                    f"the lessons build on {base}; change that with `uq-perception teach --lessons "
                    f"{self.folder} --model ...`, or start the node with `lessons:={NO_LESSONS}`"
                )
            self._run(learner)
            self._model = model

    def set_caution(self, caution: str) -> None:
        with self._lock:
            self.perception = self._swap(self.learnt.bundle, self._settings(self.learnt, caution))
            self.caution = self._asked_caution = caution

    def use_lessons(self, folder: Path | None) -> None:
        with self._lock:
            if self._values.lessons and folder != self.folder:
                raise UQError(f"the node's `lessons` are {self._values.lessons}; use that folder")
            if not (folder or self._values.lessons):
                link_lessons(self._node_name, None)
            self._run(
                self._learner if folder == self.folder else self._learner_for(self._model, folder)
            )
            if not self._values.lessons:
                link_lessons(self._node_name, folder)

    def _folder(self, model: str | None = None) -> Path | None:
        given, bundle = self._values.lessons, Path(full_name(model or self._model))
        if given:
            return None if given == NO_LESSONS else Path(given).expanduser().resolve()
        return bundle.parent if bundle.name == BUNDLE else linked_lessons(self._node_name)

    def _learner_for(self, model: str, folder: Path | None) -> Learner:
        return Learner(model, Lessons(folder) if folder else None, self._values)

    def _settings(self, learnt: Learnt, caution: str) -> dict[str, object]:
        return {"caution": caution, "region": _choices_in(learnt).region or self._values.region}

    def _check_given(self, lessons: Lessons | None) -> None:
        if lessons and not lessons.folder.is_dir():
            raise lessons.damaged("that folder is gone")
        if lessons or self._values.lessons or was_told(self._node_name):
            return
        for given in Given.all():  # as when it has been started again under another name
            if given.bans:
                raise UQError(
                    f"a node on this machine was given the bans in {given.folder}, and this one "
                    f"follows no lessons; set its `lessons` to that folder, or to {NO_LESSONS}"
                )

    def _learnt_by(self, learner: Learner) -> Learnt:
        self._check_given(learner.lessons)
        try:
            learnt = learner.learn()
        finally:
            learner.close()
        if learner.lessons and learnt.content:
            learner.lessons.note_as_given(learnt.content)
        return learnt

    def _run(self, learner: Learner) -> None:
        content = learner.lessons.content() if learner.lessons else None
        if learner is self._learner and content == self.learnt.content and not self.problem:
            if learner.lessons:
                self._check_given(learner.lessons)
            return
        known = self.learnt.content.bans.values() if self.learnt.content else ()
        if learner is self._learner and content and {*content.bans.values()} - {*known}:
            self._hold(self.problem or "a new ban is being learnt")
        self.is_learning = True
        try:
            learner.lend_engine = self.perception.engine.serving
            learnt, caution = self._learnt_by(learner), self.caution
            choices, earlier = _choices_in(learnt), _choices_in(self.learnt)
            if (choices.caution, choices.cautions_chosen) != (
                earlier.caution,
                earlier.cautions_chosen,
            ):
                caution = choices.caution or self._asked_caution
            new = learnt.bundle.model_id, self._settings(learnt, caution)
            old = self.learnt.bundle.model_id, self._settings(self.learnt, self.caution)
            if new != old or learner is not self._learner:
                self.perception = self._swap(learnt.bundle, new[1])
            self._learner, self.learnt, self.caution, self.problem = learner, learnt, caution, ""
            self._hold("")
        finally:
            self.is_learning = False

    def _follow(self) -> None:
        while not self._closed.wait(_RETRY if self.problem else _PERIOD):
            with self._lock:
                try:
                    folder = self._folder()
                    is_same = folder == self.folder
                    self._run(self._learner if is_same else self._learner_for(self._model, folder))
                except Exception as error:  # the last good bundle stays, and the next try may do
                    self.problem = cause_of(error)
                    self._hold(self.problem)


def _choices_in(learnt: Learnt) -> Choices:
    return learnt.content.choices if learnt.content else Choices()
