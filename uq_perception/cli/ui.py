import logging
import signal
import threading
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from functools import partial
from pathlib import Path

from uq_perception.cli import options as shared
from uq_perception.errors import UQError
from uq_perception.fitting.lessons.store import Lessons
from uq_perception.fitting.reading import check_teachable
from uq_perception.io.outputs import check_writable
from uq_perception.io.recordings.seeking import SeekableFrames
from uq_perception.model.store import load_bundle
from uq_perception.perception.settings import Settings
from uq_perception.ui.actions import Actions
from uq_perception.ui.follower import LessonFollower
from uq_perception.ui.page import Page
from uq_perception.ui.recording import Recording
from uq_perception.ui.review import ReviewQueue
from uq_perception.ui.source import Source
from uq_perception.ui.tuning import Tuning

_Opened = tuple[Source, LessonFollower, Callable[[], None]]  # the last is called over and over
_USUAL_FOLDER = Path("lessons")


def add_arguments(parser: ArgumentParser) -> None:
    what = parser.add_mutually_exclusive_group()
    what.add_argument(
        "path", metavar="PATH", type=Path, nargs="?", help="a bag, video or folder; default: live"
    )
    what.add_argument("--sim", action="store_true", help="start the simulator, and a node on it")
    what.add_argument("--node", default="/uq_perception", help="the running node to watch")
    parser.add_argument(
        "--lessons", metavar="DIR", type=Path, help="default: the node's, or else ./lessons"
    )
    parser.add_argument(
        "--crop-folder", metavar="DIR", type=Path, help="the one to review (default: the node's)"
    )
    parser.add_argument(
        "--port", metavar="N", type=shared.at_least(0), default=8765, help="default: 8765"
    )
    parser.add_argument(
        "--host", default="127.0.0.1", help="0.0.0.0 lets in other devices, with a token"
    )
    shared.add_topic(parser)
    shared.add_settings(
        parser, default_model="the node's if it can be taught, or else general, or sim with --sim"
    )


def run(options: Namespace) -> None:
    from uq_perception.ui.server import listen, serving

    if options.topic and not options.path:
        raise UQError("--topic is for a bag; live, the page shows the node's own camera")
    if options.crop_folder and not options.crop_folder.is_dir():
        raise UQError(f"{options.crop_folder} is not a folder; give the node's crop_folder")
    if options.model:
        check_teachable(load_bundle(options.model))
    if options.sim:
        shared.use_default_middleware()
    # The page says whether the model is certified, so the log need not after every lesson.
    logging.getLogger("uq_perception.perception.pipeline").setLevel(logging.ERROR)
    settings = shared.settings_of(options, finder="depth" if options.sim else "learned")
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        listener = stack.enter_context(listen(options.host, options.port))
        source, follower, wait = (_recording if options.path else _node)(options, settings, stack)
        stack.enter_context(closing(follower))
        queue = ReviewQueue(follower, lambda: options.crop_folder or source.crop_folder)
        tuning = stack.enter_context(closing(Tuning(follower.lessons.folder)))
        parts = source, follower, queue, tuning
        page, actions = Page(*parts), Actions(*parts)
        link = stack.enter_context(serving(page, actions, listener))
        print(
            f"Open {link}\nLessons are kept in {follower.lessons.folder}. Ctrl-C ends.", flush=True
        )
        # An interrupt that fell inside rclpy would come out as a RuntimeError.
        ended = threading.Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: ended.set())
        while not ended.is_set():
            wait()


def _recording(options: Namespace, settings: Settings, stack: ExitStack) -> _Opened:
    lessons = _lessons(options.lessons or _USUAL_FOLDER)
    frames = SeekableFrames(options.path, options.topic, leaving_out=lessons.folder)
    model = options.model or _noted(lessons, "general")
    follower = LessonFollower(lessons, model, settings, options.model, is_live=False)
    return Recording(frames, options.path, follower), follower, partial(time.sleep, 0.2)


def _node(options: Namespace, settings: Settings, stack: ExitStack) -> _Opened:
    from uq_perception.ros.tools.watching import watching  # only this needs ROS

    parameters = None
    if options.sim:
        own = _lessons(options.lessons or _USUAL_FOLDER)
        own.folder.mkdir(parents=True, exist_ok=True)
        folders = dict.fromkeys(("lessons", "crop_folder"), str(own.folder))
        parameters = settings.model_dump() | folders | {"model": options.model or "sim"}
    link, wait = stack.enter_context(watching(options.node, parameters))
    lessons = (
        own if options.sim else _lessons(options.lessons or link.lessons_folder or _USUAL_FOLDER)
    )
    model = options.model or _noted(lessons, "sim" if options.sim else "general")
    follower = LessonFollower(lessons, model, settings, options.model, is_live=True)
    follower.node_model = lambda: running.model if (running := link.running()) else None
    return link, follower, wait


def _lessons(folder: Path) -> Lessons:
    check_writable(folder)
    return Lessons(folder)


def _noted(lessons: Lessons, default: str) -> str:
    return base.name if (base := lessons.content().base) else default
