"""Compares an engine's outputs with those that PyTorch gave for the bundle's reference inputs."""

from collections.abc import Iterator

import numpy as np

from uq_perception.arrays import Array
from uq_perception.engine.backend import Graph, Runner
from uq_perception.model.store import REFERENCE, Bundle

_LEAST_AGREEMENT = 0.5
_TELLING_DIFFERENCE = 0.02  # of an output's norm; a smaller one may drown in rounding
_AXES = ("object", "pass")


def relative_error(found: Array, expected: Array) -> float:
    """The measure that a bundle's tolerances are in. NaN counts as infinitely wrong."""
    if found.shape != expected.shape or not np.isfinite(found).all():
        return np.inf
    return float(np.linalg.norm(found - expected) / max(float(np.linalg.norm(expected)), 1.0))


def reference_error(runner: Runner, graph: Graph, bundle: Bundle) -> float:
    return max(relative_error(*pair) for _, *pair in _compared(runner, graph, bundle))


def fault_of(runner: Runner, graph: Graph, bundle: Bundle, tolerance: float) -> str | None:
    """Rounding may be large in INT8, so a small error is not proof enough: the differences
    between passes, and between objects, must be the reference's too."""
    for name, found, expected in _compared(runner, graph, bundle):
        if (error := relative_error(found, expected)) > tolerance:
            return f"gets the {graph.name}'s {name} wrong by {error:.2g} ({tolerance:g} is allowed)"
        for axis, kind in enumerate(_AXES if graph.name == "classifier" else ()):
            if _agreement(found, expected, axis, each=name == "features") < _LEAST_AGREEMENT:
                return f"does not give each {kind} its own {name}"
    return None


def _compared(runner: Runner, graph: Graph, bundle: Bundle) -> Iterator[tuple[str, Array, Array]]:
    """Each output's name, value and right value."""
    reference = {
        name.removeprefix(f"{graph.name}."): values
        for name, values in bundle.arrays(REFERENCE).items()
    }
    inputs = {name: reference[name] for name in graph.inputs}
    outputs = runner.run(inputs)
    if "passes" in inputs and len(inputs["passes"]) > 2:
        # A few passes take another way through the graph than all do, and the robot runs a few.
        together = bundle.manifest.passes_per_view
        few = inputs["passes"][-together:] if together > 1 else inputs["passes"][[-1, 1]]
        for name, values in runner.run({**inputs, "passes": few}).items():
            if values.shape == outputs[name][:, few].shape:
                outputs[name][:, few] = values
    for name, values in outputs.items():
        yield name, values, reference[name]


def _agreement(found: Array, expected: Array, axis: int, each: bool) -> float:
    """How much of the reference's variation along `axis` is there: 1 for all, and 0 for none.

    Noise leaves it near 1. With `each`, it is that of the object or pass that agrees least.
    """
    ours, theirs = (
        np.moveaxis(x - x.mean(axis, keepdims=True), axis, 0) for x in (found, expected)
    )
    parts = len(ours) if each else 1
    ours, theirs = ours.reshape(parts, -1), theirs.reshape(parts, -1)
    variation = (theirs**2).sum(axis=1)
    telling = variation * parts > (_TELLING_DIFFERENCE * np.linalg.norm(expected)) ** 2
    return float(((ours * theirs).sum(axis=1)[telling] / variation[telling]).min(initial=1.0))
