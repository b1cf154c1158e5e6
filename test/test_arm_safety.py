"""Faults at every step of a pick. The toy robot itself asserts the properties, on each command."""

import itertools

import numpy as np
import pytest
from toy_robot import SETTINGS, ToyObject, ToyRobot


def lasting(kind):
    def inject(robot, pick):
        end = robot.now + 9
        robot.fault = lambda now: kind if now < end else None

    return inject


def stale_then_cancel(robot, pick):
    """The arm goes on for nearly a second after its last joint state."""
    robot.fault = lambda now: "silent"
    robot.advance(0.8)
    pick.step(robot.now)
    pick.cancel()


FAULTS = {
    "cancel": lambda robot, pick: pick.cancel(),
    "stale joints and a cancel": stale_then_cancel,
    "silent": lasting("silent"),
    "stuck": lasting("stuck"),
    "jammed": lasting("jammed"),
    "rejected": lambda robot, pick: setattr(robot, "failure", "rejected"),
    "clock jump": lambda robot, pick: setattr(robot, "clock_offset", -50.0),
}


def fresh_robot(can_cancel):
    settings = SETTINGS.model_copy(update={"look_poses": SETTINGS.look_poses[:5]})
    robot = ToyRobot(ToyObject("M20", 0.2), settings=settings, can_cancel=can_cancel)
    robot.now = 100.0
    return robot


@pytest.mark.slow
@pytest.mark.parametrize("can_cancel", [True, False], ids=["action", "topics"])
@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_at_any_step_breaks_no_limit_and_grasps_no_swapped_object(fault, can_cancel):
    states = set()
    # Every step for a cancel. The others last, so each covers the steps after it too.
    for at in itertools.count(0, 1 if fault == "cancel" and can_cancel else 6):
        robot, steps = fresh_robot(can_cancel), itertools.count()

        def interrupt(pick, robot=robot, steps=steps, at=at):
            if next(steps) == at and not pick.report.outcome:
                states.add(pick.report.state)
                FAULTS[fault](robot, pick)

        robot.pick(interrupt=interrupt)
        if next(steps) <= at + 1 and robot.objects[0].on_tray and not robot.stops and at > 150:
            break
        robot.fault = lambda now: None
        robot.advance(0.3)
        (thing,), closings = robot.objects, len(robot.closings)
        was_taken = thing.on_tray or robot.robot.tray.in_hand
        if not was_taken:
            thing.verdicts = ["unknown"]  # someone has put a carrot in its place
        assert robot.pick().outcome == "done", f"after a fault at step {at}"
        assert len(robot.closings) == closings and robot.held is None
        assert was_taken or not thing.on_tray
        thing.verdicts = [""]
        robot.pick()
        assert thing.on_tray, f"after a fault at step {at}"
    assert states == {"looking", "grasping", "placing"}


def test_slow_finger_readings_are_not_taken_for_a_closed_gripper():
    robot = ToyRobot(ToyObject("M20", 0.0, width=0.05, slippery=True))
    fingers_when_lifting = []

    def watch(pick):
        if robot.closings and robot.is_moving and robot.tip[2] < -0.025:
            fingers_when_lifting.append(robot.finger)

    report = robot.pick(max_objects=1, interrupt=watch)
    assert fingers_when_lifting[0] == 0
    assert not report.picked and [why for _, why in report.skipped] == ["grasp_failed"]


def test_an_arm_on_its_end_stops_is_brought_inside_the_limits_slowly():
    robot = ToyRobot(ToyObject("M20", 0.0))
    robot.joints = np.zeros(5)
    assert len(robot.pick().picked) == 1


def test_a_restarted_node_closes_nothing_to_find_out_what_it_holds():
    robot = ToyRobot(ToyObject("M20", 0.0))
    robot.pick(interrupt=lambda pick: pick.report.state == "placing" and pick.cancel())
    robot.restart()
    report = robot.pick()
    assert report.outcome == "arm_fault" and "empty_tray" in report.message and robot.held
    finished = ToyRobot(ToyObject("M20", 0.0), ToyObject("M30", 0.4))
    finished.pick(["M20"])
    finished.restart()
    assert len(finished.pick().picked) == 1
