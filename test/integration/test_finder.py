"""Crowds, neighbours, fingers and stacks, made of real scenes and real cut-outs."""

import cv2
import finder as trials
import numpy as np
import pytest

import uq_perception
from uq_perception.errors import FrameError
from uq_perception.geometry.agreement import NO_TABLE
from uq_perception.geometry.box import Box, match
from uq_perception.io.datasets.dataset import readable
from uq_perception.io.datasets.loading import load_dataset
from uq_perception.synthesis.sprites import paste, transformed


@pytest.fixture(scope="module")
def model():
    return uq_perception.load("general", backend="cpu")


@pytest.fixture(scope="module")
def scenes(data):
    return load_dataset(data / "stations").splits["test"][::3]


@pytest.fixture(scope="module")
def cut_outs(scenes):
    return trials.cut_outs(scenes)


@pytest.fixture(scope="module")
def accepted(model, scenes):
    """Twelve objects that are accepted while nothing lies on them, each with its image."""
    images = (image for _, image in readable(scenes))
    found = [(image, one) for image in images for one in model.predict(image) if not one.uncertain]
    assert len(found) >= 12
    return found[:12]


def still_accepted(model, image, earlier):
    return [
        one.label
        for one in model.predict(image)
        if not one.uncertain and one.label == earlier.label and one.box.iou(earlier.box) > 0.3
    ]


def test_a_crowd_is_found_up_to_the_limit_and_refused_past_it(model, cut_outs):
    rng, nuts = np.random.default_rng(1), [s for name, s in cut_outs if name in ("M20", "M30")]
    image, wanted = trials.nuts(nuts, 100, rng)
    assert len(match(model.finder(image, NO_TABLE), wanted)) == 100
    with pytest.raises(FrameError, match="100"):
        model.predict(trials.nuts(nuts, 108, rng)[0])


def test_parts_four_pixels_apart_are_two(model, cut_outs):
    rng, parted = np.random.default_rng(1), []
    for _ in range(20):
        table = np.uint8(rng.normal(rng.uniform(90, 220), 2, (480, 640, 3)))
        wanted = trials.pair([sprite for _, sprite in cut_outs], table, rng)
        parted.append(len(match(model.finder(table, NO_TABLE), wanted)) == 2)
    assert np.mean(parted) >= 0.95


def test_a_part_under_a_finger_is_flagged(model, accepted):
    passed = []
    for image, found in accepted:
        touched, (x, y) = image.copy(), map(int, found.box.centre)
        for width in range(26, 0, -2):  # darker towards its edges, as a round thing is
            skin = np.array([222, 170, 145]) * (1 - 0.35 * (width / 26) ** 2)
            cv2.line(touched, (x, y), (x + 60, len(image)), skin.tolist(), width, cv2.LINE_AA)
        passed += still_accepted(model, touched, found)
    assert not passed


@pytest.fixture(scope="module")
def passed_under_another(model, accepted, cut_outs):
    rng, passed = np.random.default_rng(1), []
    for image, found in accepted:
        others = [sprite for name, sprite in cut_outs if name != found.label]
        stacked, upper = image.copy(), others[rng.integers(len(others))]
        paste(stacked, transformed(upper, rng.uniform(0, 360), 1), found.box.centre, rng)
        passed += still_accepted(model, stacked, found)
    return passed


def test_a_part_under_another_is_flagged(passed_under_another):
    assert not [name for name in passed_under_another if not name.startswith("CONTAINER")]


@pytest.mark.xfail(reason="a small part in a large container can go unnoticed")
def test_a_container_with_a_part_in_it_is_flagged(passed_under_another):
    assert not passed_under_another


def test_a_white_block_on_a_white_table_is_found_by_its_depth(model):
    image, depth = np.full((480, 640, 3), 235, np.uint8), np.full((480, 640), 400, np.uint16)
    block = Box(240, 200, 150, 60)
    depth[block.slices] = 370
    assert model.predict(image) == []
    (found,) = model.predict(image, depth=depth, camera=(500, 500, 319.5, 239.5))
    assert found.box.iou(block) > 0.7 and found.uncertain
