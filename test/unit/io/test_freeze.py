import cv2
import numpy as np
import pytest

from uq_perception.io.recordings.freeze import FreezeMonitor

RNG = np.random.default_rng(0)
TABLE = cv2.GaussianBlur(RNG.integers(256, size=(96, 128, 3), dtype="u1"), (0, 0), 2)


def noisy(_step):
    return (TABLE + RNG.normal(0, 2, TABLE.shape)).round().astype("u1")


def creeping(step):
    return cv2.warpAffine(TABLE, np.float32([[1, 0, step / 3], [0, 1, 0]]), (128, 96))


def photos(_step):
    return RNG.integers(256, size=TABLE.shape, dtype="u1")


@pytest.mark.parametrize(("camera", "freezes"), [(noisy, True), (creeping, False), (photos, False)])
def test_only_a_camera_that_has_shown_noise_is_frozen_when_it_repeats(camera, freezes):
    monitor, pictures = FreezeMonitor(), [camera(step) for step in range(10)]
    states = []
    for step, picture in enumerate(pictures + [pictures[-1]] * 15 + pictures[:1]):
        monitor.observe(picture, (step + 1) * 33_000_000)
        states.append(monitor.is_frozen)
    assert not any(states[:12]) and states[-2] == freezes and not states[-1]
