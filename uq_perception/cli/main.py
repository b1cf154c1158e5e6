"""The `uq-perception` command. Each command is a module with `add_arguments` and `run`."""

import argparse
import importlib
import logging
import os
import signal
import sys
from collections.abc import Sequence

from uq_perception import __version__
from uq_perception.errors import UQError, suggest

COMMANDS = {
    "predict": "classify the objects in images, folders, videos or bags",
    "replay": "play a bag, a video or a folder through both nodes",
    "migrate": "copy a bag of version 0.1, so that its results play with today's types",
    "run": "start nodes where there is no `ros2 launch`",
    "sim": "pick in closed loop, in the simulator",
    "capture": "save frames from a topic or a bag, with proposed labels to correct",
    "info": "describe a bundle: its classes, examples, limits and certificate",
    "teach": "add classes or examples to a bundle, from a few photos",
    "show": "have the arm look at an object from a few poses, for `teach`",
    "hand-eye": "measure camera_mount, from the arm's looks at a chessboard",
    "fixed-camera": "measure the table's plane and a fixed camera's pose, from a chessboard",
    "summary": "count the objects in a decision log by class, reason and day",
    "ui": "watch, correct and teach the robot on a web page",
    "train": "make a calibrated bundle from labelled images",
    "calibrate": "fit a bundle's thresholds again, on a new venue's images",
    "evaluate": "measure one bundle on labelled images",
    "compare": "train and measure every method on labelled images",
    "build": "compile a bundle's TensorRT engines",
    "bench": "measure speed on this hardware",
    "doctor": "find what is wrong with this install",
}
_EXTRAS = {
    "train": ("torch", "torchvision", "timm", "onnx"),
    "report": ("sklearn", "jinja2", "matplotlib"),
    "sim": ("mujoco",),
    "ui": ("fastapi", "uvicorn"),
}
_PACKAGES = {"sklearn": "scikit-learn"}
_INTERRUPTED = 130


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    _log_to_standard_error()
    # SIGTERM unwinds as Ctrl-C does, so children are stopped and bags are closed.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    try:
        return _dispatch(arguments)
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:  # as from `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except ModuleNotFoundError as error:
        return _fail(_missing(str(error.name).partition(".")[0]))
    except (UQError, OSError) as error:
        return _fail(str(error))


def _dispatch(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(
        "uq-perception", description="Stops a robot from grasping what it does not recognise."
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    name = arguments[0] if arguments else "-"
    if name not in COMMANDS and not name.startswith("-"):
        raise UQError(f"no command '{name}'; {suggest(name, COMMANDS)}")
    for other, job in COMMANDS.items():
        command_parser = commands.add_parser(
            other, help=job, description=f"{job[0].upper()}{job[1:]}."
        )
        if other == name:  # only this one is imported: some need torch, and some ROS
            command = importlib.import_module(f"uq_perception.cli.{name.replace('-', '_')}")
            command.add_arguments(command_parser)
    options = parser.parse_args(arguments)
    return int(command.run(options) or 0)


def _missing(module: str) -> str:
    for extra, modules in _EXTRAS.items():
        if module in modules:
            return f"this needs {module}; run: pip install {_requirements(extra)}"
    if module == "rclpy" or module.endswith(("_msgs", "_srvs", "_interfaces")):
        return f"this needs {module}; source ROS 2, and a workspace with uq_perception_msgs"
    return f"this needs {module}; install uq_perception again, with its dependencies"


def _requirements(extra: str) -> str:
    """By name, since whoever installed a wheel may have neither that nor a checkout at hand."""
    return " ".join(_PACKAGES.get(module, module) for module in _EXTRAS[extra])


def _fail(message: str) -> int:
    print(f"uq-perception: {message}", file=sys.stderr)
    return 1


class _StandardError(logging.Handler):
    """Whichever stream that is by now: a program that called `main` may have closed the first."""

    def emit(self, record: logging.LogRecord) -> None:
        print(self.format(record), file=sys.stderr, flush=True)


def _log_to_standard_error() -> None:
    logger = logging.getLogger("uq_perception")
    handler = _StandardError()
    handler.setFormatter(logging.Formatter("%(levelname)s: %(message)s"))
    logger.handlers, logger.propagate = [handler], False
    logger.setLevel(logging.INFO)
