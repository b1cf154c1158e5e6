"""How far objects lie from each class's examples, and from the bans, cue by cue."""

from collections.abc import Sequence

import numpy as np

from uq_perception.arrays import Array
from uq_perception.io.datasets.dataset import REFUSED
from uq_perception.model.likeness.backdrops import are_alike
from uq_perception.model.likeness.cues import CUES, Cues
from uq_perception.model.likeness.examples import NEAR_COPY, Examples
from uq_perception.model.likeness.residual import Blends

_EXAMPLES_AT_ONCE = 256
# One strange table must not open a class to any lump of its colour.
_MOST_GAIN = np.array([0.15 if name == "features" else np.inf for name in CUES])
_ENOUGH_ELSEWHERE = 1, 7  # examples on other tables; a few say little
_FEW_AND_MANY = 10, 24  # examples of a class


class Memory:
    """Its results are `distances`: objects x passes x groups x cues.

    Each is the logarithm of a distance over the cue's usual one, or NaN where the group has no
    example with that cue. The groups are the classes, and last the bans.
    """

    def __init__(self, examples: Examples, classes: Sequence[str]) -> None:
        groups, count = examples.groups(classes), len(classes) + 1
        self._blends = {name: Blends(*examples.views(name), groups, count) for name in CUES}

    def distances(self, cues: Cues, is_left_out: Array | None = None) -> Array:
        """`cues` has a row of features for each pass. `is_left_out` is objects x examples."""
        by_cue = [
            np.log(blends.residuals(queries, is_left_out)) / 2 - np.log(CUES[name].usual)
            for name, blends in self._blends.items()
            for queries in [cues[name] if name == "features" else cues[name][:, :1]]
        ]
        return np.stack(np.broadcast_arrays(*by_cue), axis=-1)


def as_new_sights(examples: Examples, classes: Sequence[str]) -> Array:
    """Examples x groups x cues: the distances of each, as if it had not been taught.

    Its near-copies are left out with it, and so is the rest of its photo, unless that is all there
    is of its class. Photos on one table share its light, and show it through any bore. So a class
    with few examples is also judged by its other tables alone, which counts for less as it grows.
    """
    memory, parts = Memory(examples, classes), []
    for start in range(0, max(len(examples), 1), _EXAMPLES_AT_ONCE):
        some = examples[np.arange(len(examples))[start : start + _EXAMPLES_AT_ONCE]]
        is_own = some.label[:, None] == examples.label
        is_beside = some.photo[:, None] == examples.photo
        is_beside &= (is_own & ~is_beside).any(axis=1, keepdims=True)
        is_copy = examples.distances_from(some.features[:, 0]) < NEAR_COPY
        is_peer = is_own & ~(is_beside | is_copy)
        is_elsewhere = is_peer & ~are_alike(some.backdrop, examples.backdrop)
        peers, elsewhere = is_peer.sum(axis=1), is_elsewhere.sum(axis=1)
        share = np.interp(is_own.sum(axis=1), _FEW_AND_MANY, (1, 0))
        share *= np.interp(elsewhere, _ENOUGH_ELSEWHERE, (0, 1))
        share *= (elsewhere < peers) & (some.label != REFUSED)

        cues: Cues = {name: getattr(some, name)[:, :1] for name in CUES}
        sights = memory.distances(cues, is_own & ~is_peer)[:, 0]
        if len(rows := np.flatnonzero(share)):
            own = np.arange(len(rows)), some[rows].groups(classes)
            cues = {name: values[rows] for name, values in cues.items()}
            apart = memory.distances(cues, (is_own & ~is_elsewhere)[rows])[:, 0] - sights[rows]
            # A blend of fewer examples leaves more, on any table.
            of_fewer = np.log((1 + 1 / elsewhere[rows]) / (1 + 1 / peers[rows])) / 2
            gain = np.nan_to_num(apart[own] - of_fewer[:, None])
            sights[rows, own[1]] += np.minimum(share[rows, None] * gain, _MOST_GAIN)
        parts.append(sights)
    return np.concatenate(parts)


def twins_among(classes: Sequence[str], same_shape: Sequence[Sequence[str]]) -> Array:
    """Classes x classes: whether the two are one, or only size tells them apart."""
    are_twins = np.eye(len(classes), dtype=bool)
    for group in same_shape:
        are_twins |= np.outer(*[np.isin(classes, group)] * 2)
    return are_twins


def nearest_of(distances: Array, chosen: Array) -> Array:
    """For each row of `chosen`, a mask of the groups, the least of their distances; or NaN."""
    among = np.where(chosen[..., None], distances[..., None, : chosen.shape[1], :], np.nan)
    return np.asarray(np.fmin.reduce(among, axis=-2))
