"""Which of a lesson's sizes a class's range rests on."""

import numpy as np

from uq_perception.fitting.sizes import are_odd


def odd_among(*sizes):
    sizes = np.array(sizes, float)
    return sizes[are_odd(np.full(len(sizes), "nut"), sizes)].tolist()


def test_a_partial_outline_among_a_dozen_looks_gives_no_size():
    assert odd_among(68, 72, 49, 63, 72, 79, 71, 79, 67, 79, 72, 80) == [49]


def test_a_part_that_was_shown_in_two_poses_keeps_both_sizes():
    assert odd_among(*[120] * 8, *[60] * 4) == []


def test_a_lone_correction_and_a_class_without_sizes_are_left_alone():
    assert odd_among(40) == odd_among(np.nan, np.nan) == []
