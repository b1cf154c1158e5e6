import logging
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from uq_perception.cli import options as shared
from uq_perception.errors import FrameError, UQError
from uq_perception.fitting.lessons.store import Lessons
from uq_perception.io.datasets.capturing import DatasetWriter
from uq_perception.io.datasets.dataset import REFUSED
from uq_perception.io.datasets.unconfirmed import HOW_TO_CONFIRM
from uq_perception.io.recordings.frame import Frame
from uq_perception.io.recordings.paths import open_frames
from uq_perception.io.recordings.topics import camera_topics
from uq_perception.perception.crop_store import crop_for_review
from uq_perception.perception.pipeline import Perception

logger = logging.getLogger(__name__)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "path", metavar="PATH", type=Path, nargs="?", help="a bag, video or folder; default: live"
    )
    parser.add_argument("--out", metavar="DIR", type=Path, required=True)
    parser.add_argument(
        "--lessons",
        metavar="DIR",
        type=Path,
        help="also save the flagged objects there, for review",
    )
    parser.add_argument("--topic", help="the image topic (default for a live camera: image)")
    shared.add_depth_topics(parser)
    parser.add_argument(
        "--count", type=shared.at_least(1), default=100, help="stop after this many"
    )
    parser.add_argument(
        "--every", metavar="SECONDS", type=float, default=1.0, help="between frames (default: 1)"
    )
    shared.add_settings(parser)
    shared.add_json(parser)


def run(options: Namespace) -> None:
    frames = open_frames(options.path, options.topic) if options.path else _live(options)
    perception = shared.load_perception(options)
    writer, last_ns, flagged = DatasetWriter(options.out, perception.classes), None, 0
    lessons = Lessons(options.lessons) if options.lessons else None
    with suppress(KeyboardInterrupt):
        for frame in frames:
            is_photo = Path(frame.source).is_file()  # which was chosen by whoever took it
            is_soon = last_ns is not None and 0 <= frame.time_ns - last_ns < options.every * 1e9
            if is_soon and not is_photo:
                continue
            try:
                labels = _save(frame, perception, writer, lessons)
            except FrameError as error:
                logger.warning("%s: %s", frame.source, error)
                continue
            if labels is not None:
                last_ns, flagged = frame.time_ns, flagged + labels.count(REFUSED)
            if writer.saved == options.count:
                break
    if not writer.saved:
        raise UQError("no frame was saved")
    if options.json:
        shared.print_json({"saved": writer.saved, "dataset": str(options.out), "flagged": flagged})
    else:
        print(
            f"Saved {writer.saved} frames in {options.out}. The labels are the model's, and count "
            f"only once you {HOW_TO_CONFIRM}. "
            f"{flagged} flagged objects are labelled {REFUSED}; name those that are yours."
        )


def _save(
    frame: Frame, perception: Perception, writer: DatasetWriter, lessons: Lessons | None
) -> list[str] | None:
    """The labels, or None for a frame that shows nothing new."""
    image = frame.decode()
    if not writer.is_new(image):
        return None
    reading = frame.table_reading(image, perception.settings.rig)
    if reading.problem:
        logger.warning("%s: %s", frame.source, reading.problem)
    detections = perception.detect(image, reading)
    # A guess that the user overlooks would make a known object of a carrot.
    objects = [(REFUSED if found.uncertain else found.label, found.box) for found in detections]
    if reading.table and reading.has_depth:
        writer.write(image, objects, frame.aligned_depth(), reading.table.camera)
    else:
        writer.write(image, objects)
    if lessons and (flagged := [found for found in detections if found.uncertain]):
        lessons.propose([crop_for_review(image, reading, found) for found in flagged])
    guesses = ", ".join(found.label + "?" * found.uncertain for found in detections)
    logger.info("saved frame %d: %s", writer.saved, guesses or "no objects")
    return [label for label, _ in objects]


def _live(options: Namespace) -> Iterator[Frame]:
    from uq_perception.ros.tools.probe import live_frames  # only a live camera needs ROS

    return live_frames(camera_topics(options.topic or "image") | shared.topics_of(options))
