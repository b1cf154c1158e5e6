"""Starting and stopping ROS in this process."""

import ctypes
import logging
import os
import signal
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NoReturn, Protocol

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.logging import get_logger
from rclpy.signals import SignalHandlerOptions

from uq_perception.errors import UQError
from uq_perception.io.files import shipped

PROFILE_VARIABLE = "FASTRTPS_DEFAULT_PROFILES_FILE"
_USERS_CHOICES = ("FASTDDS_BUILTIN_TRANSPORTS", "FASTDDS_DEFAULT_PROFILES_FILE")
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)
_M_ARENA_MAX = -8  # of glibc's malloc.h


@contextmanager
def running(arguments: Sequence[str] = ()) -> Iterator[SingleThreadedExecutor]:
    """Signals stay with Python, so that nodes can still publish while they are being closed."""
    # Or the threads of each `configure` get heaps of their own, and 25 cycles cost 70 MB.
    if set_malloc_option := getattr(ctypes.CDLL(None), "mallopt", None):
        set_malloc_option(_M_ARENA_MAX, 2)
    loopback = os.environ.get("ROS_AUTOMATIC_DISCOVERY_RANGE") == "LOCALHOST"
    loopback |= os.environ.get("ROS_LOCALHOST_ONLY") == "1"
    profile = "config/fastdds_loopback.xml" if loopback else "config/fastdds.xml"
    if not any(map(os.environ.get, _USERS_CHOICES)):
        os.environ.setdefault(PROFILE_VARIABLE, str(shipped(profile)))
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
    handlers = [signal.signal(number, signal.SIG_IGN) for number in _STOP_SIGNALS]
    try:
        yield
    finally:
        if not isinstance(sys.exc_info()[1], KeyboardInterrupt):
            for number, handler in zip(_STOP_SIGNALS, handlers, strict=True):
                signal.signal(number, handler)


def spin_until_interrupted(executor: SingleThreadedExecutor) -> NoReturn:
    """Between callbacks: raised while rclpy takes a message, Ctrl-C becomes a RuntimeError."""
    received: list[int] = []
    for number in _STOP_SIGNALS:
        signal.signal(number, lambda number, _: received.append(number))
    while not received:
        executor.spin_once(timeout_sec=0.1)  # Python sees a signal only between waits
    raise KeyboardInterrupt


class Watched(Protocol):
    def check(self) -> None:
        """Raises if waiting any longer is pointless."""


def spin_until(
    executor: SingleThreadedExecutor,
    condition: Callable[[], object],
    timeout: float,
    children: Sequence[Watched] = (),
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
