"""The arm behind the youBot's lagging controller, and a gripper that may only count its steps."""

import itertools
from pathlib import Path

import numpy as np
import pytest
from toy_robot import SETTINGS, STOCK_GAINS, TABLE, TICK, ToyObject, ToyRobot, changed

from uq_perception.robot.arm import ArmFaultError
from uq_perception.robot.youbot import kinematics

# The second is the driver's other file.
TRUE_GAINS = [STOCK_GAINS, (20,) * 5, None]
STOCK_P = (2, 2, 8, 8, 10)


def reasons(progress):
    return [reason for _, reason in progress.skipped]


def cancel_while(state):
    return lambda pick: pick.progress.state == state and pick.cancel()


@pytest.mark.parametrize("gains", TRUE_GAINS, ids=str)
@pytest.mark.parametrize("reach", [0.21, 0.29])
def test_with_default_settings_the_fingers_come_straight_down_whatever_the_gains(gains, reach):
    nut = ToyObject("M20", 0.5, reach=reach)
    robot = ToyRobot(nut, gains=gains)
    assert robot.pick(max_objects=1).picked and nut.on_tray
    low = np.array([tip for tip in robot.trail if tip[0] > 0 and tip[2] < TABLE + 0.04])
    # Half of the 5 mm that the fingers keep from an object beside a neighbour.
    assert np.linalg.norm(low[:, :2] - nut.position[:2], axis=1).max() < 0.0025
    assert robot.top_speed <= 1.5 * SETTINGS.joint_speed * 1.02


@pytest.mark.parametrize(
    ("gains", "stated", "peak"),
    [(STOCK_GAINS, STOCK_P, 0.75), ((20,) * 5, (20,) * 5, 1.5), (None, STOCK_P, 1.5)],
    ids=["stock", "stated", "ros2_control"],
)
def test_a_high_joint_speed_is_held_to_what_the_driver_can_follow(gains, stated, peak):
    settings = changed(joint_speed=1.0, joint_gains=stated)
    robot = ToyRobot(ToyObject("M20", 0.2), settings=settings, gains=gains)
    assert robot.pick(max_objects=1).picked and robot.top_speed == pytest.approx(peak, rel=0.05)


def test_gains_that_are_stated_too_high_stop_the_arm_and_are_named():
    robot = ToyRobot(ToyObject("M20", 0.6), settings=changed(joint_speed=1.0, joint_gains=[20] * 5))
    progress = robot.pick()
    assert progress.outcome == "arm_fault" and "joint_gains" in progress.message
    assert not robot.closings


def test_an_arm_on_its_end_stops_is_brought_inside_the_limits_slowly():
    robot = ToyRobot(ToyObject("M20", 0.0), gains=(20,) * 5)
    robot.joints = np.zeros(5)
    assert len(robot.pick(max_objects=1).picked) == 1 and robot.top_speed < 0.8


@pytest.mark.parametrize("fault", ["stuck", "silent"])
def test_an_arm_that_does_not_follow_is_told_to_hold(fault):
    robot, since = ToyRobot(ToyObject("M20", 0.3)), []
    robot.fault = lambda now: fault if since else None
    progress = robot.pick(interrupt=lambda _: robot.is_moving and since.append(robot.now))
    assert progress.outcome == "arm_fault" and robot.now < since[0] + 1.5 and robot.stops == 1


@pytest.mark.parametrize("joint", range(5))
@pytest.mark.parametrize("stated", [{}, {"joint_gains": STOCK_P}], ids=["default", "an old file"])
def test_a_blocked_joint_is_stopped_once_it_is_commanded_a_radian_a_second(joint, stated):
    robot = ToyRobot(settings=changed(**stated))
    arm, goal = robot.robot.arm, robot.joints + np.eye(5)[joint] * (-1 if joint == 3 else 1)
    robot.advance(1)
    robot.fault = lambda now: "stuck"
    with pytest.raises(ArmFaultError, match="blocked"):
        for _ in itertools.chain(arm.connect(robot.settings), arm.move([[goal]], 0.5)):
            robot.advance()
            arm.now = robot.now
    # A reading is up to a tick old, and the move's start is known to within another.
    gained_until_noticed = STOCK_GAINS[joint] * 0.75 * 2 * TICK
    assert 0.9 < robot.top_speed < 1 + gained_until_noticed


def test_fingers_that_the_driver_never_names_are_named_with_the_cure():
    robot = ToyRobot(ToyObject("M20", 0.0))
    observe = robot.robot.arm.log.observe
    robot.robot.arm.log.observe = lambda stamp, positions: observe(
        stamp, {name: positions[name] for name in kinematics.ARM_JOINTS}
    )
    message = robot.pick().message
    assert "gripper_finger_joint_l" in message and "publish the fingers" in message


