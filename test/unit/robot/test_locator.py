"""The arm acts only on poses that it has good reason to believe."""

from dataclasses import replace

import numpy as np
import pytest
from toy_robot import SETTINGS, ToyObject, ToyRobot, changed

from uq_perception.geometry.poses import to_quaternion, transform
from uq_perception.robot.settings import BehaviourSettings
from uq_perception.sim.mjcf import CAMERA_MOUNT

UNMEASURED = changed(camera_mount=BehaviourSettings().camera_mount, perception_timeout=3.0)
ONLY_FROM_THE_SIDE = ["unseen", ""]


def with_tf(robot, state=lambda: "live"):
    """Publishes the wrist camera's pose at each step."""
    poses = []

    def publish(_pick):
        if state() == "live" or not poses:
            poses.append(robot.hand @ transform(*CAMERA_MOUNT))
        if state() != "silent":
            pose = (*poses[-1][:3, 3], *to_quaternion(poses[-1][:3, :3]))
            robot.robot.locator.transforms.add("arm_link_0", "camera", robot.now, pose, False)

    return publish


@pytest.mark.parametrize(
    ("frame_id", "links", "picked"),
    [
        ("arm_link_0", [], True),
        ("base_link", [("base_link", "arm_link_0")], True),
        ("camera", [("base_link", "arm_link_0")], True),  # by camera_mount
        ("base_link", [("odom", "base_link")], False),
        ("base_link", [], False),  # which is no camera's frame, so camera_mount cannot place it
    ],
)
def test_a_poses_frame_decides_how_it_is_placed(frame_id, links, picked):
    robot = ToyRobot(ToyObject("M20", 0.2))
    robot.frame_id = frame_id
    for parent, child in links:
        robot.robot.locator.transforms.add(parent, child, 0, (0, 0, 0, 0, 0, 0, 1), is_static=True)
    progress = robot.pick(max_objects=1)
    assert robot.objects[0].on_tray == picked
    assert picked or (progress.skipped[0][1] == "no_pose" and "'base_link'" in progress.message)


def test_the_arm_does_not_move_on_a_mount_that_nobody_gave():
    robot = ToyRobot(ToyObject("M20", 0.2), settings=UNMEASURED)
    robot.joints = SETTINGS.looks[1]
    progress = robot.pick()
    assert progress.outcome == "no_perception" and "hand-eye" in progress.message
    assert not robot.trail
    assert robot.pick(max_objects=1, interrupt=with_tf(robot)).picked


@pytest.mark.parametrize(("fault", "said"), [("silent", "/tf has"), ("repeating", "joint states")])
def test_tf_that_stops_or_repeats_an_old_pose_ends_the_goal(fault, said):
    robot = ToyRobot(ToyObject("M20", 0.7, ONLY_FROM_THE_SIDE), settings=UNMEASURED)
    progress = robot.pick(interrupt=with_tf(robot, lambda: fault if robot.trail else "live"))
    assert progress.outcome == "no_perception" and said in progress.message
    assert not robot.grasp_starts


def test_results_that_lose_their_poses_end_the_goal():
    """As when /tf stops for a perception node with a `target_frame`."""
    robot = ToyRobot(ToyObject("M20", 0.7, ONLY_FROM_THE_SIDE))
    robot.alter = lambda f: replace(f, camera=None, overview=None, objects=()) if robot.trail else f
    assert robot.pick().outcome == "no_perception"


def test_a_mount_that_tilts_the_table_is_refused():
    tilted = (*CAMERA_MOUNT[:3], *to_quaternion(np.eye(3)))
    robot = ToyRobot(ToyObject("M20", 0.0), settings=changed(camera_mount=tilted))
    assert "slope" in robot.pick().message and not robot.grasp_starts


@pytest.mark.parametrize("is_frozen", [False, True])
def test_a_picture_may_repeat_only_while_the_arm_stands_still(is_frozen):
    robot, frames = ToyRobot(ToyObject("M20", 0.7, ONLY_FROM_THE_SIDE)), {}

    def repeated(frame):
        if robot.is_moving and not is_frozen:
            return frame
        first = frames.setdefault(is_frozen or (len(robot.poses), len(robot.closings)), frame)
        return replace(first, stamp=frame.stamp)

    robot.alter = repeated
    progress = robot.pick(max_objects=1)
    assert (progress.outcome, len(progress.picked)) == (
        ("no_perception", 0) if is_frozen else ("done", 1)
    )
    assert ("frozen" in progress.message) == is_frozen
