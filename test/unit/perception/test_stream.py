"""A camera that drifts keeps its boxes and scores; nothing else that moves does."""

import cv2
import numpy as np
import pytest

import uq_perception
from uq_perception.geometry.agreement import NO_TABLE
from uq_perception.geometry.resampling import resize
from uq_perception.perception.motion import KeyFrame
from uq_perception.perception.stream import Stream


def drifted(image, x, y):
    moved = cv2.warpAffine(image, np.c_[np.eye(2), [x, y]], (640, 480), None, 1, cv2.BORDER_REFLECT)
    noise = np.random.default_rng(0).normal(0, 2, moved.shape)
    return (moved + noise).round().clip(0, 255).astype(np.uint8)


@pytest.fixture
def stream():
    return Stream(uq_perception.load("sim", backend="cpu"))


def test_the_shift_of_a_whole_picture_is_measured(rendered):
    shift = KeyFrame(rendered.image).shift_of(drifted(rendered.image, 3.2, -2.4))
    assert shift == pytest.approx([3.2, -2.4], abs=0.2)


def test_a_drift_costs_no_network_and_the_boxes_follow_it(stream, rendered, monkeypatch):
    first = stream.process(rendered.image, NO_TABLE, reuse=True)
    for network in ("find", "classify"):
        monkeypatch.setattr(stream.perception.engine, network, None)  # so that it cannot be called
    for step in (1, 2, 3):
        found = stream.process(drifted(rendered.image, 2 * step, 0), NO_TABLE, reuse=True)
    assert len(first) >= 4
    assert [(d.id, d.entropy) for d in found] == [(d.id, d.entropy) for d in first]
    assert [d.box for d in found] == [d.box.moved(6, 0) for d in first]


@pytest.mark.parametrize("change", ["swapped", "moved"])
def test_under_a_drift_a_changed_object_inherits_nothing(
    stream, rendered, box_of, carrot_box, change
):
    nut, changed = box_of("M30").rounded(), rendered.image.copy()
    if change == "swapped":
        changed[nut.slices] = resize(rendered.image[carrot_box.slices], *map(int, nut[2:]))
    else:
        changed[nut.moved(5, 0).slices] = rendered.image[nut.slices]

    def at_the_nut(image, x):
        found = stream.process(drifted(image, x, 0), NO_TABLE, reuse=True)
        return max(found, key=lambda d: d.box.iou(nut))

    at_the_nut(rendered.image, 0)
    before, after = at_the_nut(rendered.image, 2), at_the_nut(changed, 4)
    assert not before.uncertain and after.novelty != before.novelty
    assert after.uncertain or change == "moved"
