"""A cue describes a cut-out as a vector for each view. The network gives the first."""

from typing import Literal

import numpy as np

from uq_perception.arrays import Array
from uq_perception.model.likeness.cues import colour, outline

CueName = Literal["features", "colour", "outline"]
Cues = dict[CueName, Array]
"""Each is objects x views x width, scaled so that two photos of one part lie about 1 apart."""

# What each counts for, if all tell the classes apart equally well. The hand-made ones are narrow:
# they miss most differences, and light or a poor outline can move them far.
TRUST: dict[CueName, float] = {"features": 1.0, "colour": 0.03, "outline": 0.001}
FEATURE_UNIT = 0.8


def described(crops: Array, features: Array) -> Cues:
    """`features` has a row of length 1 for each crop's views or passes."""
    return {
        "features": features.astype(np.float32) / np.float32(FEATURE_UNIT),
        "colour": np.stack([colour.describe(crop) for crop in crops]),
        "outline": np.stack([outline.describe(crop) for crop in crops]),
    }
