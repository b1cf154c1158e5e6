"""Starting and stopping ROS in this process, and nodes in others."""

import ctypes
import logging
import os
import random
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager

import rclpy
import yaml
from rclpy.executors import SingleThreadedExecutor
from rclpy.logging import get_logger
from rclpy.signals import SignalHandlerOptions

from uq_perception.errors import UQError
from uq_perception.files import shipped

_DOMAINS = range(20, 100)  # clear of the low ones that robots use, and of the ephemeral ports
_PROFILE = "FASTRTPS_DEFAULT_PROFILES_FILE"
_PR_SET_PDEATHSIG = 1
_STOP_TIMEOUT = 5.0  # seconds


def stay_on_loopback() -> None:
    """Before `running`: nothing that this process or its children publish can reach a robot."""
    if os.environ.get("ROS_DISTRO") == "humble":
        os.environ["ROS_LOCALHOST_ONLY"] = "1"
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    for name in ("ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER"):
        os.environ.pop(name, None)
    os.environ[_PROFILE] = str(shipped("config/fastdds_loopback.xml"))


def private_domain() -> int:
    """One that neither the user's robot nor, as long as this process lives, another of us has."""
    claim = socket.socket(socket.AF_UNIX)
    taken = os.environ.get("ROS_DOMAIN_ID")
    for domain in random.sample([d for d in _DOMAINS if str(d) != taken], len(_DOMAINS) - 1):
        try:
            claim.bind(f"\0uq_perception_domain_{domain}")
        except OSError:
            continue
        claim.detach()
        return domain
    raise UQError("no free ROS domain; stop some other replays or simulations")


def isolate() -> None:
    stay_on_loopback()
    os.environ["ROS_DOMAIN_ID"] = str(private_domain())


@contextmanager
def running(arguments: Sequence[str] = ()) -> Iterator[SingleThreadedExecutor]:
    """Signals stay with Python, so that nodes can still publish while they are being closed."""
    loopback = os.environ.get("ROS_AUTOMATIC_DISCOVERY_RANGE") == "LOCALHOST"
    loopback |= os.environ.get("ROS_LOCALHOST_ONLY") == "1"
    profile = "config/fastdds_loopback.xml" if loopback else "config/fastdds.xml"
    os.environ.setdefault(_PROFILE, str(shipped(profile)))
    try:
        rclpy.init(args=list(arguments), signal_handler_options=SignalHandlerOptions.NO)
    except Exception as error:  # rcl has a type of its own for each kind
        raise UQError(f"ROS cannot start: {str(error).partition(', at ')[0]}") from None
    executor = SingleThreadedExecutor()
    try:
        yield executor
    finally:
        with uninterrupted():
            for node in executor.get_nodes():
                node.destroy_node()
            executor.shutdown()
            rclpy.try_shutdown()


@contextmanager
def uninterrupted() -> Iterator[None]:
    """A second Ctrl-C, or launch's SIGINT after the terminal's, must not cut a clean-up short."""
    numbers = (signal.SIGINT, signal.SIGTERM)
    handlers = [signal.signal(number, signal.SIG_IGN) for number in numbers]
    try:
        yield
    finally:
        if not isinstance(sys.exc_info()[1], KeyboardInterrupt):
            for number, handler in zip(numbers, handlers, strict=True):
                signal.signal(number, handler)


def spin_until(
    executor: SingleThreadedExecutor,
    condition: Callable[[], object],
    timeout: float,
    children: Sequence["Child"] = (),
) -> bool:
    deadline = time.monotonic() + timeout
    while not condition():
        for child in children:
            child.check()
        if time.monotonic() > deadline:
            return False
        executor.spin_once(timeout_sec=0.05)
    return True


class RosLogHandler(logging.Handler):
    """Sends the library's log to ROS's."""

    def __init__(self) -> None:
        super().__init__()
        self._logger = get_logger("uq_perception")

    def emit(self, record: logging.LogRecord) -> None:
        # rclpy ties a severity to each line of code, so these cannot share one.
        if record.levelno >= logging.WARNING:
            self._logger.warning(record.getMessage())
        else:
            self._logger.info(record.getMessage())


class Child:
    """One of our nodes in a process of its own, which ends with this one."""

    def __init__(
        self, node: str, parameters: Mapping[str, object], remaps: Mapping[str, str] | None = None
    ) -> None:
        self.name = node
        command = [sys.executable, "-m", "uq_perception", "run", node, "--ros-args"]
        for name, value in parameters.items():
            text = yaml.safe_dump([value], default_flow_style=True, width=10**6)
            command += ["-p", f"{name}:={text.strip()[1:-1]}"]
        for name, topic in (remaps or {}).items():
            command += ["-r", f"{name}:={topic}"]
        set_option = ctypes.CDLL(None).prctl
        self.process = subprocess.Popen(
            [*command, "--log-level", "warn"],
            stdin=subprocess.DEVNULL,
            stdout=sys.__stderr__,
            start_new_session=True,  # Ctrl-C comes to us, and we stop it in order
            preexec_fn=lambda: set_option(_PR_SET_PDEATHSIG, signal.SIGTERM),
        )

    def check(self) -> None:
        if self.process.poll() is not None:
            raise UQError(f"the {self.name} node ended with status {self.process.returncode}")

    def close(self) -> None:
        with uninterrupted():
            self.process.terminate()
            try:
                self.process.wait(_STOP_TIMEOUT)
            except subprocess.TimeoutExpired:
                self.process.kill()
                self.process.wait()
