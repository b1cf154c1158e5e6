"""A bundle's graphs on one backend, checked against the bundle's reference outputs."""

import os
import threading

import numpy as np

from uq_perception.arrays import Array, Image
from uq_perception.bundle.manifest import Precision
from uq_perception.bundle.store import REFERENCE, Bundle, graph_file
from uq_perception.engine.backend import Backend, Graph, Runner, ShapeRange
from uq_perception.engine.selection import choose_backend, choose_precision
from uq_perception.errors import UQError

MAX_BATCH = 16  # objects in one call; more go through in chunks
_USUAL_BATCH = 4
_MAX_DEFAULT_THREADS = 4


def graphs_of(bundle: Bundle, precision: Precision) -> list[Graph]:
    manifest = bundle.manifest
    crop = (manifest.crop.size, manifest.crop.size, 3)
    inputs = {
        "classifier": {
            "crops": ShapeRange((1, *crop), (_USUAL_BATCH, *crop), (MAX_BATCH, *crop)),
            "passes": ShapeRange((1,), (min(2, manifest.passes),), (manifest.passes,)),
        }
    }
    if manifest.finder:
        frame = (1, manifest.finder.height, manifest.finder.width, 3)
        inputs["finder"] = {"images": ShapeRange(frame, frame, frame)}
    outputs = {"classifier": manifest.outputs, "finder": ("scores", "corners")}
    return [
        Graph(name, bundle.files[graph_file(name, precision)], precision, shapes, outputs[name])
        for name, shapes in inputs.items()
    ]


def relative_error(found: Array, expected: Array) -> float:
    """The measure that a bundle's tolerances are in. NaN counts as infinitely wrong."""
    if found.shape != expected.shape or not np.isfinite(found).all():
        return np.inf
    return float(np.linalg.norm(found - expected) / max(float(np.linalg.norm(expected)), 1.0))


class Engine:
    """Graphs are loaded on first use, so a finder that is never called costs nothing."""

    def __init__(
        self,
        bundle: Bundle,
        backend: str | Backend = "auto",
        precision: str = "auto",
        threads: int = 0,
    ) -> None:
        self.bundle = bundle
        self.backend = choose_backend(backend, precision) if isinstance(backend, str) else backend
        self.precision = choose_precision(self.backend, bundle, precision)
        self.threads = threads or min(len(os.sched_getaffinity(0)), _MAX_DEFAULT_THREADS)
        self._runners: dict[str, Runner] = {}
        self._lock = threading.Lock()

    def classify(self, crops: Array, passes: Array) -> dict[str, Array]:
        """The engine contract, for one object or more."""
        rows = self.backend.max_rows
        step = min(MAX_BATCH, max(1, rows // len(passes))) if rows else MAX_BATCH
        passes = np.asarray(passes, np.int32)
        chunks = [
            self._run("classifier", {"crops": crops[start : start + step], "passes": passes})
            for start in range(0, len(crops), step)
        ]
        return {name: np.concatenate([chunk[name] for chunk in chunks]) for name in chunks[0]}

    def find(self, image: Image) -> tuple[Array, Array]:
        """The finder's scores and corners, for a letterboxed image."""
        maps = self._run("finder", {"images": image[None]})
        return maps["scores"][0], maps["corners"][0]

    def load(self, name: str) -> Runner:
        if name not in self._runners:
            graph = next(g for g in graphs_of(self.bundle, self.precision) if g.name == name)
            runner = self.backend.load(graph, self.threads)
            try:
                self._check(runner, graph)
            except UQError:
                runner.close()
                raise
            self._runners[name] = runner
        return self._runners[name]

    def close(self) -> None:
        with self._lock:
            while self._runners:
                self._runners.popitem()[1].close()

    def _run(self, name: str, inputs: dict[str, Array]) -> dict[str, Array]:
        with self._lock:
            return self.load(name).run(inputs)

    def _check(self, runner: Runner, graph: Graph) -> None:
        tolerance = self.bundle.manifest.tolerances[self.precision]
        for output, error in reference_errors(runner, graph, self.bundle).items():
            if error > tolerance:
                raise UQError(
                    f"{self.backend.name} in {self.precision} gets the {graph.name}'s {output} "
                    f"wrong by {error:.2g} on the bundle's reference inputs, where {tolerance:g} "
                    "is allowed; try fp32 or another backend"
                )


def reference_errors(runner: Runner, graph: Graph, bundle: Bundle) -> dict[str, float]:
    reference = bundle.arrays(REFERENCE)
    outputs = runner.run({name: reference[f"{graph.name}.{name}"] for name in graph.inputs})
    return {
        name: relative_error(values, reference[f"{graph.name}.{name}"])
        for name, values in outputs.items()
    }
