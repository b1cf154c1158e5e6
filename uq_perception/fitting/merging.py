"""Joins a bundle's examples and the lessons. A ban overrules all, and a lesson the bundle."""

import logging
import math
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from uq_perception.arrays import Array
from uq_perception.errors import listed
from uq_perception.io.datasets.dataset import REFUSED, label_for
from uq_perception.model.likeness.cues import colour
from uq_perception.model.likeness.examples import NEAR_COPY, Examples

logger = logging.getLogger(__name__)

_OTHER_SIZE, _OTHER_HUE = math.log(1.1), 0.05
_EXAMPLES_AT_ONCE = 256


def merged(
    earlier: Examples, lessons: Sequence[Examples], same_shape: Sequence[Sequence[str]]
) -> tuple[Examples, list[str]]:
    """Each picture once; and the name of each example that was overruled by another."""
    known = earlier.label.tolist()
    examples = Examples.joined([earlier, *lessons])
    names = spelt_alike(map(label_for, examples.label.tolist()), known)
    examples, is_new = (
        replace(examples, label=np.array(names, str)),
        np.arange(len(names)) >= len(known),
    )
    newest = {
        picture: row for row, picture in enumerate(zip(names, examples.key.tolist(), strict=True))
    }
    rows = np.array([row for _, row in sorted(newest.items())], int)
    examples, is_new = examples[rows], is_new[rows]

    rank = np.where(examples.label == REFUSED, 2, is_new)
    is_overruled, is_contested = np.zeros((2, len(examples)), bool)
    for rows in np.array_split(np.flatnonzero(is_new), 1 + is_new.sum() // _EXAMPLES_AT_ONCE):
        clashes = are_copies(examples[rows], examples, same_shape)
        clashes &= examples.label[rows, None] != examples.label
        is_overruled |= (clashes & (rank[rows, None] > rank)).any(axis=0)
        is_overruled[rows] |= (clashes & (rank[rows, None] < rank)).any(axis=1)
        is_contested |= (clashes & (rank[rows, None] == rank)).any(axis=0)
    if contested := sorted(set(examples.label[is_contested & ~is_overruled].tolist())):
        logger.warning(
            "the same object is given under several names, and will be flagged: %s",
            listed(contested),
        )
    return examples[~is_overruled], examples.label[is_overruled].tolist()


def spelt_alike(names: Iterable[str], known: Sequence[str]) -> list[str]:
    """`Nut` and `nut` are one class. A known spelling comes first."""
    names, exact = list(names), set(known)
    usual = {name.casefold(): name for name in [*sorted(set(names), reverse=True), *sorted(exact)]}
    return [name if name in exact else usual[name.casefold()] for name in names]


def are_copies(first: Examples, second: Examples, same_shape: Sequence[Sequence[str]]) -> Array:
    """First x second: whether the two show one object, as it lay at one time.

    Two things that have one shape may still differ in size or hue.
    """
    differ = second.distances_from(first.features[:, 0]) >= NEAR_COPY
    differ |= (
        colour.change_of_hue(colour.hues(first.colour), colour.hues(second.colour)) > _OTHER_HUE
    )
    is_sized = np.zeros_like(differ)
    for column in ("millimetres", "frame_widths"):
        apart = np.abs(np.log(getattr(first, column)[:, None] / getattr(second, column)))
        differ, is_sized = differ | (apart > _OTHER_SIZE), is_sized | np.isfinite(apart)
    for group in same_shape:  # only size tells an M20 from an M30
        differ |= np.outer(np.isin(first.label, group), np.isin(second.label, group)) & ~is_sized
    return np.asarray(~differ | (first.key[:, None] == second.key))
