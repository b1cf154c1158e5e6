"""A trained network gives the probabilities, and a bank of its features gives novelty."""

from collections.abc import Mapping

from uq_perception.arrays import Array
from uq_perception.flag.passes import PassOutputs
from uq_perception.model.heads.feature_bank import FeatureBank
from uq_perception.model.manifest import Manifest


class NetworkHead:
    def __init__(self, manifest: Manifest, memory: Mapping[str, Array]) -> None:
        self._bank = FeatureBank(memory)

    def interpret(self, outputs: Mapping[str, Array], crops: Array) -> PassOutputs:
        novelty = self._bank.novelty(outputs["features"])
        return PassOutputs.of(outputs["probabilities"], novelty, outputs.get("aleatoric"))
