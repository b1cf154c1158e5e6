import cv2
import numpy as np
import pytest

from uq_perception.geometry.footprints import Footprint

UP = np.eye(3)[2]
HALF_A_BOLT = [(-0.056, 0.015), (-0.044, 0.015), (-0.044, 0.01), (0.056, 0.01)]


@pytest.mark.parametrize("yaw", [0.3, 1.2, 2.5])
def test_a_bolts_box_lies_along_its_axis_and_not_along_a_flank(yaw):
    turn = cv2.Rodrigues(yaw * UP)[0]
    rim = [(x, side * y, 0) for side in (1, -1) for x, y in HALF_A_BOLT[::side]]
    pose, size = Footprint(np.array(rim) @ turn.T, 0.03).box(UP)
    assert pose[:3, 0] @ turn[:, 1] == pytest.approx(0, abs=0.002)
    assert pose[:2, 3] == pytest.approx(0, abs=1e-4)
    assert size == pytest.approx((0.112, 0.03, 0.03), abs=1e-4)


def test_a_nuts_box_lies_against_its_flats():
    angles = np.arange(6) * np.pi / 3 + 0.2
    corners = 0.02 * np.c_[np.cos(angles), np.sin(angles), np.zeros(6)]
    assert Footprint(corners, 0.02).box(UP)[1][1] == pytest.approx(0.02 * 3**0.5, abs=1e-4)
