"""What `show` and `hand-eye` share: both move the arm, and look through its camera."""

from argparse import ArgumentParser, Namespace
from contextlib import AbstractContextManager
from pathlib import Path

from uq_perception.cli import options as shared
from uq_perception.errors import UQError
from uq_perception.io.recordings.topics import camera_topics
from uq_perception.robot.settings import BehaviourSettings
from uq_perception.robot.tour import Photograph
from uq_perception.ros.parameter_files import node_settings

_TOPIC = "/camera/color/image_raw"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--move-arm", action="store_true", help="confirms that the arm may move")
    parser.add_argument(
        "--params-file", metavar="YAML", type=Path, help="the one that grasp_behaviour is given"
    )
    parser.add_argument("--topic", default=_TOPIC, help=f"the image topic (default: {_TOPIC})")
    shared.add_depth_topics(parser)
    parser.add_argument("--sim-time", action="store_true", help="follow /clock")


def settings_of(options: Namespace) -> BehaviourSettings:
    if not options.move_arm:
        raise UQError(
            "this moves the arm around its first look pose; stand clear, and add --move-arm"
        )
    if options.params_file is None:
        return BehaviourSettings()
    return node_settings(options.params_file, "grasp_behaviour", BehaviourSettings)


def camera(options: Namespace, settings: BehaviourSettings) -> AbstractContextManager[Photograph]:
    from uq_perception.ros.tools.touring import touring

    topics = camera_topics(options.topic) | shared.topics_of(options)
    return touring(topics, settings, options.sim_time)
