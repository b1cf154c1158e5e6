from pathlib import Path

import cv2
import numpy as np
import pytest

from uq_perception.geometry.box import Box
from uq_perception.io.images import list_images, read_image
from uq_perception.perception.knocks import KnockMonitor, reference_png

BOARD = Box(200, 150, 150, 120)


def monitor_of(image):
    Path("view.png").write_bytes(reference_png(image, BOARD.corners))
    return KnockMonitor(Path("view.png"))


def noisy(image, gain=1.0):
    return (
        (gain * image + np.random.default_rng(0).normal(0, 2, image.shape))
        .clip(0, 255)
        .astype(np.uint8)
    )


def knocked(image, degrees, shift):
    matrix = cv2.getRotationMatrix2D((0, 0), degrees, 1) + np.c_[np.zeros((2, 2)), shift]
    return cv2.warpAffine(image, matrix, image.shape[1::-1], borderMode=cv2.BORDER_REFLECT)


@pytest.mark.parametrize(("degrees", "shift"), [(0, (4, 0)), (1, (0, 0)), (8, (-40, 60))])
def test_a_knock_is_named_until_the_camera_is_back(rendered, degrees, shift):
    monitor = monitor_of(rendered.image)
    for image, state in (
        (noisy(rendered.image, 0.7), "in place"),
        (noisy(knocked(rendered.image, degrees, shift)), "moved"),
        (rendered.image * 0, "moved"),
        (noisy(rendered.image), "in place"),
    ):
        monitor.observe(image, 0)
        assert (str(monitor), bool(monitor.problem)) == (state, state == "moved")


def test_a_belt_that_moves_through_the_view_is_no_knock(rendered):
    monitor, image = monitor_of(rendered.image), rendered.image.copy()
    image[170:330] = np.roll(image[170:330], 30, axis=1)
    monitor.observe(noisy(image), 0)
    assert str(monitor) == "in place"


def test_a_plain_table_cannot_show_it():
    plain = np.full((480, 640, 3), 180, np.uint8)
    monitor = monitor_of(noisy(plain))
    monitor.observe(noisy(plain)[::-1], 0)
    assert str(monitor) == "the picture cannot show it" and not monitor.problem


def test_tools_that_move_on_a_real_table_are_no_knock_and_a_shift_is(data):
    first, *others = map(read_image, list_images(data / "tables/black_table/images/test")[:12])
    monitor = monitor_of(first)
    for image in others:
        monitor.observe(image, 0)
        assert str(monitor) == "in place"
    monitor.observe(knocked(others[-1], 0, (0, first.shape[1] / 100)), 0)
    assert "camera has moved" in monitor.problem


def test_labels_along_one_edge_show_a_knock_and_a_covered_lens_shows_nothing():
    image = np.full((480, 640, 3), 180, np.uint8)
    for number in range(4):
        for row, text in enumerate((f"CELL {number}A", f"{number * 7919 + 1234} XQ")):
            cv2.putText(image, text, (40 + 150 * number, 60 + 22 * row), 0, 0.55, (0, 0, 0), 1, 16)
    monitor, states = monitor_of(noisy(image)), []
    for seen in (image, image * 0, knocked(image, 0, (30, 10))):
        monitor.observe(noisy(seen), 0)
        states.append(str(monitor))
    assert states == ["in place", "the picture cannot show it", "moved"]
