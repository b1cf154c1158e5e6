"""Fits the judge to the examples, each taken as a new sight."""

from collections.abc import Sequence

import numpy as np

from uq_perception.arrays import Array
from uq_perception.model.likeness import bans, naming
from uq_perception.model.likeness.judge import Judge, Likeness, own_and_rivals
from uq_perception.model.likeness.memory import twins_among
from uq_perception.model.likeness.vouching import Boundary, by_cue

_NO_LIMIT = 1.0  # a novelty that no caution reaches


def fit(
    sights: Array, groups: Array, classes: Sequence[str], same_shape: Sequence[Sequence[str]]
) -> Likeness:
    """`sights` are from `as_new_sights`, and `groups` from `Examples.groups`."""
    twins, tested = twins_among(classes, same_shape), is_tested(sights, groups)
    own, rivals = own_and_rivals(sights, twins)
    likeness = Likeness(
        naming=by_cue(naming.fit_weights(own[tested], twins[groups[tested]])),
        boundaries={
            name: Boundary.fit(own[groups == group, group], rivals[groups == group, group])
            for group, name in enumerate(classes)
        },
    )
    allowed = allowed_by_bans(likeness, sights[groups == len(classes)], classes, same_shape)
    most = zip(classes, allowed.min(axis=0, initial=_NO_LIMIT).round(3).tolist(), strict=True)
    return likeness.model_copy(update={"most_novelty": {n: x for n, x in most if x < _NO_LIMIT}})


def allowed_by_bans(
    likeness: Likeness, sights: Array, classes: Sequence[str], same_shape: Sequence[Sequence[str]]
) -> Array:
    """Bans x classes: the most novelty that each allows."""
    judged = Judge(likeness.model_copy(update={"most_novelty": {}}), classes, same_shape)(sights)
    return bans.most_novelty(judged)


def is_tested(sights: Array, groups: Array) -> Array:
    """Whether each is of a class, and other examples of that class are left to judge it by."""
    has_peers = np.isfinite(sights[np.arange(len(groups)), groups, 0])
    return np.asarray(has_peers & (groups < sights.shape[1] - 1))
