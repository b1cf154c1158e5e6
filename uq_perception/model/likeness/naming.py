"""Name: which taught thing is it?

A logistic regression on the logarithms of its distances, with one weight for each cue:

    p(class) = softmax(-sum(weight[cue] * distance[class, cue]))

The weights are those under which the lessons, each judged by the others, most likely get their own
names. So the probabilities are true ones, and their entropy is the doubt about the name.
"""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from uq_perception.arrays import Array
from uq_perception.model.likeness.cues import CUES

USUAL_WEIGHTS = np.array([cue.naming for cue in CUES.values()])
_STIFFNESS = 1.5  # of a Gaussian prior on the weights' logarithms; few lessons move them little
_FAR = 10.0


def probabilities(distances: Array, weights: Array) -> Array:
    """From ... x classes x cues to ... x classes."""
    return np.asarray(softmax(-completed(distances) @ weights, axis=-1))


def apart(distances: Array, weights: Array) -> Array:
    """From ... x groups x cues to ... x groups: one distance, with the cues weighed so."""
    return np.asarray(completed(distances) @ (weights / weights.sum()))


def fit_weights(distances: Array, are_right: Array) -> Array:
    """`distances` is lessons x classes x cues, and `are_right` lessons x classes."""
    closeness, shares = -completed(distances), are_right / are_right.sum(axis=1, keepdims=True)

    def cost(changes: Array) -> tuple[float, Array]:
        weights = USUAL_WEIGHTS * np.exp(changes)
        logs = log_softmax(closeness @ weights, axis=1)
        slope = np.einsum("lc,lck->k", np.exp(logs) - shares, closeness)
        penalty = _STIFFNESS * changes
        return penalty @ changes - (shares * logs).sum(), slope * weights + 2 * penalty

    return np.asarray(USUAL_WEIGHTS * np.exp(minimize(cost, np.zeros(len(CUES)), jac=True).x))


def completed(distances: Array) -> Array:
    """A group that lacks a cue gets the benefit of the doubt. With no example, it is far away."""
    least = np.fmin.reduce(distances, axis=-2, keepdims=True)
    least[np.isnan(least)] = 0
    has_none = np.isnan(distances[..., :1])
    return np.where(has_none, _FAR, np.where(np.isnan(distances), least, distances))
