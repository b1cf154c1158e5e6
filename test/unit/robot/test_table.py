"""Whatever is seen is an obstacle, and what is not seen is not free space."""

from dataclasses import replace

import numpy as np
import pytest
from toy_robot import SETTINGS, TABLE, WHOLE_TABLE, ToyObject, ToyRobot, changed, rectangle

from uq_perception.geometry.camera import Camera
from uq_perception.geometry.depth_table import DepthTable
from uq_perception.geometry.footprints import Footprint, Overview
from uq_perception.geometry.poses import transform
from uq_perception.robot.grips import grip_from_frame
from uq_perception.robot.observations import Observation, ObservedFrame

LONG = 0.09  # too long for the gripper to take it lengthwise


def reasons(progress):
    return [reason for _, reason in progress.skipped]


def beside(verdicts, **size):
    """Along the whole of a target at bearing 0, and 6 mm from it."""
    return ToyObject("M30", 0.0, verdicts, aside=0.036, length=0.14, **size)


def grip_among(*footprints, view=WHOLE_TABLE, own=None, size=(0.1, 0.02, 0.02)):
    bar = Observation(
        1,
        "M20",
        0.9,
        0.1,
        False,
        (),
        0,
        transform(0.3, 0, TABLE + 0.01, 0, 0, 0, 1),
        size,
        footprint=own,
    )
    frame = ObservedFrame(1.0, "arm", True, (bar,), overview=Overview(view, footprints))
    return grip_from_frame(frame, 0, SETTINGS)


def test_an_object_alone_is_taken_across_its_middle_with_8_mm_on_each_side():
    pose, opening = grip_among()
    assert pose == pytest.approx(transform(0.3, 0, TABLE + 0.01, 0, 0, 0, 1))
    assert opening == pytest.approx(0.036)


def test_a_hammer_is_taken_nearer_to_its_head():
    edge = [(0.25, 0.004), (0.33, 0.004), (0.33, 0.01), (0.35, 0.01)]
    corners = np.array([*edge, *((x, -y) for x, y in reversed(edge))])
    outline = Footprint(np.c_[corners, np.full(8, TABLE)], 0.02)
    pose, _ = grip_among(own=outline)
    assert pose[0, 3] == pytest.approx((640 * 0.29 + 400 * 0.34) / 1040, abs=0.001)


def test_the_fingers_slide_along_the_object_to_miss_a_neighbour():
    pose, _ = grip_among(rectangle(0.29, 0.03, 0.03, 0.03, height=0.005))
    assert pose[0, 3] - SETTINGS.finger_width / 2 > 0.305 + 0.005


def test_no_finger_comes_down_on_a_hole_in_the_depth():
    pose, _ = grip_among(rectangle(0.29, 0.03, 0.03, 0.03))
    assert pose[0, 3] - SETTINGS.finger_width / 2 > 0.305
    assert grip_among(rectangle(0.3, 0.022, 0.2, 0.02)) is None


def test_the_fingers_do_not_slide_onto_a_slope():
    corners = np.array([(0.25, 0), (0.28, 0.01), (0.305, 0.025), (0.335, 0.002), (0.35, 0)])
    corners = np.vstack([corners, corners[-2:0:-1] * [1, -1]])
    wedge = Footprint(np.c_[corners, np.full(len(corners), TABLE)], 0.02)
    neighbour = rectangle(0.275, 0.03, 0.07, 0.03)
    assert grip_among(neighbour) and not grip_among(neighbour, own=wedge)


def test_a_nut_is_taken_across_its_middle_or_not_at_all():
    nut, in_front = (0.046, 0.04, 0.02), rectangle(0.333, 0, 0.01, 0.03)
    assert grip_among(in_front, size=nut)
    assert not grip_among(in_front, rectangle(0.28, 0.035, 0.03, 0.02), size=nut)


