"""Grasps with `table_plane` and no depth."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from uq_perception.api import plan_grasp
from uq_perception.geometry.box import Box
from uq_perception.geometry.camera import Plane
from uq_perception.geometry.footprints import moved
from uq_perception.geometry.known_plane import KnownPlane
from uq_perception.geometry.poses import pose_of
from uq_perception.perception.detection import Detection
from uq_perception.perception.placing import placed
from uq_perception.sim.flaws import BARREL_LENS

TURN = cv2.Rodrigues(np.radians([155.0, 0, 0]))[0]  # tilted by 25 degrees
POSE = pose_of(TURN, -0.45 * TURN[:, 2])
PLANE = Plane.of(*POSE[2, :3], POSE[2, 3])
SIZE = np.array([0.1, 0.03, 0.04])


def outline_of(x, y, size):
    corners = (np.indices((2, 2, 2)).reshape(3, -1).T - (0.5, 0.5, 0)) * size + (x, y, 0)
    return cv2.convexHull(
        np.float32(BARREL_LENS.pixels(moved(corners, np.linalg.inv(POSE))) + 0.5)
    )[:, 0]


def grasp_of(x=0.0, y=0.0, beside=(), heights=None, **gripper):
    """A bar, and flat things that the finder has missed, each with its place, size and colour."""
    image = np.random.default_rng(0).normal((190, 170, 140), 4, (480, 640, 3)).astype(np.uint8)
    for aside, size, colour in (*beside, (0, SIZE, (60, 60, 200))):
        cv2.fillPoly(image, [np.int32(outline_of(x, y + aside, size).round())], colour)
    table, rim = KnownPlane(BARREL_LENS, PLANE, image), outline_of(x, y, SIZE)
    box = Box.enclosing(rim)
    bar = Detection.unscored(box, rim, *table.locate(image, box, rim), None, 1)
    found = [replace(bar, label="bar", reasons=(), table=table)]
    found = placed(found, table, {"bar": 40} if heights is None else heights)
    grasp = plan_grasp(found[0], found, **gripper)
    return grasp and (POSE @ grasp.pose)[:3, 3]


@pytest.mark.parametrize("place", [(0, 0), (0.15, 0.1), (-0.12, -0.08)])
def test_a_position_allows_for_the_parts_height(place):
    assert grasp_of(*place) == pytest.approx([*place, 0.02], abs=0.0015)


def test_a_height_from_the_behaviours_list_moves_the_position_too():
    grasp = grasp_of(0.05, 0.05, heights={}, class_heights=["bar=0.04"])
    assert grasp == pytest.approx([0.05, 0.05, 0.02], abs=0.003)


def test_a_missing_height_is_named(warnings_logged):
    assert grasp_of(heights={}) is None
    assert "teach --height 'bar=MM' --out" in warnings_logged[0]


def test_an_accepted_neighbour_with_no_height_is_not_taken_for_flat():
    image, rim = np.zeros((480, 640, 3), np.uint8), outline_of(0, 0, SIZE)
    table, box = KnownPlane(BARREL_LENS, PLANE, image), Box.enclosing(rim)
    bar = Detection.unscored(box, rim, *table.locate(image, box, rim), None, 1)
    (found,) = placed([replace(bar, label="bar", reasons=())], table, {})
    assert found.footprint.height >= SIZE[2] and not found.placement.size[2]


@pytest.mark.parametrize(
    "colour", [(40, 40, 40), (250, 250, 250), (120, 170, 200), (85, 76, 63), (133, 119, 98)]
)
def test_no_finger_lands_on_a_bar_that_the_finder_missed(colour):
    assert grasp_of(beside=[(0.036, (0.16, 0.012, 0), colour)]) is None


def test_the_fingers_slide_past_a_short_one():
    assert abs(grasp_of(beside=[(0.036, (0.016, 0.012, 0), (40, 40, 40))])[0]) > 0.016


def test_a_soft_shadow_is_bare_table():
    assert grasp_of(beside=[(0.03, (0.1, 0.035, 0), (140, 125, 103))]) is not None
