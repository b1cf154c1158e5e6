"""Real tables, in made-up depth: a box on the floor, a recess, two levels and a tray."""

from dataclasses import replace

import numpy as np
import pytest

from uq_perception.api import plan_grasp
from uq_perception.geometry.box import Box
from uq_perception.geometry.camera import Camera
from uq_perception.geometry.depth_table import DepthTable
from uq_perception.perception.detection import Detection
from uq_perception.perception.placing import placed

CAMERA, FAR, HIGH = Camera(640, 480, 600, 600, 319.5, 239.5), 0.45, 0.02
BAR = Box(260, 226, 120, 28)


def seen(*layers, objects=(BAR,)):
    """Each layer is a box and its height. Each of `objects` is accepted, with its own outline."""
    depth = np.full((480, 640), FAR, np.float32)
    for box, height in layers:
        depth[box.slices] = FAR - height
    table = DepthTable.of(CAMERA, depth + np.random.default_rng(0).normal(0, 0.0007, depth.shape))
    found = [
        Detection.unscored(box, rim, *table.locate(depth, box, rim), None, 1)
        for box in objects
        for rim in [np.float32(box.corners + np.eye(4, 2))]
    ]
    return placed([replace(one, label="bar", reasons=(), table=table) for one in found], table, {})


@pytest.mark.parametrize("level", [-0.05, -0.02, 0.02, 0.05, 0.15])
def test_a_part_is_measured_from_the_surface_under_it_though_more_of_another_shows(level):
    (bar,) = found = seen((BAR.grown(1).turned(0.7).grown(2), level), (BAR, level + HIGH))
    assert bar.placement.size[2] == pytest.approx(HIGH, abs=0.002)
    grasp = plan_grasp(bar, found)
    assert grasp.pose[:3, 3] == pytest.approx([0, 0, FAR - level - HIGH / 2], abs=0.002)


def test_parts_on_two_levels_each_get_their_own():
    low, high = BAR.moved(-180, 0), BAR.moved(170, 0)
    found = seen(
        (Box(380, 0, 260, 480), 0.05), (low, HIGH), (high, 0.05 + HIGH), objects=(low, high)
    )
    heights = [FAR - plan_grasp(one, found).pose[2, 3] for one in found]
    assert heights == pytest.approx([HIGH / 2, 0.05 + HIGH / 2], abs=0.002)


@pytest.mark.parametrize(("gap", "has_room"), [(70, True), (9, False)])
@pytest.mark.parametrize("wall", ["recess", "tray"])
def test_a_finger_does_not_come_down_on_the_wall_of_a_recess_or_a_tray(wall, gap, has_room):
    inside = Box(200, BAR.y - gap, 240, BAR.height + 2 * gap)
    tray = Box(inside.x - 10, inside.y - 10, inside.width + 20, inside.height + 20)
    if wall == "recess":
        found = seen((inside, -0.03), (BAR, HIGH - 0.03))
    else:
        found = seen((tray, 0.015), (inside, 0), (BAR, HIGH), objects=(BAR, tray))
    assert (plan_grasp(found[0], found) is not None) == has_room


def test_parts_in_two_pockets_get_grasps_unless_the_palm_would_meet_the_wall():
    bars = BAR.moved(0, -100), BAR.moved(0, 100)
    pockets = [(Box(200, bar.y - 70, 240, bar.height + 140), -0.09) for bar in bars]
    found = seen(*pockets, *((bar, HIGH - 0.09) for bar in bars), objects=bars)
    assert all(plan_grasp(one, found, palm_length=0.09) for one in found)
    assert not any(plan_grasp(one, found, palm_length=0.3) for one in found)


def test_what_holds_a_part_is_not_grasped_with_it():
    tin = BAR.grown(1.4)
    _, holder = found = seen((tin, 0.015), (BAR, HIGH), objects=(BAR, tin))
    assert plan_grasp(holder, found) is None


def test_a_flat_topped_box_with_nothing_on_it_is_an_object():
    box = Box(220, 160, 200, 160)
    (found,) = seen((box, 0.04), objects=(box,))
    assert len(found.table.boxes()) == 1 and found.placement.size[2] == pytest.approx(
        0.04, abs=0.002
    )
