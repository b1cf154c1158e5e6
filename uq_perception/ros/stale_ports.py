"""Keeps a restarted node off the shared-memory port of one that was killed.

If a process dies between two messages, Fast DDS's senders may never notice, and go on filling its
old queue. A successor that is given the same port number then receives nothing from them. Each
shared-memory port follows its process's UDP discovery port, so occupying that one moves both.

Whichever sender does notice deletes Fast DDS's own files, so we leave a mark of our own.
"""

import re
import socket
from contextlib import ExitStack, suppress
from pathlib import Path

_SHARED_MEMORY = Path("/dev/shm")
_MARK = "uq_perception_port"
_LISTENING = re.compile(r"fastrtps_port(\d+)_el")  # a lock that the port's listener holds open
_FIRST_PORT, _PORTS_PER_DOMAIN = 7400, 250  # RTPS 2.2, section 9.6.1
_MOST_AVOIDED = 8  # of the newest: discovery on loopback looks at a domain's first ports only


class PortGuard(ExitStack):
    """Enter it before the first node is made, and call `mark` after."""

    def __init__(self, domain: int) -> None:
        super().__init__()
        avoided = 0
        for port in _marked_newest_first(domain):
            with suppress(OSError):  # the port's owner is alive, and Fast DDS will pass over it
                if avoided < _MOST_AVOIDED:
                    blocker = self.enter_context(socket.socket(type=socket.SOCK_DGRAM))
                    blocker.bind(("127.0.0.1", port - 1))
                    avoided += 1

    def mark(self) -> None:
        """Only a kill leaves the marks behind."""
        for port in listening_ports():
            with suppress(OSError):  # another user's mark serves as well
                (mark := _SHARED_MEMORY / f"{_MARK}{port}").touch()
                self.callback(mark.unlink, missing_ok=True)


def listening_ports(process: int | str = "self") -> set[int]:
    files = []
    for descriptor in Path(f"/proc/{process}/fd").glob("*"):
        with suppress(FileNotFoundError):
            files.append(descriptor.readlink().name)
    return {port for port in map(int, _LISTENING.findall(" ".join(files))) if port >= _FIRST_PORT}


def _marked_newest_first(domain: int) -> list[int]:
    made = {}
    for path in _SHARED_MEMORY.glob(f"{_MARK}*"):
        port = int(path.name.removeprefix(_MARK))
        if (port - _FIRST_PORT) // _PORTS_PER_DOMAIN == domain:
            with suppress(FileNotFoundError):
                made[port] = path.stat().st_mtime
    return sorted(made, key=made.__getitem__, reverse=True)
