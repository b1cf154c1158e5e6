"""The boxes, depth and camera that a caller gives to `predict`."""

import given_boxes
import numpy as np
import pytest

from uq_perception.errors import UQError
from uq_perception.geometry.box import Box
from uq_perception.io.datasets.loading import load_dataset
from uq_perception.sim.mjcf import CAMERA


@pytest.mark.slow
def test_another_detectors_loose_boxes_cost_at_most_three_points(stations, data):
    scenes = load_dataset(data / "stations").splits["test"]
    ours, theirs = (given_boxes.measure(stations, scenes, seed)[0] for seed in (None, 0))
    assert theirs.share >= ours.share - 0.03


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ({"boxes": [(0.5, 0.5, 0.1, 0.1)]}, "in this image's pixels"),
        ({"boxes": [(1, 2, 3)]}, "x, y, width and height"),
        ({"depth": np.ones((480, 640))}, "together"),
        ({"depth": np.ones((480, 640)), "camera": (1, 2)}, "K or P matrix"),
    ],
)
def test_bad_arguments_to_predict_are_named(stations, rendered, arguments, said):
    with pytest.raises(UQError, match=said):
        stations.predict(rendered.image, **arguments)


def test_predict_takes_depth_in_either_unit_and_a_matrix(stations, rendered):
    matrix, box = [[460, 0, 319.5], [0, 460, 239.5], [0, 0, 1]], Box(280, 200, 110, 110)
    (first,), (second,) = (
        stations.predict(rendered.image, boxes=[box], depth=depth, camera=camera)
        for depth, camera in ((rendered.depth, matrix), (rendered.depth / 1000, CAMERA))
    )
    assert first.box == box and first.placement.position == pytest.approx(
        second.placement.position, abs=1e-4
    )
    assert stations.predict(rendered.image, boxes=[]) == []
