"""The page's own copy of what the lessons come to, kept up to date on a thread of its own."""

import threading
from collections.abc import Callable, Iterable, Sequence

from uq_perception.arrays import Array, Image
from uq_perception.errors import UQError, cause_of
from uq_perception.fitting.lessons.adding import add
from uq_perception.fitting.lessons.content import Base
from uq_perception.fitting.lessons.learner import Learner, full_name
from uq_perception.fitting.lessons.offers import Offer
from uq_perception.fitting.lessons.store import Lessons, MissingLessonsError
from uq_perception.fitting.reading import PhotoReader
from uq_perception.perception.pipeline import Perception
from uq_perception.perception.settings import Settings

_PERIOD, _RETRY = 0.2, 1.5  # seconds


class LessonFollower:
    def __init__(
        self, lessons: Lessons, model: str, settings: Settings, chosen: str | None, is_live: bool
    ) -> None:
        """`chosen` is the user's base. A robot's lessons take it only with the next change."""
        self.lessons, self.settings, self.problem = lessons, settings, ""
        self.node_model: Callable[[], str | None] = lambda: None
        self._chosen = chosen and full_name(chosen)
        self._learner = Learner(model, lessons, settings, insists=bool(chosen) and not is_live)
        self.learnt, self._model = self._learner.without_lessons(), self._learner.model
        self.lacks_lessons = False
        self._perception: Perception | None = None
        self._lock, self._closed = threading.RLock(), threading.Event()
        self._try_to_catch_up()
        self._thread = threading.Thread(target=self._follow, daemon=True)
        self._thread.start()

    @property
    def is_behind(self) -> bool:
        return not self._learner.is_current(self.learnt)

    @property
    def is_renewing(self) -> bool:
        return not self._model

    @property
    def base_classes(self) -> tuple[str, ...]:
        """Those that the model has with no lessons."""
        content = self.learnt.content
        assert content
        base = self._learner.unchanged if content.is_empty else self._learner.base_for(content)[1]
        return base.manifest.classes

    def note_base(self) -> None:
        """Before a change, so that any command builds on what the page shows."""
        with self._lock:
            name = self._chosen or self._learner.base_for(self.lessons.content())[0]
        self.lessons.build_on(Base(name=name, is_chosen=bool(self._chosen)))

    def perception(self, flagging: dict[str, object]) -> Perception:
        with self._lock:
            bundle, old = self.learnt.bundle, self._perception
            settings = self.settings.model_copy(update=flagging)
            if not (old and old.bundle is bundle and old.settings == settings):
                self._perception = Perception(
                    bundle, settings, old.engine.serving(bundle) if old else None
                )
                self._learner.lend_engine = self._perception.engine.serving
            assert self._perception
            return self._perception

    def add(
        self, offered: Callable[[PhotoReader], Iterable[Offer]], reviewed: Sequence[str] = ()
    ) -> str:
        with self._lock:
            return add(self._learner, list(offered(self._reader())), reviewed=reviewed)

    def features_of_crop(self, image: Image) -> Array:
        with self._lock:
            return self._reader().features_of_crop(image)

    def renew(self) -> None:
        """Reads the node's model again, whose folder may have been taught since."""
        self._model = ""

    def close(self) -> None:
        self._closed.set()
        self._thread.join()
        self._learner.close()

    def _reader(self) -> PhotoReader:
        return self._learner.reader_for(self._learner.base_for(self.lessons.content())[1])

    def _follow(self) -> None:
        while not self._closed.wait(_RETRY if self.problem else _PERIOD):
            self._try_to_catch_up()

    def _try_to_catch_up(self) -> None:
        try:
            with self._lock:
                self._catch_up()
            self.problem, self.lacks_lessons = "", False
        except Exception as error:  # the lessons are safe, and the next try may do
            self.problem = cause_of(error)
            self.lacks_lessons = isinstance(error, MissingLessonsError)

    def _catch_up(self) -> None:
        if (model := self.node_model()) and model != self._model:
            try:
                learner = Learner(model, self.lessons, self.settings)
            except UQError as error:
                raise UQError(f"the page cannot read the node's model: {error}") from None
            self._learner.close()
            self._learner, self._model = learner, model
            self.learnt = learner.learn()
        elif self.problem or self.is_behind:
            self.learnt = self._learner.learn()
