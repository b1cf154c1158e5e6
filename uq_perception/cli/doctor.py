import importlib
import os
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from typing import Literal, NamedTuple

from uq_perception.bundle.store import load_bundle
from uq_perception.cli import options as shared
from uq_perception.engine.engine import Engine, graphs_of
from uq_perception.engine.selection import BACKENDS
from uq_perception.errors import BackendUnavailableError, UQError


class Finding(NamedTuple):
    subject: str
    level: Literal["ok", "note", "PROBLEM"]
    text: str


def add_arguments(parser: ArgumentParser) -> None:
    shared.add_model(parser)
    parser.add_argument("--topic", help="the camera's image topic; default: any that is published")
    parser.add_argument("--timeout", type=float, default=3.0, help="seconds to wait for an image")
    shared.add_json(parser)


def run(options: Namespace) -> int:
    findings = [*_bundle_and_backends(options.model), *_ros(options.topic, options.timeout)]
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
    fitted = bundle.manifest.calibration.thresholds if bundle.manifest.calibration else ()
    working = 0
    for name, backend in BACKENDS.items():
        try:
            engine = Engine(bundle, backend())
            for graph in graphs_of(bundle, engine.precision):
                engine.load(graph.name)
            engine.close()
        except UQError as error:
            absent = isinstance(error, BackendUnavailableError)
            yield Finding(name, "note" if absent else "PROBLEM", str(error))
            continue
        working += 1
        yield Finding(name, "ok", f"matches the reference outputs in {engine.precision}")
        if not any(t.precision == engine.precision and t.certificate.certified for t in fitted):
            text = f"the risk bound is not certified in {engine.precision}; run `calibrate` here"
            yield Finding(name, "note", text)
    if not working:
        yield Finding("backends", "PROBLEM", "none works; pip install onnxruntime")


def _ros(topic: str | None, timeout: float) -> Iterator[Finding]:
    try:
        for node in ("behaviour_node", "perception_node"):
            importlib.import_module(f"uq_perception.ros.{node}")
        from uq_perception.ros.probe import describe_camera
    except ImportError as error:
        fix = "source ROS 2 and your workspace, or run `make setup`"
        if "uq_perception_msgs" in str(error):
            fix = "run `colcon build --base-paths . uq_perception_msgs`, and source the workspace"
        yield Finding("ROS", "PROBLEM", f"{error}; {fix}")
        return
    distribution = os.environ.get("ROS_DISTRO", "Jazzy wheels")
    yield Finding("ROS", "ok", f"{distribution}, domain {os.environ.get('ROS_DOMAIN_ID', 0)}")
    try:
        description = describe_camera(topic, timeout)
    except UQError as error:
        yield Finding("camera", "PROBLEM", str(error))
        return
    absent = "no image topic; start the camera, with the same ROS_DOMAIN_ID"
    yield Finding("camera", "ok" if description else "note", description or absent)
