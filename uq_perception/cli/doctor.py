import importlib
import os
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from functools import partial
from typing import Literal, NamedTuple

from uq_perception.arrays import Image
from uq_perception.cli import options as shared
from uq_perception.engine.selection import BACKENDS
from uq_perception.engine.trial_run import ABSENT, WORKS, try_backend
from uq_perception.errors import FrameError, UQError
from uq_perception.geometry.agreement import TableReading
from uq_perception.model.store import load_bundle
from uq_perception.perception.certificate import doubts_about_setup
from uq_perception.perception.pipeline import Perception
from uq_perception.perception.settings import Settings
from uq_perception.ros.optional import OPTIONAL_PACKAGES, MissingPackageError, needing_packages


class Finding(NamedTuple):
    subject: str
    level: Literal["ok", "note", "PROBLEM"]
    text: str


def add_arguments(parser: ArgumentParser) -> None:
    shared.add_model(parser)
    parser.add_argument("--topic", help="the camera's image topic; default: any that is published")
    shared.add_depth_topics(parser)
    parser.add_argument("--timeout", type=float, default=3.0, help="seconds to wait for an image")
    shared.add_json(parser)


def run(options: Namespace) -> int:
    findings = list(_bundle_and_backends(options.model))
    working = [one.subject for one in findings if one.subject in BACKENDS and one.level == "ok"]
    findings += _ros(
        shared.topics_of(options), options.timeout, partial(_sizes, options.model, working)
    )
    if options.json:
        shared.print_json([finding._asdict() for finding in findings])
    else:
        print(*(f"{level:9}{subject:14}{text}" for subject, level, text in findings), sep="\n")
    return int(any(finding.level == "PROBLEM" for finding in findings))


def _bundle_and_backends(model: str | None) -> Iterator[Finding]:
    try:
        bundle = load_bundle(model)
    except UQError as error:
        yield Finding("bundle", "PROBLEM", str(error))
        return
    yield Finding("bundle", "ok", f"{bundle.model_id}, {len(bundle.manifest.classes)} classes")
    calibration, working = bundle.manifest.calibration, 0
    for name in BACKENDS:
        outcome, detail = try_backend(name, model or "")
        if outcome != WORKS:
            yield Finding(name, "note" if outcome == ABSENT else "PROBLEM", detail)
            continue
        working += 1
        yield Finding(name, "ok", f"matches the reference outputs in {detail}")
        finder = calibration.finder if calibration else None
        for doubt in doubts_about_setup(bundle.manifest, Settings(), detail, finder):  # type: ignore[arg-type]
            yield Finding(name, "note", f"the risk bound is not certified in {detail}: {doubt}")
    if not working:
        yield Finding("backends", "PROBLEM", "none works; pip install onnxruntime")


def _sizes(model: str | None, backends: Sequence[str], image: Image, reading: TableReading) -> str:
    """Only objects that the bundle knows can show that every length is off by one factor."""
    if not backends:
        return ""
    settings = Settings.model_validate({"backend": backends[-1]})
    with closing(Perception(load_bundle(model), settings)) as perception, suppress(FrameError):
        perception.detect(image, reading)
    return perception.suspect


def _ros(
    topics: dict[str, str], timeout: float, about_sizes: Callable[[Image, TableReading], str]
) -> Iterator[Finding]:
    try:
        for node in ("behaviour.node", "perception.node"):
            importlib.import_module(f"uq_perception.ros.{node}")
        from uq_perception.ros.tools.probe import inspect_camera
    except ImportError as error:
        fix = "source ROS 2, and a workspace with uq_perception_msgs"
        if "uq_perception_msgs" in str(error):
            fix = "run `colcon build --base-paths . uq_perception_msgs`, and source the workspace"
        yield Finding("ROS", "PROBLEM", f"{error}; {fix}")
        return
    distribution = os.environ.get("ROS_DISTRO", "Jazzy wheels")
    yield Finding("ROS", "ok", f"{distribution}, domain {os.environ.get('ROS_DOMAIN_ID', 0)}")
    for package, feature in OPTIONAL_PACKAGES.items():
        try:
            with needing_packages(feature):
                importlib.import_module(package)
        except MissingPackageError as error:
            yield Finding("ROS", "note", str(error))
    try:
        report = inspect_camera(topics, timeout)
    except UQError as error:
        yield Finding("camera", "PROBLEM", str(error))
        return
    if report is None:
        yield Finding("camera", "note", "no image topic; start it, with the same ROS_DOMAIN_ID")
        return
    yield Finding("camera", "ok", report.description)
    for problem in report.pose_problems:
        yield Finding("depth", "PROBLEM" if report.offers_poses else "note", problem)
    if report.pose_problems:
        return
    if suspect := about_sizes(report.image, report.reading):
        yield Finding("depth", "PROBLEM", suspect)
    else:
        yield Finding("depth", "ok", "aligned, with camera info, and it shows a table")
