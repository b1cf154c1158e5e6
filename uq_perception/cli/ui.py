import logging
import signal
import threading
import time
from argparse import ArgumentParser, Namespace
from contextlib import ExitStack, closing, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from uq_perception.cli import options as shared
from uq_perception.errors import UQError
from uq_perception.io.recordings.seeking import SeekableFrames
from uq_perception.ui.learner import Learner
from uq_perception.ui.lessons import Lessons
from uq_perception.ui.page import Page
from uq_perception.ui.recording import Recording
from uq_perception.ui.review import ReviewQueue

if TYPE_CHECKING:
    from collections.abc import Callable

    from uq_perception.ui.source import Source


def add_arguments(parser: ArgumentParser) -> None:
    what = parser.add_mutually_exclusive_group()
    what.add_argument(
        "path", metavar="PATH", type=Path, nargs="?", help="a bag, video or folder; default: live"
    )
    what.add_argument("--sim", action="store_true", help="start the simulator, and a node on it")
    what.add_argument("--node", default="/uq_perception", help="the running node to watch")
    parser.add_argument(
        "--lessons", metavar="DIR", type=Path, default=Path("lessons"), help="default: lessons"
    )
    parser.add_argument(
        "--crop-folder", metavar="DIR", type=Path, help="the one to review (default: the node's)"
    )
    parser.add_argument("--port", metavar="N", type=shared.at_least(0), default=8765)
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
    # The page says whether the model is certified, so the log need not after every lesson.
    logging.getLogger("uq_perception.perception.pipeline").setLevel(logging.ERROR)
    settings = shared.settings_of(options, finder="depth" if options.sim else "learned")
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        listener = stack.enter_context(listen(options.host, options.port))
        frames = options.path and SeekableFrames(options.path, options.topic)
        start = "sim" if options.sim else "general"
        lessons = stack.enter_context(closing(Lessons(options.lessons)))
        learner = stack.enter_context(closing(Learner(lessons, options.model, settings, start)))
        source: Source
        wait: Callable[[], None]
        if frames:
            source, wait = Recording(frames, options.path, learner), partial(time.sleep, 0.2)
        else:
            from uq_perception.ros.tools.watching import watching  # only this needs ROS

            source, wait = stack.enter_context(watching(options.node, learner, options.sim))
        queue = ReviewQueue(learner, lambda: options.crop_folder or source.crop_folder)
        link = stack.enter_context(serving(Page(source, learner, queue), listener))
        print(f"Open {link}\nLessons are kept in {lessons.folder}. Ctrl-C ends.", flush=True)
        # An interrupt that fell inside rclpy would come out as a RuntimeError.
        ended = threading.Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: ended.set())
        while not ended.is_set():
            wait()
