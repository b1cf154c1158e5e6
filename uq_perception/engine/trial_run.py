"""Tries a bundle on one backend, for `doctor`."""

import subprocess
import sys
from typing import NamedTuple

from uq_perception.engine.engine import Engine
from uq_perception.engine.selection import BACKENDS
from uq_perception.errors import BackendUnavailableError, UQError
from uq_perception.model.store import GRAPHS, load_bundle

_TIMEOUT = 300  # seconds
WORKS, ABSENT, WRONG = "works", "absent", "wrong"


class TrialRun(NamedTuple):
    outcome: str
    detail: str  # the precision if it works, and otherwise the cause


def try_backend(name: str, model: str) -> TrialRun:
    """ONNX Runtime gets a process of its own, since importing it can abort on a Jetson."""
    if name != "onnxruntime":
        return _try_here(name, model)
    command = [sys.executable, "-m", __name__, name, model]
    done = subprocess.run(command, capture_output=True, text=True, timeout=_TIMEOUT)
    if done.returncode:
        return TrialRun(
            ABSENT,
            f"it crashes with status {done.returncode}; on a Jetson, bring all cores online",
        )
    return TrialRun(*done.stdout.splitlines()[-1].split(" ", 1))


def _try_here(name: str, model: str) -> TrialRun:
    try:
        engine = Engine(load_bundle(model), BACKENDS[name](), needs=GRAPHS)
    except UQError as error:
        return TrialRun(ABSENT if isinstance(error, BackendUnavailableError) else WRONG, str(error))
    engine.close()
    return TrialRun(WORKS, engine.precision)


if __name__ == "__main__":
    print(*" ".join(_try_here(*sys.argv[1:])).split())
