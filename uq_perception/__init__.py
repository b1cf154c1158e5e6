"""Stops a robot from grasping what it does not recognise. docs/python.md lists the public API."""

import importlib
import os
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from uq_perception.api import load, plan_grasp, teach, wrap
    from uq_perception.errors import UQError
    from uq_perception.perception.detection import Detection
    from uq_perception.perception.pipeline import Perception

__version__ = "0.3.0"
__all__ = ["Detection", "Perception", "UQError", "load", "plan_grasp", "teach", "wrap"]

# Before anything imports ONNX Runtime: a robot must not report to anyone.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
# Before NumPy loads: its BLAS threads spin between calls, on the cores that the engine needs.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

_HOMES = {
    "Detection": "perception.detection",
    "Perception": "perception.pipeline",
    "UQError": "errors",
    "load": "api",
    "plan_grasp": "api",
    "teach": "api",
    "wrap": "api",
}


def __getattr__(name: str) -> Any:
    """On first use, so that a command loads only what it needs."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