def test_a_neighbour_is_its_outline_and_not_the_rectangle_around_it():
    hook = [
        (0.2, 0.015),
        (0.2, 0.06),
        (0.4, 0.06),
        (0.4, 0.015),
        (0.39, 0.015),
        (0.39, 0.05),
        (0.21, 0.05),
        (0.21, 0.015),
    ]
    assert grip_among(Footprint(np.c_[hook, np.full(8, TABLE)], 0.01))
    assert not grip_among(rectangle(0.3, 0.0375, 0.2, 0.045, 0.01))


@pytest.mark.parametrize(("height", "is_free"), [(0.03, True), (0.09, False)])
def test_the_palm_keeps_clear_of_a_tall_neighbour(height, is_free):
    assert bool(grip_among(rectangle(0.3, 0.06, 0.2, 0.04, height))) == is_free


def test_no_finger_comes_down_outside_the_view():
    assert not grip_among(view=rectangle(0.3, 0.085, 0.4, 0.2).corners)


@pytest.mark.parametrize(
    "neighbour",
    [
        beside(["cut_off"]),
        beside(["unknown"], height=0.002, has_height=False),
        beside(["cut_off", "unseen"]),  # only the first look shows it
    ],
    ids=["cut off", "flat and unknown", "seen once"],
)
def test_a_neighbour_is_an_obstacle_however_it_was_seen(neighbour):
    robot = ToyRobot(ToyObject("M20", 0.0, length=LONG), neighbour)
    assert reasons(robot.pick())[0] == "crowded" and not robot.grasp_starts


def test_what_only_depth_shows_is_an_obstacle():
    robot = ToyRobot(ToyObject("M20", 0.0, length=LONG))
    robot.unclaimed = [rectangle(0.274, 0.036, 0.14, 0.03, 0.02)]
    assert reasons(robot.pick()) == ["crowded"]


def test_a_crowded_object_is_picked_once_its_neighbour_is_gone():
    robot = ToyRobot(
        ToyObject("M20", 0.0, length=LONG), ToyObject("M30", 0.0, aside=0.036, length=0.06)
    )
    robot.objects.append(ToyObject("M30", 0.0, ["unknown"], aside=-0.06))
    picked = [found.label for found in robot.pick().picked]
    assert picked == ["M30", "M20"]


def test_a_flat_object_that_was_unknown_once_stays_refused():
    robot = ToyRobot(ToyObject("Wrench", 0.0, ["unknown", ""], height=0.003, has_height=False))
    assert reasons(robot.pick()) == ["unknown"] and not robot.grasp_starts


def test_it_looks_first_where_a_finger_would_come_down_unseen():
    at_the_edge = ToyObject("M20", 0.0, length=LONG, aside=0.19)
    robot = ToyRobot(at_the_edge, settings=changed(look_poses=SETTINGS.look_poses[:5]))
    robot.sees_all = False
    assert robot.pick().picked and len(robot.poses) == 2


def test_a_fixed_camera_that_cannot_see_there_gives_the_reason():
    robot = ToyRobot(ToyObject("M20", 0.0, length=LONG))
    robot.frame_id, robot.fixed_camera = "arm_link_0", transform(0.9, 0, 0.9, 1, 0, 0, 0)
    narrow = Overview(rectangle(0.3, 0.08, 0.4, 0.2).corners)
    robot.alter = lambda frame: replace(frame, overview=narrow)
    assert reasons(robot.pick()) == ["unseen"] and not robot.grasp_starts


CHANGES = {
    "flagged": lambda robot, nut: setattr(nut, "verdicts", ["unknown"]),
    "covered by a hand": lambda robot, nut: setattr(nut, "verdicts", ["cut_off"]),
    "taken away": lambda robot, nut: setattr(nut, "verdicts", ["unseen"]),
    "renamed": lambda robot, nut: setattr(nut, "label", "M30"),
}


