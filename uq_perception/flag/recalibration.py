"""Maps mean probabilities to ones that match observed frequencies (Guo et al., 2017).

This applies a fitted map; `fitting.recalibrate` fits one.
"""

from typing import Literal, get_args

import numpy as np

from uq_perception.arrays import Array
from uq_perception.flag.scores import TINY
from uq_perception.io.text import Schema

RecalibrationName = Literal["temperature", "platt", "isotonic", "histogram"]
RECALIBRATION_NAMES: tuple[RecalibrationName, ...] = get_args(RecalibrationName)

_EPSILON = 1e-7


def log_odds(probabilities: Array) -> Array:
    clipped = np.clip(probabilities.astype(np.float64), _EPSILON, 1 - _EPSILON)
    return np.asarray(np.log(clipped / (1 - clipped)))


class Recalibration(Schema):
    """All but `temperature` map each class's probability alone, by one shared curve."""

    name: RecalibrationName
    slope: float = 1.0  # 1 / temperature, or Platt's slope
    intercept: float = 0.0
    knots: tuple[float, ...] = ()  # isotonic: the curve's corners; histogram: the bins' lower edges
    values: tuple[float, ...] = ()

    def apply(self, probabilities: Array) -> Array:
        """Objects x classes."""
        if self.name == "temperature":
            relative = probabilities / probabilities.max(axis=1, keepdims=True)
            mapped = np.maximum(relative.astype(np.float64), TINY) ** self.slope
        elif self.name == "platt":
            mapped = 0.5 + 0.5 * np.tanh(
                (self.slope * log_odds(probabilities) + self.intercept) / 2
            )
        elif self.name == "isotonic":
            mapped = np.interp(probabilities, self.knots, self.values)
        else:
            mapped = np.array(self.values)[np.searchsorted(self.knots, probabilities, "right") - 1]
        # A trace of the input breaks ties on a flat stretch of the curve, and carries NaN through.
        mapped = mapped + 1e-6 * probabilities
        return np.asarray(mapped / mapped.sum(axis=1, keepdims=True))
