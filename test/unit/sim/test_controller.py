"""The simulated youBot controller has the real one's habits, as its source gives them."""

import numpy as np
import pytest

from uq_perception.robot.trajectory import Trajectory
from uq_perception.sim.controller import YouBotController
from uq_perception.sim.touches import Touches

START = np.array([2.967, 1.484, -2.112, 3.098, 2.923])
TURN = np.array([0.3, 0, 0, 0, 0])


def goal(times, *points):
    return Trajectory(np.array(times), np.array(points), *np.zeros((2, len(points), 5)))


def run(controller, trajectory, seconds, now=0.0, joints=START):
    """The joints each millisecond, with ideal motors, and the top speed that was commanded."""
    controller.follow(trajectory, now, joints)
    path, top = [joints], 0.0
    for step in range(round(seconds * 1000)):
        speeds = controller.speeds(now + step / 1000, 0.001, path[-1], path[-1])
        path.append(path[-1] + speeds / 1000)
        top = max(top, np.abs(speeds).max())
    return np.array(path), top


@pytest.mark.parametrize(("first", "lunges"), [(0.0, False), (0.001, True), (0.1, True)])
def test_only_a_first_point_at_time_zero_keeps_it_from_the_folded_pose(first, lunges):
    controller = YouBotController()
    for now in (0.0, 5.0):  # at start-up, and after a cancel
        _, top = run(controller, goal([first, 1], START, START + TURN), 0.2, now)
        assert top > 25 if lunges else top == 0
        controller.cancel()


def test_it_starts_from_the_last_spline_and_not_from_the_joints():
    controller = YouBotController()
    run(controller, goal([0, 0.1], START, START), 0.3)
    controller.follow(goal([1], START + TURN), 5.0, START + TURN)
    assert controller.speeds(5.0, 0.001, START + TURN, START + TURN) == pytest.approx(-2 * TURN)


def test_it_runs_a_segment_late_and_stops_short_when_the_time_is_over():
    path, _ = run(YouBotController(), goal([0, 1], START, START + TURN), 3)
    turned = path[:, 0] - START[0]
    assert turned[1000] == 0 and 0.1 < turned[2002] == turned[-1] < 0.2


def test_every_contact_but_the_closing_fingers_on_what_they_grasp_is_a_touch():
    touches = Touches()
    touches.note({1}, set(), is_closing=False)  # a finger lands, and nothing is ever held
    touches.note({2, 3}, set(), is_closing=True)
    touches.note({2}, {2}, is_closing=True)
    touches.note({2}, set(), is_closing=False)  # letting go
    assert (touches.count, touches.grasped) == (2, {2})