@pytest.mark.parametrize("when", ["the fingers open", "the arm sets off"])
@pytest.mark.parametrize("change", CHANGES)
def test_evidence_against_the_object_stops_the_descent(change, when):
    nut = ToyObject("M20", 0.0)
    robot = ToyRobot(nut)
    robot.sees_all = False

    def interrupt(pick):
        if pick.progress.state == "grasping" and (when == "the fingers open" or robot.is_moving):
            CHANGES[change](robot, nut)

    assert not robot.pick(["M20"], interrupt=interrupt).picked
    assert robot.grasp_starts and not robot.closings
    assert all(tip[2] > TABLE + 0.05 for tip in robot.trail)


@pytest.mark.parametrize("change", ["nudged", "a neighbour arrives"])
def test_a_change_at_its_place_is_planned_for_anew(change):
    nut = ToyObject("M20", 0.0, length=LONG)
    robot = ToyRobot(nut)

    def interrupt(pick):
        if pick.progress.state == "grasping" and change == "nudged":
            nut.aside = 0.012
        elif pick.progress.state == "grasping":
            robot.unclaimed = [rectangle(0.265, 0.03, 0.03, 0.02, 0.02)]

    assert robot.pick(interrupt=interrupt).picked and len(robot.grasp_starts) == 2
    ((x, y, _),) = robot.closings
    assert y == pytest.approx(nut.aside, abs=0.002) and (change == "nudged" or x > 0.29)


@pytest.mark.parametrize("camera", ["wrist", "fixed"])
def test_what_the_camera_says_once_it_has_lost_sight_is_no_evidence(camera):
    robot = ToyRobot(ToyObject("M20", 0.0))
    robot.sees_all = camera == "fixed"
    if camera == "fixed":
        robot.frame_id, robot.fixed_camera = "arm_link_0", transform(0.3, 0, 0.9, 1, 0, 0, 0)
    robot.alter = lambda frame: replace(frame, objects=()) if robot.tip[2] < TABLE + 0.06 else frame
    assert robot.pick().picked and len(robot.grasp_starts) == 1


def grasp_on(*polygon):
    """For a footprint in millimetres. Returns the grasp's place on it, its yaw and the opening."""
    corners = np.c_[np.array(polygon) / 1000 + (0.3, 0), np.full(len(polygon), TABLE)]
    footprint = Footprint(corners, 0.02)
    pose, size = footprint.box(np.array([0.0, 0, 1]))
    target = Observation(1, "tool", 0.9, 0.1, False, (), 0, pose, size, footprint)
    frame = ObservedFrame(1.0, "arm", True, (target,), overview=Overview(WHOLE_TABLE))
    pose, opening = grip_from_frame(frame, 0, SETTINGS)
    return (pose[:2, 3] - (0.3, 0)) * 1000, opening


def test_a_drill_is_taken_by_its_handle():
    body, handle = [(-80, 60), (80, 60), (80, -15)], [(15, -15), (15, -90), (-15, -90), (-15, -15)]
    (x, y), opening = grasp_on(*body, *handle, (-80, -15))
    assert abs(x) < 3 and -90 < y < -15 and opening == pytest.approx(0.03 + 0.016, abs=0.004)


def test_pliers_are_not_taken_in_the_gap_between_their_handles():
    half = [(-80, 3), (-35, 12), (80, 27), (80, 17), (-25, 0)]
    (x, y), _ = grasp_on(*half, *((x, -y) for x, y in reversed(half)))
    assert x < -25 and abs(y) < 2


def test_depth_that_has_a_hole_reports_it_as_no_free_table():
    depth = np.full((480, 640), 0.4, np.float32)
    camera = Camera(640, 480, 600, 600, 319.5, 239.5)
    assert not DepthTable.of(camera, depth).overview([]).unclaimed
    depth[200:230, 200:400] = np.nan
    (hole,) = DepthTable.of(camera, depth).overview([]).unclaimed
    assert hole.height == 0 and np.ptp(hole.corners[:, 0]) == pytest.approx(0.133, abs=0.005)
