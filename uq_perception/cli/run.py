import importlib
import logging
import tempfile
from argparse import REMAINDER, ArgumentParser, Namespace
from contextlib import suppress
from pathlib import Path

from uq_perception.ros.parameter_files import with_clean_files

_NODES = {
    "perception": ("perception.node", "PerceptionNode", "uq_perception"),
    "behaviour": ("behaviour.node", "BehaviourNode", "grasp_behaviour"),
    "sim": ("sim.node", "SimNode", "simulator"),
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("nodes", nargs="+", choices=_NODES, help="several share one process")
    parser.add_argument("--ros-args", nargs=REMAINDER, default=[], help="as for any ROS node")


def run(options: Namespace) -> None:
    from uq_perception.ros.runtime import RosLogHandler, running, spin_until_interrupted
    from uq_perception.ros.stale_ports import PortGuard

    with tempfile.TemporaryDirectory() as folder:
        names = [_NODES[node][2] for node in options.nodes]
        arguments = with_clean_files(["--ros-args", *options.ros_args], names, Path(folder))
        with (
            suppress(KeyboardInterrupt),
            running(arguments) as executor,
            PortGuard(executor.context.get_domain_id()) as ports,
        ):
            logging.getLogger("uq_perception").handlers = [RosLogHandler()]
            for name in dict.fromkeys(options.nodes):
                module, kind, _ = _NODES[name]
                executor.add_node(
                    getattr(importlib.import_module(f"uq_perception.ros.{module}"), kind)()
                )
            ports.mark()
            spin_until_interrupted(executor)
