import logging
from argparse import ArgumentParser, Namespace
from contextlib import closing
from pathlib import Path

from uq_perception.cli import arm_options
from uq_perception.cli import options as shared
from uq_perception.fitting.lessons.link import linked_lessons
from uq_perception.fitting.lessons.store import Lessons, class_name
from uq_perception.fitting.saving import check_out
from uq_perception.fitting.teach import teach_into
from uq_perception.io.outputs import check_writable
from uq_perception.model.store import load_bundle
from uq_perception.perception.pipeline import Perception
from uq_perception.perception.settings import Settings
from uq_perception.robot.show import LOOKS, show
from uq_perception.robot.youbot import kinematics

logger = logging.getLogger(__name__)

_NODE = "/uq_perception"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="CLASS", help="of the object that lies before the arm")
    parser.add_argument(
        "--lessons",
        metavar="DIR",
        type=Path,
        help="class folders, to which the photos are added (default: the node's, or lessons)",
    )
    parser.add_argument(
        "--looks", metavar="N", type=shared.at_least(1), default=LOOKS, help=f"default: {LOOKS}"
    )
    parser.add_argument("--out", metavar="BUNDLE", type=Path, help="then teach the lessons into it")
    arm_options.add_arguments(parser)


def run(options: Namespace) -> None:
    name, settings = class_name(options.name), arm_options.settings_of(options)
    if options.out:
        check_out(options.out)
    folder = options.lessons or linked_lessons(_NODE) or Path("lessons")
    lessons = Lessons(folder)
    check_writable(lessons.folder)
    with (
        closing(Perception(load_bundle("general"), Settings())) as perception,
        arm_options.camera(options, settings) as photograph,
    ):
        pictures = show(photograph, perception, settings, kinematics, options.looks)
    lessons.add({name: pictures})
    if len(pictures) < options.looks:
        logger.warning("only %d looks showed the object whole and alone", len(pictures))
    print(f"Added {len(pictures)} photos to {folder / name}.")
    if options.out:
        report = teach_into(options.out, [lessons.folder], None, (), None, Settings())
        print(f"{report}\nWrote {options.out}.")
