"""Chooses a backend and a precision, and says why."""

import logging
from collections.abc import Callable

from uq_perception.engine.backend import Backend
from uq_perception.engine.onnxruntime_backend import OnnxRuntime
from uq_perception.engine.openvino_backend import OpenVino
from uq_perception.engine.tensorrt_backend import TensorRt, TensorRtRtx
from uq_perception.errors import BackendUnavailableError, UQError, suggest
from uq_perception.model.manifest import Precision
from uq_perception.model.store import SHARED_WEIGHTS, Bundle, graph_file

logger = logging.getLogger(__name__)

_FASTEST_FIRST: tuple[type[Backend], ...] = (TensorRt, TensorRtRtx, OpenVino, OnnxRuntime)
BACKENDS = {backend.name: backend for backend in _FASTEST_FIRST}
_GROUPS = {"auto": list(BACKENDS), "cpu": [OpenVino.name, OnnxRuntime.name]}
BACKEND_CHOICES = (*_GROUPS, *BACKENDS)
_LARGE_GRAPH = 20e6  # bytes


def choose_backend(
    name: str,
    precision: str = "auto",
    trial: Callable[[Backend], None] = lambda _: None,
    bundle: Bundle | None = None,
) -> Backend:
    """The first of a group that runs here, and on which `trial` raises nothing."""
    if name not in BACKEND_CHOICES:
        raise UQError(f"no backend '{name}'; {suggest(name, BACKEND_CHOICES)}")
    passed_over: dict[str, list[str]] = {}
    candidates = _GROUPS.get(name, [name])
    if name in _GROUPS and bundle and _is_large(bundle):
        candidates = sorted(candidates, key=OpenVino.name.__eq__)
    for candidate in candidates:
        try:
            if precision not in ("auto", *BACKENDS[candidate].precisions):
                offered = " and ".join(BACKENDS[candidate].precisions)
                raise BackendUnavailableError(f"it runs {offered}, not {precision}")
            backend = BACKENDS[candidate]()
        except BackendUnavailableError as error:
            passed_over.setdefault(str(error), []).append(candidate)
            continue
        try:
            trial(backend)
        except UQError as error:
            if candidate == candidates[-1]:
                raise
            logger.warning("%s failed, so a slower backend is tried: %s", candidate, error)
            passed_over.setdefault(str(error), []).append(candidate)
            continue
        if name in _GROUPS:
            logger.info("backend %s, the fastest that runs here%s", candidate, _why(passed_over))
        return backend
    raise BackendUnavailableError(f"backend {name} cannot run{_why(passed_over)}")


def _is_large(bundle: Bundle) -> bool:
    """On a transformer ONNX Runtime is the faster, and OpenVINO holds the weights three times."""
    if SHARED_WEIGHTS in bundle.files:
        return True
    return not bundle.has_int8 and len(bundle.files[graph_file("classifier")]) > _LARGE_GRAPH


def _why(passed_over: dict[str, list[str]]) -> str:
    return "".join(f"; {' and '.join(names)}: {cause}" for cause, names in passed_over.items())


def precisions_of(backend: Backend, bundle: Bundle) -> list[Precision]:
    return [p for p in backend.precisions if p != "int8" or bundle.has_int8]


def precisions_to_try(backend: Backend, bundle: Bundle, wanted: str) -> list[Precision]:
    """The fastest first."""
    if fitting := [p for p in precisions_of(backend, bundle) if wanted in ("auto", p)]:
        return fitting
    raise UQError(f"the bundle has no {wanted} graph; choose fp32, or train with `int8: true`")
