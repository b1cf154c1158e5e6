"""Options that several commands share."""

import json
import os
from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

from uq_perception.engine.selection import choose_backend
from uq_perception.errors import UQError
from uq_perception.flag.limits import CAUTION_STEPS
from uq_perception.flag.recalibration import RECALIBRATION_NAMES
from uq_perception.flag.scores import SCORE_NAMES
from uq_perception.io.datasets.dataset import Dataset
from uq_perception.io.datasets.loading import announced, load_dataset
from uq_perception.io.text import validated
from uq_perception.model.manifest import CalibrationGoal
from uq_perception.model.store import load_bundle
from uq_perception.perception.pipeline import Perception
from uq_perception.perception.settings import Settings
from uq_perception.ros.parameter_files import node_settings
from uq_perception.ros.perception.parameters import PerceptionParameters

if TYPE_CHECKING:
    from uq_perception.fitting.teach import Tuner

_STANDARD_DATASETS = ("cifar10", "cifar100", "svhn", "mnist", "fashion-mnist")


def at_least(least: int) -> Callable[[str], int]:
    def whole_number(text: str) -> int:
        if not text.isdecimal() or int(text) < least:
            raise ArgumentTypeError(f"must be a whole number of at least {least}, not '{text}'")
        return int(text)

    return whole_number


def add_model(parser: ArgumentParser, default: str = "general") -> None:
    parser.add_argument(
        "--model",
        metavar="BUNDLE",
        help=f"a bundle's folder, or general, stations or sim (default: {default})",
    )


def add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print only JSON")


def add_replace(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--replace", action="store_true", help="allow --out to lose what it was taught"
    )


def print_json(content: object) -> None:
    print(json.dumps(content), flush=True)


def add_settings(parser: ArgumentParser, default_model: str = "general") -> None:
    """`--model`, and an option for each field of `Settings`."""
    add_model(parser, default_model)
    add_params_file(parser)
    for name, field in Settings.model_fields.items():
        if field.annotation is bool:
            kind: dict[str, Any] = {"action": BooleanOptionalAction}
        elif field.default == ():
            kind = {"type": _numbers, "metavar": "N,N,..."}
        else:
            choices = get_args(field.annotation)
            kind = {"choices": choices} if choices else {"type": field.annotation}
        parser.add_argument(f"--{name.replace('_', '-')}", help=field.description, **kind)


def add_params_file(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--params-file",
        metavar="YAML",
        type=Path,
        help="take the node's settings from it, such as a fixed camera's; but not its model",
    )


def _numbers(text: str) -> tuple[float, ...]:
    return tuple(map(float, text.replace(",", " ").split()))


def settings_of(options: Namespace, **defaults: object) -> Settings:
    given = _given(options, Settings.model_fields)
    if file := getattr(options, "params_file", None):
        theirs = node_settings(file, "uq_perception", PerceptionParameters)
        defaults |= theirs.model_dump(include=set(Settings.model_fields), exclude_unset=True)
    if "threshold" in given:
        defaults["rule"] = "threshold"
    if (defaults | given).get("finder") == "external":
        raise UQError("--finder external takes its boxes from a live topic; set it on the node")
    return validated(Settings, defaults | given, "option")


def load_perception(options: Namespace, **defaults: object) -> Perception:
    return Perception(load_bundle(options.model), settings_of(options, **defaults))


def tuner_of(options: Namespace) -> "Tuner | None":
    if not options.tune:
        return None
    from uq_perception.training.finder.tuning import tune  # only this needs torch

    return tune


def add_goal(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--max-risk", type=float, help="the share of accepted objects that may be wrong (0.05)"
    )
    parser.add_argument("--confidence", type=float, help="with which that must hold (0.9)")
    parser.add_argument(
        "--known-kept", type=float, help="the share of known objects that novelty lets pass (0.99)"
    )
    parser.add_argument("--score", choices=SCORE_NAMES, help="the score to certify (entropy)")
    parser.add_argument("--caution", choices=CAUTION_STEPS, help="the level to certify (normal)")
    parser.add_argument(
        "--recalibration",
        choices=RECALIBRATION_NAMES,
        help="a map that makes the probabilities truer",
    )


def goal_of(options: Namespace, base: CalibrationGoal) -> CalibrationGoal:
    given = _given(options, CalibrationGoal.model_fields)
    return validated(CalibrationGoal, base.model_dump() | given, "option")


def add_data(parser: ArgumentParser) -> None:
    parser.add_argument(
        "data",
        metavar="DATA",
        help="class folders; scenes in YOLO, COCO, Pascal VOC, LabelMe or CVAT form; "
        f"or NAME:FOLDER for {', '.join(_STANDARD_DATASETS)}",
    )


def is_standard(data: str) -> bool:
    name, colon, _ = data.partition(":")
    return bool(colon) and name in _STANDARD_DATASETS


def open_dataset(data: str) -> Dataset:
    if not is_standard(data):
        return load_dataset(Path(data))
    from uq_perception.io.datasets.standard_datasets import load_standard

    name, _, folder = data.partition(":")
    return announced(load_standard(name, Path(folder).expanduser()), folder, name)


def _given(options: Namespace, names: Any) -> dict[str, object]:
    return {name: value for name in names if (value := getattr(options, name, None)) is not None}


def add_topic(parser: ArgumentParser) -> None:
    parser.add_argument("--topic", help="the image topic, for a bag that has several")


def add_depth_topics(parser: ArgumentParser) -> None:
    where = "of a live camera (default: the one beside the image's)"
    parser.add_argument("--depth-topic", metavar="TOPIC", help=f"the aligned depth {where}")
    parser.add_argument("--info-topic", metavar="TOPIC", help=f"the camera info {where}")


def topics_of(options: Namespace) -> dict[str, str]:
    topics = {
        "image": options.topic,
        "depth": options.depth_topic,
        "camera_info": options.info_topic,
    }
    return {name: topic for name, topic in topics.items() if topic}


def add_recording(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--record", metavar="BAG", type=Path, help="write an MCAP bag to this folder"
    )
    parser.add_argument("--video", metavar="FILE", type=Path, help="write an annotated video")


def use_default_middleware() -> None:
    """Before rclpy is imported. Our own nodes talk only to each other, under a Fast DDS profile."""
    for name in ("RMW_IMPLEMENTATION", "FASTDDS_DEFAULT_PROFILES_FILE"):
        os.environ.pop(name, None)


def node_parameters(options: Namespace, model: str, **defaults: object) -> dict[str, object]:
    """For a node in another process. A bad bundle or backend is refused here, in one line."""
    settings, model = settings_of(options, **defaults), options.model or model
    load_bundle(model)
    if settings.backend != "auto":
        choose_backend(settings.backend, settings.precision)
    return {**settings.model_dump(), "model": model, "lessons": "none", "reliability": "reliable"}
