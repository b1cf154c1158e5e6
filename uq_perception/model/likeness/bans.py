"""A ban is a veto, and no class that competes with the others.

An object is vetoed unless it is clearly nearer to its class than to the bans. That alone would let
a banned part through wherever a lesson of its class shows its new pose better than the ban's photo
does. So each ban is also tried as a new sight, without its own photo. A class must refuse it with
room to spare, or else nothing is accepted as that class.
"""

import numpy as np

from uq_perception.arrays import Array
from uq_perception.flag.passes import PassOutputs

_CLEARLY = 0.03  # by how much nearer its class must be
_SUPPORT = 0.2  # other bans count for a ban from this much further away than the class is
_ROOM = 0.18  # in novelty: by so much two sights of one part differ


def veto(from_groups: Array) -> Array:
    """From `naming.apart` to ... x classes: over 0 where it may not be accepted as that class."""
    return np.asarray(from_groups[..., :-1] - from_groups[..., -1:] + _CLEARLY)


def most_novelty(judged: PassOutputs) -> Array:
    """For bans x classes, tried as new sights: how far each lets each class's limit go.

    Under 0, the class cannot be told from that ban. It needs less room where other bans would veto
    it, and none where it would get another name.
    """
    is_named = judged.probabilities >= judged.probabilities.max(axis=-1, keepdims=True)
    support = np.maximum(judged.veto + _SUPPORT, _ROOM * ~is_named)
    return np.asarray(judged.novelty + support - _ROOM)
