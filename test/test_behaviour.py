import math
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from toy_robot import SETTINGS, ToyObject, ToyRobot

from uq_perception.behaviour.grasp import plan_release
from uq_perception.behaviour.settings import BehaviourSettings
from uq_perception.behaviour.youbot import kinematics

GATE = BehaviourSettings().gate
REASONS = st.lists(st.sampled_from(["unknown", "ambiguous", "wrong_size", "invalid", "new"]))
OBJECTS = st.builds(
    SimpleNamespace,
    label=st.sampled_from(["M20", "M30", "CONTAINER_BOX_RED", ""]),
    confidence=st.floats() | st.floats(0, 1),
    entropy=st.floats(),
    uncertain=st.booleans(),
    reasons=st.just([]) | REASONS,
)


@settings(max_examples=1000)
@given(OBJECTS, st.lists(st.sampled_from(["M20", "CONTAINER_BOX_RED"])))
def test_the_gate_grants_exactly_the_unflagged_wanted_and_sane(found, requested):
    unflagged = not found.uncertain and not found.reasons
    wanted = found.label in ("M20", "M30") and (not requested or found.label in requested)
    sane = 0 < found.confidence <= 1 and math.isfinite(found.entropy)
    assert (GATE.reason(found, requested) == "accepted") == (unflagged and wanted and sane)


@pytest.mark.parametrize(
    ("frame_ok", "stamp", "reason"),
    [
        (True, 99.9, None),
        (True, 99, "stale"),
        (True, 101, "bad_stamp"),
        (True, 0, "bad_stamp"),
        (True, math.nan, "bad_stamp"),
        (False, 100, "invalid"),
    ],
)
def test_only_fresh_frames_are_trusted(frame_ok, stamp, reason):
    assert GATE.frame_problem(frame_ok, stamp, now=100) == reason


@given(st.floats(0.2, 0.3), st.floats(-2.9, 2.9), st.floats(-0.04, 0), st.floats(-4, 4))
def test_inverse_kinematics_reaches_the_table_inside_the_limits(reach, bearing, z, yaw):
    position = np.array([0.024 + reach * math.cos(bearing), reach * math.sin(bearing), z])
    joints = kinematics.inverse(position, yaw, 0.096, max_tilt=0.14)
    hand = kinematics.forward(joints)
    assert kinematics.within_limits(joints)
    assert (hand @ [0, 0, 0.096, 1])[:3] == pytest.approx(position, abs=1e-6)
    assert hand[2, 2] < -0.99 and abs(hand[:2, 1] @ [math.cos(yaw), math.sin(yaw)]) < 0.02


def test_every_default_tray_slot_is_in_reach():
    assert all(
        plan_release(slot, height, SETTINGS) for slot in SETTINGS.slots for height in (0.008, 0.03)
    )


def test_it_picks_what_was_asked_for_and_says_why_not_the_rest():
    robot = ToyRobot(
        ToyObject("M20", 0.0),
        ToyObject("M20", 0.3, ["unknown"]),
        ToyObject("M30", -0.3),
        ToyObject("M20", 0.6, width=0.09),
        ToyObject("M20", -0.6, reach=0.42),
        ToyObject("M20", 0.9, slippery=True),
        ToyObject("M20", -0.9),
    )
    report = robot.pick(["M20"])
    assert (report.outcome, len(report.picked)) == ("done", 2)
    assert [thing.on_tray for thing in robot.objects] == [True] + [False] * 5 + [True]
    reasons = [reason for _, reason in report.skipped]
    assert reasons == ["unknown", "not_requested", "too_wide", "unreachable", "grasp_failed"]


@pytest.mark.parametrize(
    ("verdicts", "picked"),
    [
        (["ambiguous", "", ""], True),
        (["ambiguous", "", "ambiguous", ""], False),
        (["ambiguous", "ambiguous", ""], False),
        (["ambiguous", "unknown", ""], False),
        (["unknown", ""], False),
    ],
)
def test_second_looks_are_not_second_chances(verdicts, picked):
    robot = ToyRobot(ToyObject("M20", 0.0, verdicts))
    robot.pick()
    assert robot.objects[0].on_tray == picked
    assert len(robot.poses) <= len(SETTINGS.looks) + len(SETTINGS.second_looks)


@settings(max_examples=40)
@given(
    st.lists(
        st.tuples(
            st.sampled_from(["M20", "M30"]),
            st.lists(st.sampled_from(["", "", "ambiguous", "unknown"]), min_size=1, max_size=4),
        ),
        max_size=3,
    ),
    st.none() | st.floats(0, 20),
)
def test_any_pick_ends_and_takes_only_what_was_never_unknown(things, camera_dies_at):
    robot = ToyRobot(
        *(ToyObject(label, 0.3 * i, verdicts) for i, (label, verdicts) in enumerate(things))
    )
    robot.blind = lambda now: camera_dies_at is not None and now > camera_dies_at
    report = robot.pick(["M20"])
    assert report.outcome in ("done", "no_perception")
    assert len(report.picked) == sum(thing.on_tray for thing in robot.objects)
    for thing in robot.objects:
        if thing.on_tray:
            assert thing.label == "M20" and "unknown" not in thing.said and thing.said[-1] == ""
        elif camera_dies_at is None:
            assert thing.label != "M20" or any(thing.said)


def test_work_resumes_when_perception_is_back():
    robot = ToyRobot(ToyObject("M20", 0.0), ToyObject("M20", 0.4))
    robot.blind = lambda now: 3 < now < 25
    assert len(robot.pick().picked) == 2
    assert not [start for start in robot.grasp_starts if 3.5 < start < 25]


@pytest.mark.parametrize("fault", ["stuck", "silent"])
def test_an_arm_that_does_not_follow_is_told_to_hold(fault):
    robot = ToyRobot(ToyObject("M20", 0.3))
    robot.fault = lambda now: fault if now > 2.5 else None
    assert robot.pick().outcome == "arm_fault"
    assert robot.now < 7 and robot.commands[-1].positions.tolist() == [robot.arm.joints.tolist()]


def test_a_cancel_holds_the_arm_and_the_next_goal_finishes_the_placing():
    robot = ToyRobot(ToyObject("M20", 0.0))
    assert robot.pick(cancel_when=lambda report: report.state == "placing").outcome == "cancelled"
    assert robot.commands[-1].positions.tolist() == [robot.arm.joints.tolist()] and robot.held
    assert len(robot.pick().picked) == 1 and robot.objects[0].on_tray


def test_it_stops_at_max_objects_and_at_a_full_tray():
    robot = ToyRobot(*(ToyObject("M20", bearing) for bearing in (0, 0.3, 0.6)))
    assert len(robot.pick(max_objects=1).picked) == 1
    robot.load.slots_used = len(SETTINGS.slots) - 1
    report = robot.pick()
    assert (report.outcome, len(report.picked), robot.held) == ("tray_full", 1, None)


def test_joints_are_interpolated_to_the_images_stamp():
    arm = ToyRobot().arm
    for stamp in (1.0, 2.0):
        arm.observe(stamp, dict.fromkeys(kinematics.ARM_JOINTS, stamp))
    assert arm.joints_at(1.25) == pytest.approx([1.25] * 5)
    assert arm.joints_at(0.5) is None and arm.joints_at(2.5) is None
