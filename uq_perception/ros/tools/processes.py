"""Nodes in processes of their own, cut off from any robot."""

import ctypes
import os
import random
import signal
import socket
import subprocess
import sys
from collections.abc import Mapping

import yaml

from uq_perception.errors import UQError
from uq_perception.io.files import shipped
from uq_perception.ros.runtime import PROFILE_VARIABLE, uninterrupted

_DOMAINS = range(20, 100)  # clear of the low ones that robots use, and of the ephemeral ports
_PR_SET_PDEATHSIG = 1
_STOP_TIMEOUT = 5.0  # seconds
_MOST_CLAIMS = 4  # a process that runs many replays gives its older domains back

_claims: list[int] = []


def stay_on_loopback() -> None:
    """Before `running`: nothing that this process or its children publish can reach a robot."""
    if os.environ.get("ROS_DISTRO") == "humble":
        os.environ["ROS_LOCALHOST_ONLY"] = "1"
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    for name in ("ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER"):
        os.environ.pop(name, None)
    os.environ[PROFILE_VARIABLE] = str(shipped("config/fastdds_loopback.xml"))


def private_domain() -> int:
    """One that neither the user's robot nor another of our processes has."""
    claim = socket.socket(socket.AF_UNIX)
    taken = os.environ.get("ROS_DOMAIN_ID")
    for domain in random.sample([d for d in _DOMAINS if str(d) != taken], len(_DOMAINS) - 1):
        try:
            claim.bind(f"\0uq_perception_domain_{domain}")
        except OSError:
            continue
        _claims.append(claim.detach())
        if len(_claims) > _MOST_CLAIMS:
            os.close(_claims.pop(0))
        return domain
    raise UQError("no free ROS domain; stop some other replays or simulations")


def isolate() -> None:
    stay_on_loopback()
    os.environ["ROS_DOMAIN_ID"] = str(private_domain())


class NodeProcess:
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
