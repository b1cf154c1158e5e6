"""A taught bundle's graph gives only features. The examples in its memory name and judge them."""

from collections.abc import Mapping

import numpy as np

from uq_perception.arrays import Array
from uq_perception.flag.passes import PassOutputs
from uq_perception.model.heads.feature_bank import unit
from uq_perception.model.likeness.cues import described
from uq_perception.model.likeness.examples import Examples
from uq_perception.model.likeness.judge import Judge
from uq_perception.model.likeness.memory import Memory
from uq_perception.model.manifest import Manifest


class ExamplesHead:
    def __init__(self, manifest: Manifest, memory: Mapping[str, Array]) -> None:
        classes, likeness = manifest.classes, manifest.likeness
        assert likeness
        examples = Examples.unpacked(memory, classes)
        self._memory = Memory(examples, classes)
        self._judge = Judge(likeness, classes, manifest.size.same_shape)

    def interpret(self, outputs: Mapping[str, Array], crops: Array) -> PassOutputs:
        lengths = np.linalg.norm(outputs["features"], axis=2)
        is_valid = np.isfinite(lengths) & (lengths > 0)  # zeros would lie near to every class
        features = np.where(is_valid[..., None], outputs["features"], 0)
        judged = self._judge(self._memory.distances(described(crops, unit(features))))
        judged.novelty[~is_valid] = np.nan
        return judged