def test_joints_are_interpolated_to_the_images_stamp():
    log = ToyRobot().robot.arm.log
    for stamp in (1.0, 2.0):
        log.observe(stamp, dict.fromkeys(kinematics.ARM_JOINTS, stamp))
    assert log.at(1.25) == pytest.approx([1.25] * 5)
    assert log.at(0.5) is None and log.at(2.5) is None


@pytest.mark.parametrize("gap_mm", [11, 12, 26, 29, 43, 50])
def test_the_fingers_are_never_sent_past_their_stroke(gap_mm):
    settings = changed(gripper_stroke=0.0115, gripper_gap=gap_mm / 1000)
    robot = ToyRobot(
        ToyObject("M20", 0.0, width=gap_mm / 1000 + 0.015, length=0.09), settings=settings
    )
    robot.pick(interrupt=lambda pick: robot.closings and pick.cancel())
    assert robot.closings  # and the toy robot has checked each command


@pytest.mark.parametrize("has_feedback", [False, True])
def test_a_grasp_that_reads_as_empty_is_never_dropped_from_a_height(has_feedback):
    nut = ToyObject("M20", 0.0)
    robot = ToyRobot(nut, settings=changed(gripper_feedback=has_feedback), counts_steps=True)
    progress = robot.pick()
    assert robot.releases and max(tip[2] for tip in robot.releases) < TABLE + 0.04
    assert (nut.on_tray, len(progress.picked)) == ((False, 0) if has_feedback else (True, 1))


@pytest.mark.parametrize("has_feedback", [False, True])
def test_a_failed_grasp_is_not_reported_as_picked(has_feedback):
    thing, fingers_when_lifting = ToyObject("M20", 0.0, width=0.05, slippery=True), []
    robot = ToyRobot(
        thing, settings=changed(gripper_feedback=has_feedback), counts_steps=not has_feedback
    )

    def watch(pick):
        if robot.robot.tray.in_hand and robot.is_moving:
            fingers_when_lifting.append(robot.finger)

    progress = robot.pick(max_objects=1, interrupt=watch)
    assert (
        not progress.picked and reasons(progress) == ["grasp_failed"] and len(robot.closings) == 2
    )
    assert has_feedback or fingers_when_lifting[0] == 0  # slow readings were not taken for the end


def test_a_cancel_holds_the_arm_and_the_next_goal_finishes_the_placing():
    robot = ToyRobot(ToyObject("M20", 0.0))
    assert robot.pick(interrupt=cancel_while("placing")).outcome == "cancelled"
    robot.advance()
    assert robot.held and not robot.is_moving
    assert len(robot.pick().picked) == 1 and robot.objects[0].on_tray


def test_a_restarted_node_puts_nothing_on_an_occupied_slot():
    robot = ToyRobot(ToyObject("M20", 0.0), ToyObject("M30", 0.4), file=Path("tray.json"))
    robot.pick(["M20"], max_objects=1)
    robot.restart()
    robot.pick(max_objects=1)
    first, second = robot.releases
    assert np.linalg.norm(first - second) > 0.05


@pytest.mark.parametrize("memory", ["kept", "damaged", "none, and measured fingers"])
def test_a_node_that_restarts_with_something_in_its_hand_asks_for_help(memory):
    file = None if "none" in memory else Path("tray.json")
    robot = ToyRobot(
        ToyObject("M20", 0.0), ToyObject("M30", 0.4), counts_steps=bool(file), file=file
    )
    robot.pick(interrupt=cancel_while("placing"))
    if memory == "damaged":
        file.write_text("{")
    robot.restart()
    moves = len(robot.trail)
    progress = robot.pick()
    assert progress.outcome == "arm_fault" and "empty_tray" in progress.message and robot.held
    assert np.ptp(robot.trail[moves - 1 :], axis=0).max() < 0.002


def test_emptying_the_tray_also_clears_what_it_believes_is_in_the_gripper():
    nut = ToyObject("M20", 0.0)
    robot = ToyRobot(nut, file=Path("tray.json"))
    robot.pick(interrupt=cancel_while("placing"))
    nut.on_tray, robot.held = True, None  # someone takes it away
    robot.robot.tray.empty()
    states = set()
    assert not robot.pick(interrupt=lambda pick: states.add(pick.progress.state)).picked
    robot.restart()
    assert robot.pick().outcome == "done" and states == {"looking"}


def test_a_tray_that_cannot_be_written_down_stops_the_goal():
    Path("home").touch()
    robot = ToyRobot(ToyObject("M20", 0.0), file=Path("home/tray.json"))
    assert "ROS_HOME" in robot.pick().message and not robot.trail
