"""A bundle's graphs on one backend, checked against the bundle's reference outputs."""

import copy
import ctypes
import logging
import os
import threading
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from uq_perception.arrays import Array, Image
from uq_perception.engine.backend import Backend, Graph, Runner, ShapeRange
from uq_perception.engine.selection import choose_backend, precisions_to_try
from uq_perception.engine.self_check import fault_of
from uq_perception.errors import UQError
from uq_perception.model.finders import outputs_of
from uq_perception.model.manifest import Precision
from uq_perception.model.store import GRAPHS, Bundle, graph_file

logger = logging.getLogger(__name__)

MAX_BATCH = 16  # objects in one call; more go through in chunks
_USUAL_BATCH = 4
_MAX_DEFAULT_THREADS = 4
# OpenVINO can deadlock if two threads are the first to run a graph, and a check is that first run.
_ONE_CHECK_AT_A_TIME = threading.Lock()


def graphs_of(bundle: Bundle, precision: Precision) -> list[Graph]:
    manifest = bundle.manifest
    least = manifest.passes_per_view
    most = -(-manifest.passes // least) * least
    inputs = {
        "classifier": {
            "crops": _images(*manifest.crop.shape),
            "passes": ShapeRange((least,), (min(max(2, least), most),), (most,)),
        }
    }
    outputs = {"classifier": manifest.outputs, "outliner": ("masks",)}
    if manifest.outliner:
        inputs["outliner"] = {"windows": _images(manifest.outliner.size, manifest.outliner.size)}
    if manifest.finder:
        frame = (1, manifest.finder.height, manifest.finder.width, 3)
        inputs["finder"] = {"images": ShapeRange(frame, frame, frame)}
        outputs["finder"] = outputs_of(manifest.finder.maps)

    def graph(name: str) -> Graph:
        """One that has no INT8 file runs in FP32 beside those that have."""
        own: Precision = precision if graph_file(name, precision) in bundle.files else "fp32"
        return Graph(name, bundle.graph_parts(name, own), own, inputs[name], outputs[name])

    return list(map(graph, inputs))


def _images(height: int, width: int) -> ShapeRange:
    return ShapeRange(*((count, height, width, 3) for count in (1, _USUAL_BATCH, MAX_BATCH)))


def return_freed_memory() -> None:
    """Compiling leaves up to 100 MB free in the heap, and glibc would keep it."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)


class Engine:
    """Graphs are loaded on first use, so a finder that is never called costs nothing.

    Those named in `needs` are loaded at once, and `auto` passes over a backend that fails on them.
    """

    def __init__(
        self,
        bundle: Bundle,
        backend: str | Backend = "auto",
        precision: str = "auto",
        threads: int = 0,
        needs: Collection[str] = (),
    ) -> None:
        self.bundle = bundle
        self.threads = threads or min(len(os.sched_getaffinity(0)), _MAX_DEFAULT_THREADS)
        self._runners: dict[str, Runner] = {}
        self._lock, self._loading = threading.Lock(), {name: threading.Lock() for name in GRAPHS}
        if isinstance(backend, str):
            choose_backend(
                backend, precision, lambda found: self._start(found, precision, needs), bundle
            )
        else:
            self._start(backend, precision, needs)

    def _start(self, backend: Backend, wanted: str, needs: Collection[str]) -> None:
        """In the fastest precision that works: a GPU in FP32 is still faster than the CPU."""
        self.backend: Backend = backend
        *faster, last = precisions_to_try(backend, self.bundle, wanted)
        for precision in faster:
            try:
                return self._load_in(precision, needs)
            except UQError as error:
                logger.warning(
                    "%s failed in %s, so %s is tried: %s", backend.name, precision, last, error
                )
        return self._load_in(last, needs)

    def _load_in(self, precision: Precision, needs: Collection[str]) -> None:
        self.precision = precision
        names = [g.name for g in graphs_of(self.bundle, self.precision) if g.name in needs]
        # A CPU's compiler uses one core. A GPU's would need its memory twice.
        aside = [] if "fp16" in self.backend.precisions else names[1:]
        try:
            with ThreadPoolExecutor(1) as other_thread:
                loading = other_thread.map(self.load, aside)
                for name in names[: len(names) - len(aside)]:
                    self.load(name)
                list(loading)
        except UQError:
            self.close()
            raise

    def serving(self, bundle: Bundle) -> "Engine | None":
        """This engine for another bundle with the very same graphs, as teaching makes them.

        The two share what is loaded, so close only one.
        """
        if self.bundle.has_int8 != bundle.has_int8 or (
            graphs_of(self.bundle, self.precision) != graphs_of(bundle, self.precision)
        ):
            return None
        shared = copy.copy(self)
        shared.bundle = bundle
        return shared

    def shares_graphs_with(self, other: "Engine") -> bool:
        return self._runners is other._runners

    def classify(self, crops: Array, passes: Array) -> dict[str, Array]:
        """The engine contract, for one object or more."""
        passes, together = np.asarray(passes, np.int32), self.bundle.manifest.passes_per_view
        if together == 1:
            return self._classify(crops, passes)
        views, place = np.unique(passes // together, return_inverse=True)
        whole = (views[:, None] * together + np.arange(together, dtype=np.int32)).ravel()
        wanted = place * together + passes % together
        return {name: values[:, wanted] for name, values in self._classify(crops, whole).items()}

    def outline(self, windows: Array) -> Array:
        """For each window, each pixel's probability of being the object's."""
        return self._in_chunks("outliner", "windows", windows, MAX_BATCH)["masks"]

    def find(self, image: Image) -> tuple[Array, Array]:
        """The finder's two outputs, for a letterboxed image."""
        first, second = self._run("finder", {"images": image[None]}).values()
        return first[0], second[0]

    def load(self, name: str) -> Runner:
        with self._loading[name]:
            if name not in self._runners:
                graph = next(g for g in graphs_of(self.bundle, self.precision) if g.name == name)
                runner = self.backend.load(graph, self.threads)
                try:
                    self._check(runner, graph)
                except UQError:
                    runner.close()
                    raise
                self._runners[name] = runner
                return_freed_memory()
            return self._runners[name]

    def close(self) -> None:
        with self._lock:
            while self._runners:
                self._runners.popitem()[1].close()

    def _classify(self, crops: Array, passes: Array) -> dict[str, Array]:
        rows = self.backend.max_rows
        step = min(MAX_BATCH, max(1, rows // len(passes))) if rows else MAX_BATCH
        return self._in_chunks("classifier", "crops", crops, step, passes=passes)

    def _in_chunks(
        self, graph: str, name: str, images: Array, step: int, **shared: Array
    ) -> dict[str, Array]:
        chunks = [
            self._run(graph, {name: images[start : start + step], **shared})
            for start in range(0, len(images), step)
        ]
        return {key: np.concatenate([chunk[key] for chunk in chunks]) for key in chunks[0]}

    def _run(self, name: str, inputs: dict[str, Array]) -> dict[str, Array]:
        runner = self.load(name)  # outside the lock, or a build would hold up the other graphs
        with self._lock:
            return runner.run(inputs)

    def _check(self, runner: Runner, graph: Graph) -> None:
        tolerance = self.bundle.manifest.tolerances[self.precision]
        with _ONE_CHECK_AT_A_TIME:
            fault = fault_of(runner, graph, self.bundle, tolerance)
        if fault:
            raise UQError(
                f"on the bundle's reference inputs, {self.backend.name} in {self.precision} "
                f"{fault}; try fp32 or another backend"
            )
