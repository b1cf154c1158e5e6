"""Fills the memory that novelty is measured against."""

import math

import numpy as np
import safetensors.numpy

from uq_perception.arrays import Array
from uq_perception.engine.engine import Engine
from uq_perception.model.heads.feature_bank import unit

MAX_ROWS = 2048  # of each kind: every frame is compared with all of them
_MAX_PASSES = 3


def memorise(engine: Engine, crops: Array) -> Array:
    """Features of the crops, each from a few passes, so that together they cover all passes."""
    total, per_view = engine.bundle.manifest.passes, engine.bundle.manifest.passes_per_view
    crops = crops[:: math.ceil(len(crops) / MAX_ROWS)]
    each = max(1, min(_MAX_PASSES, total, MAX_ROWS // len(crops)))
    groups = min(total, len(crops))
    outputs = [
        engine.classify(crops[group::groups], (group + per_view * np.arange(each)) % total)[
            "features"
        ]
        for group in range(groups)
    ]
    rows = np.concatenate([features.reshape(-1, features.shape[-1]) for features in outputs])
    return unit(rows).astype(np.float16)


def packed(memory: dict[str, Array]) -> bytes:
    return safetensors.numpy.save(memory)
