"""DUQ measures distance itself: novelty is one less the largest kernel value."""

from collections.abc import Mapping

from uq_perception.arrays import Array
from uq_perception.flag.passes import PassOutputs
from uq_perception.model.manifest import Manifest


class KernelHead:
    def __init__(self, manifest: Manifest, memory: Mapping[str, Array]) -> None:
        """Its centroids are in the graph, so it needs nothing of the memory."""

    def interpret(self, outputs: Mapping[str, Array], crops: Array) -> PassOutputs:
        novelty = 1 - outputs["certainty"]
        return PassOutputs.of(outputs["probabilities"], novelty, outputs.get("aleatoric"))
