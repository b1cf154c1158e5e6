"""Faults all through a pick. The toy robot itself asserts the properties, at each step."""

import itertools

import pytest
from toy_robot import SETTINGS, STOCK_GAINS, ToyObject, ToyRobot, changed


def lasting(kind, seconds=9):
    def inject(robot, pick):
        end = robot.now + seconds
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
    "caught and let go": lasting("stuck", 0.4),
    "jammed": lasting("jammed"),
    "rejected": lambda robot, pick: setattr(robot, "failure", "rejected"),
    "clock jump": lambda robot, pick: setattr(robot, "clock_offset", -50.0),
}
SHORT = changed(look_poses=SETTINGS.look_poses[:5], tray_slots=SETTINGS.tray_slots[-6:])


def fresh_robot(gains):
    robot = ToyRobot(ToyObject("M20", 0.2), settings=SHORT, gains=gains)
    robot.now = 100.0
    return robot


def moments(gains, stride):
    """Evenly spaced steps of a pick, and the step at which each of its commands is given."""
    robot, commands, steps = fresh_robot(gains), [], []
    for name in ("follow", "move_fingers"):
        command = getattr(robot, name)
        setattr(robot, name, lambda value, c=command: (commands.append(len(steps)), c(value)))
    assert robot.pick(interrupt=steps.append).picked
    return sorted({*commands, *range(0, len(steps) - 1, stride)})


@pytest.mark.slow
@pytest.mark.parametrize(
    ("fault", "gains"), [*((fault, STOCK_GAINS) for fault in FAULTS), ("cancel", None)], ids=str
)
def test_a_fault_at_any_moment_breaks_no_limit_and_grasps_no_swapped_object(fault, gains):
    states = set()
    for at in moments(gains, stride=23 if (fault, gains) == ("cancel", STOCK_GAINS) else 67):
        robot, steps = fresh_robot(gains), itertools.count()

        def interrupt(pick, robot=robot, steps=steps, at=at):
            if next(steps) == at:
                states.add(pick.progress.state)
                FAULTS[fault](robot, pick)

        robot.pick(interrupt=interrupt)
        robot.fault = lambda now: None
        robot.advance(0.3)
        (thing,), closings = robot.objects, len(robot.closings)
        was_taken = thing.on_tray or robot.robot.tray.in_hand or robot.tip[0] < 0
        if not was_taken:
            thing.verdicts = ["unknown"]  # someone has put a carrot in its place
        assert robot.pick().outcome == "done", f"after a fault at step {at}"
        assert len(robot.closings) == closings and robot.held is None
        assert bool(was_taken) == thing.on_tray, f"after a fault at step {at}"
        if not was_taken:
            thing.verdicts = [""]
            robot.pick()
            assert thing.on_tray, f"after a fault at step {at}"
    assert states == {"looking", "grasping", "placing"}
