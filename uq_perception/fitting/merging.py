"""Joins lessons into one set of examples. Where they contradict each other, the later one holds."""

import logging
import math
from collections.abc import Sequence

import numpy as np

from uq_perception.arrays import Array
from uq_perception.errors import listed
from uq_perception.model.likeness.cues import colour
from uq_perception.model.likeness.examples import NEAR_COPY, Examples

logger = logging.getLogger(__name__)

_OTHER_SIZE, _OTHER_HUE = math.log(1.1), 0.05
_EXAMPLES_AT_ONCE = 256


def merged(
    lessons: Sequence[Examples], same_shape: Sequence[Sequence[str]]
) -> tuple[Examples, int]:
    """Each picture once, and with how many examples a later lesson has given another name."""
    examples = Examples.joined(lessons)
    lesson = np.repeat(np.arange(len(lessons)), list(map(len, lessons)))
    newest = {
        (key, name): row
        for row, (key, name) in enumerate(
            zip(examples.key.tolist(), examples.label.tolist(), strict=True)
        )
    }
    kept = np.isin(np.arange(len(examples)), list(newest.values()))
    corrected, contested = np.zeros(len(examples), bool), set()
    for start in range(len(lessons[0]), len(examples), _EXAMPLES_AT_ONCE):
        rows = np.arange(start, min(start + _EXAMPLES_AT_ONCE, len(examples)))
        is_other_name = examples.label[rows, None] != examples.label
        clashes = are_copies(examples, rows, same_shape) & is_other_name
        corrected |= (clashes & (lesson[rows, None] > lesson)).any(axis=0)
        contested |= set(examples.label[(clashes & (lesson[rows, None] == lesson)).any(axis=0)])
    if contested:
        logger.warning(
            "the same object is given under several names, and will be flagged: %s",
            listed(sorted(contested)),
        )
    return examples[kept & ~corrected], int((kept & corrected).sum())


def are_copies(examples: Examples, rows: Array, same_shape: Sequence[Sequence[str]]) -> Array:
    """Rows x examples: whether the two show one object, as it lay at one time."""
    is_near = examples.distances_from(examples.features[rows, 0]) < NEAR_COPY
    is_same = examples.key[rows, None] == examples.key
    return np.asarray(is_same | (is_near & _could_be_one(examples, rows, same_shape)))


def _could_be_one(examples: Examples, rows: Array, same_shape: Sequence[Sequence[str]]) -> Array:
    """Rows x examples. Two things that have one shape may still differ in size or hue."""
    hues = colour.hues(examples.colour)
    differ = colour.change_of_hue(hues[rows], hues) > _OTHER_HUE
    for sizes in (examples.millimetres, examples.frame_widths):
        differ |= np.abs(np.log(sizes[rows, None] / sizes)) > _OTHER_SIZE
    for group in same_shape:
        in_group = np.isin(examples.label, group)
        differ |= in_group[rows, None] & in_group
    return np.asarray(~differ)
