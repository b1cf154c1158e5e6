"""A cue describes a cut-out as a vector for each view. The network gives the first."""

from typing import Literal, NamedTuple

import numpy as np

from uq_perception.arrays import Array
from uq_perception.model.likeness.cues import colour, outline

CueName = Literal["features", "colour", "outline"]
Cues = dict[CueName, Array]
"""Each is objects x views x width, scaled so that two photos of one part lie about 1 apart."""


class Cue(NamedTuple):
    usual: float  # the distance of a new sight from a blend of five photos
    naming: float  # its weight for the name, until the lessons say otherwise
    trust: float  # its weight in novelty, where all cues tell the classes apart equally well


# The hand-made cues are narrow: they miss most differences, and light or a poor outline moves them.
CUES: dict[CueName, Cue] = {
    "features": Cue(0.77, 18.0, 1.0),
    "colour": Cue(0.85, 4.0, 0.2),
    "outline": Cue(1.1, 1.0, 0.01),
}
FEATURE_UNIT = 0.8


def described(crops: Array, features: Array) -> Cues:
    """`features` has a row of length 1 for each crop's views or passes."""
    return {
        "features": features.astype(np.float32) / np.float32(FEATURE_UNIT),
        "colour": np.stack([colour.describe(crop) for crop in crops]),
        "outline": np.stack([outline.describe(crop) for crop in crops]),
    }
