"""Sets the cues' weights and the limits from the examples, each judged by the other photos."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from uq_perception.arrays import Array
from uq_perception.model.likeness.backdrops import are_alike
from uq_perception.model.likeness.cues import TRUST
from uq_perception.model.likeness.examples import NEAR_COPY, Examples
from uq_perception.model.likeness.judge import ClassLimits, Likeness, distances
from uq_perception.model.likeness.memory import Compared, Memory

_EXAMPLES_AT_ONCE = 256
_LOOSE = 2.0  # a residual
_NEIGHBOURS = 3  # classes
_LEAST_GAP = 0.15  # ln of a ratio of residuals; no cue is ever dropped
_UNTESTED_SPREAD = 0.9  # where a class has no other photo; in other light, one lies about 1 away
_LEAST_SPREAD = 0.58  # however alike the photos are, light and outline vary this much
_LEAST_COUNTS_AS, _LEAST_SHARE = 1.4, 0.4  # photos; but never less than this share of them
_ODD, _FEWEST_FOR_ODD = 1.45, 4  # times the class's median distance; examples
_ODD_SPREAD = 0.25  # so that an odd photo vouches for little but its own copies
_UNLIKE_ANY = 1.1  # a distance
_LEAST_OTHER_HUE, _HUE_ROOM = 0.3, 1.5
_FEWEST_ELSEWHERE = 2  # examples on other tables, for those alone to judge one
_MANY = 20  # examples of a class; so many have shown how it varies, and it needs no allowance
_ALIKE = 1.1  # times a class's distance from itself


@dataclass(frozen=True)
class Fitted:
    likeness: Likeness
    examples: Examples  # with their `spread` and `is_odd`
    left_out: Compared  # each example in one pass, without its own photo and its near-copies
    is_tested: Array  # the examples of a class of which that left any
    alike: Array  # classes x classes: whether each lies about as near to the other as to itself


def fit(examples: Examples, classes: Sequence[str]) -> Fitted:
    groups, count = examples.groups(classes), len(classes)
    left_out = _left_out(examples, classes)
    residuals = left_out.residuals[:, 0]
    is_tested = np.isfinite(residuals[np.arange(len(groups)), groups, 0]) & (groups < count)
    weights = _weights(residuals[is_tested], groups[is_tested], count)
    spread, is_odd = np.full(len(groups), _UNTESTED_SPREAD), np.zeros(len(groups), bool)
    likeness, alike = {}, np.zeros((count, count), bool)
    for group, name in enumerate(classes):
        found = distances(residuals[groups == group], weights[[group]])[:, 0]
        rows, own = np.flatnonzero(groups == group), found[:, group]
        is_odd[rows[is_tested[rows]]] = _odd(found[is_tested[rows]], group)
        usual = is_tested[rows] & ~is_odd[rows]
        spread[rows[usual]] = _steadied(own[usual])
        spread[rows[is_odd[rows]]] = _ODD_SPREAD
        to_itself = np.fmax(_medians(own[usual, None]), _LEAST_SPREAD)
        alike[group] = _medians(found[:, :count]) <= _ALIKE * to_itself
        hues = np.nan_to_num(left_out.other_hue[rows[usual], 0, group])
        likeness[name] = ClassLimits(
            weights={cue: float(f"{x:.3g}") for cue, x in zip(TRUST, weights[group], strict=True)},
            other_hue=round(max(_LEAST_OTHER_HUE, _HUE_ROOM * np.quantile([0, *hues], 0.9)), 3),
        )
    examples = replace(examples, spread=spread, is_odd=is_odd)
    return Fitted(likeness, examples, left_out, is_tested, alike & alike.T)


def _steadied(spreads: Array) -> Array:
    """Few photos leave wide gaps, which must not make their class lax: they count for less."""
    share = np.clip(_LEAST_COUNTS_AS / max(len(spreads), 1), _LEAST_SHARE, 1)
    if len(spreads) >= _MANY:  # or a nut's worst photos would vouch for any ring
        spreads = np.minimum(spreads, np.median(spreads))
    return np.maximum(spreads ** (1 - share) * _LEAST_SPREAD**share, _LEAST_SPREAD)


def _left_out(examples: Examples, classes: Sequence[str]) -> Compared:
    memory, parts = Memory(examples, classes), []
    for start in range(0, max(len(examples), 1), _EXAMPLES_AT_ONCE):
        some = examples[np.arange(len(examples))[start : start + _EXAMPLES_AT_ONCE]]
        is_left_out = examples.distances_from(some.features[:, 0]) < NEAR_COPY
        is_left_out |= some.photo[:, None] == examples.photo
        is_own = some.label[:, None] == examples.label
        are_few = is_own.sum(axis=1, keepdims=True) < _MANY
        is_beside = are_few & are_alike(some.backdrop, examples.backdrop)
        elsewhere = (is_own & ~is_left_out & ~is_beside).sum(axis=1, keepdims=True)
        is_left_out = is_own & (is_left_out | (is_beside & (elsewhere >= _FEWEST_ELSEWHERE)))
        parts.append(memory.compare({name: x[:, :1] for name, x in some.cues.items()}, is_left_out))
    return Compared.joined(parts)


def _weights(residuals: Array, groups: Array, count: int) -> Array:
    """Classes x cues. A cue counts by how clearly it tells a class and its neighbours apart.

    Each class in turn plays the unknown: its gap is how much further its examples lie from the
    nearest other class than from their own. Five photos give a noisy gap, so neighbours share one.
    """
    (gaps, looseness), nearness = np.empty((2, count, len(TRUST))), np.empty((count, count))
    for group in range(count):
        own = residuals[groups == group]
        others = np.where(np.arange(count + 1)[:, None] == group, np.nan, own)
        gaps[group] = _medians(np.log(np.fmin.reduce(others, axis=1) / own[:, group]))
        looseness[group] = _medians(own[:, group])
        nearness[group] = _medians(others[:, :count, 0])
    peers = np.c_[np.arange(count), np.argsort(nearness)[:, : min(_NEIGHBOURS, count - 1)]]
    shared = np.array([_medians(gaps[rows]) for rows in peers])
    # A kind is loose where its neighbours are not: anything red in its features, and any
    # screwdriver in its colour.
    shared[:, 0] = np.minimum(shared[:, 0], gaps[:, 0])
    shared[np.isnan(gaps[:, 0])] = np.nan
    weights = np.array([*TRUST.values()]) * np.fmax(shared, _LEAST_GAP) ** 2
    weights /= np.fmax(looseness / _LOOSE, 1) ** 2
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))


def _odd(found: Array, group: int) -> Array:
    """Far from its class's other photos, and hardly nearer to them than to anything else."""
    own, others = found[:, group], np.delete(found, group, axis=1).min(axis=1)
    if len(own) < _FEWEST_FOR_ODD:
        return np.zeros(len(own), bool)
    usual = max(np.median(own), _LEAST_SPREAD)
    return np.asarray((own > _ODD * usual) & (own > np.minimum(0.9 * others, _UNLIKE_ANY)))


def _medians(rows: Array) -> Array:
    """Of each column's finite values; NaN where it has none."""
    columns = (column[np.isfinite(column)] for column in rows.T)
    return np.array([np.median(column) if len(column) else np.nan for column in columns])
