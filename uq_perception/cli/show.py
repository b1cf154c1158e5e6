import logging
import tempfile
from argparse import ArgumentParser, Namespace
from contextlib import closing
from pathlib import Path

from uq_perception.cli import arm_options
from uq_perception.cli import options as shared
from uq_perception.fitting.lessons.adding import add
from uq_perception.fitting.lessons.learner import Learner
from uq_perception.fitting.lessons.link import linked_lessons
from uq_perception.fitting.lessons.store import Lessons, class_name
from uq_perception.fitting.saving import check_out
from uq_perception.fitting.teach import Request, teach
from uq_perception.io.outputs import check_writable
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
    noted = lessons.whole_content().base
    with closing(Learner(noted.name if noted else "general", lessons, Settings())) as learner:
        base = learner.base_for(lessons.content())[1]  # whose finder may have been tuned
        with (
            closing(Perception(base, Settings())) as perception,
            arm_options.camera(options, settings) as photograph,
            tempfile.TemporaryDirectory() as frames,
        ):
            sights = show(photograph, perception, settings, kinematics, options.looks)
            said = add(learner, [sight.as_lesson(name, Path(frames)) for sight in sights])
        report = learner.learn().report
    if len(sights) < options.looks:
        logger.warning("only %d looks showed the object whole and alone", len(sights))
    print(f"{said} The lessons are in {folder}.")
    if options.out:
        print(f"{teach(Request([lessons.folder], out=options.out)).report}\nWrote {options.out}.")
    elif report and report.warnings:
        print(*report.warnings, sep="\n")
