"""A head turns the engine's outputs into probabilities and novelty. The manifest names it."""

from collections.abc import Callable, Mapping
from typing import Protocol

from uq_perception.arrays import Array
from uq_perception.flag.passes import PassOutputs
from uq_perception.model.heads.examples import ExamplesHead
from uq_perception.model.heads.kernel import KernelHead
from uq_perception.model.heads.network import NetworkHead
from uq_perception.model.manifest import HeadName, Manifest


class Head(Protocol):
    def interpret(self, outputs: Mapping[str, Array], crops: Array) -> PassOutputs:
        """`outputs` are the engine's, for these crops."""


_HEADS: dict[HeadName, Callable[[Manifest, Mapping[str, Array]], Head]] = {
    "examples": ExamplesHead,
    "kernel": KernelHead,
    "network": NetworkHead,
}


def make_head(manifest: Manifest, memory: Mapping[str, Array]) -> Head:
    return _HEADS[manifest.head](manifest, memory)
