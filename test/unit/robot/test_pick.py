import itertools
import math
from dataclasses import replace

import numpy as np
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from toy_robot import LOWER, SETTINGS, TABLE, UPPER, ToyObject, ToyRobot, changed

from uq_perception.robot.corrections import corrections
from uq_perception.robot.grasp import GraspPlanner
from uq_perception.robot.observations import ObservedFrame
from uq_perception.robot.youbot import kinematics


@given(st.floats(0.2, 0.3), st.floats(-2.85, 2.9), st.floats(-0.04, 0), st.floats(-4, 4))
def test_inverse_kinematics_reaches_the_table_inside_the_limits(reach, bearing, z, yaw):
    position = np.array([0.024 + reach * math.cos(bearing), reach * math.sin(bearing), z])
    joints = kinematics.inverse(position, yaw, 0.096, max_tilt=0.14)
    hand = kinematics.forward(joints)
    assert ((joints > LOWER) & (joints < UPPER)).all()
    assert (hand @ [0, 0, 0.096, 1])[:3] == pytest.approx(position, abs=1e-6)
    assert hand[2, 2] < -0.99 and abs(hand[:2, 1] @ [math.cos(yaw), math.sin(yaw)]) < 0.02


def test_every_default_pose_and_slot_is_inside_the_drivers_limits():
    assert not corrections(GraspPlanner(kinematics, SETTINGS))


def test_what_the_driver_cannot_do_comes_with_a_corrected_line_that_it_can():
    wrong = {
        "driver": "topics",
        "carry_pose": (2.967, 1.309, -1.326, 3.55, 2.923),
        "tray_slots": (-0.227, -0.067, -0.02, -0.9, 0, 0),
    }
    found = corrections(GraspPlanner(kinematics, changed(**wrong)))
    lines = yaml.safe_load("\n".join(text.split("`")[1] for text in found))
    assert lines.keys() == wrong.keys()
    assert lines["tray_slots"] == pytest.approx(wrong["tray_slots"][:3], abs=0.02)
    assert not corrections(GraspPlanner(kinematics, changed(**lines)))


def test_with_no_height_the_grasp_takes_the_classs_or_is_skipped():
    robot = ToyRobot(
        ToyObject("S40_40_B", 0.0, height=0.04, has_height=False),
        ToyObject("mine", 0.4, has_height=False),
    )
    progress = robot.pick()
    assert [tip[2] - TABLE for tip in robot.closings] == pytest.approx([0.02], abs=0.001)
    assert [reason for _, reason in progress.skipped] == ["no_height"]


def test_what_was_flagged_before_the_goal_is_not_picked_on_one_lucky_score():
    robot = ToyRobot(ToyObject("M20", 0.0, ["unknown"]))
    robot.pick()
    robot.objects[0].verdicts, robot._scores = [""], iter([-1] * 10**4)
    assert [reason for _, reason in robot.pick().skipped] == ["flagged_before"]


def test_it_picks_what_was_asked_for_and_says_why_not_the_rest():
    robot = ToyRobot(
        ToyObject("M20", 0.0),
        ToyObject("M20", 0.3, ["unknown"]),
        ToyObject("M30", -0.3),
        ToyObject("M20", 0.72, width=0.09, length=0.09),
        ToyObject("M20", -0.6, reach=0.42),
        ToyObject("M20", 1.15, slippery=True),
        ToyObject("M20", -0.9),
    )
    progress = robot.pick(["M20"])
    assert (progress.outcome, len(progress.picked)) == ("done", 2)
    assert [thing.on_tray for thing in robot.objects] == [True] + [False] * 5 + [True]
    reasons = [reason for _, reason in progress.skipped]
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


@pytest.mark.parametrize("first_taken_for", ["M30", "M20"])
@pytest.mark.parametrize(("later", "picked"), [([""], True), (["", "wrong_size"], False)])
def test_a_wrong_size_is_a_vote_against_any_label(first_taken_for, later, picked):
    robot = ToyRobot(nut := ToyObject("M20", 0.0, ["wrong_size", *later]))

    def misname(frame):
        objects = [replace(o, label=first_taken_for) if o.uncertain else o for o in frame.objects]
        return replace(frame, objects=tuple(objects))

    robot.alter = misname
    progress = robot.pick()
    assert nut.on_tray == picked
    if picked:
        assert len(robot.poses) >= 3  # two looks for it, against the one
    else:
        assert [reason for _, reason in progress.skipped] == ["wrong_size"]


@pytest.mark.parametrize(("flickers_everywhere", "picked"), [(False, True), (True, False)])
def test_what_the_finder_sees_only_now_and_then_gets_another_look(flickers_everywhere, picked):
    robot, frames = ToyRobot(nut := ToyObject("M20", 0.0)), itertools.count()

    def flicker(frame):
        is_usual_pose = any(np.allclose(robot.joints, pose, atol=0.02) for pose in SETTINGS.looks)
        is_missed = next(frames) % 2 and (is_usual_pose or flickers_everywhere)
        return replace(frame, objects=()) if is_missed else frame

    robot.alter = flicker
    progress = robot.pick()
    assert nut.on_tray == picked
    assert [reason for _, reason in progress.skipped] == ([] if picked else ["changed"])


@settings(max_examples=25)
@given(
    st.lists(
        st.tuples(
            st.sampled_from(["M20", "M30"]),
            st.lists(st.sampled_from(["", "", "ambiguous", "unknown"]), min_size=1, max_size=4),
        ),
        max_size=3,
    ),
    st.none() | st.floats(0, 60),
)
def test_any_pick_ends_and_takes_only_what_was_never_unknown(things, camera_dies_at):
    robot = ToyRobot(
        *(ToyObject(label, 0.3 * i, verdicts) for i, (label, verdicts) in enumerate(things))
    )
    robot.blind = lambda now: camera_dies_at is not None and now > camera_dies_at
    progress = robot.pick(["M20"])
    assert progress.outcome in ("done", "no_perception")
    assert len(progress.picked) == sum(thing.on_tray for thing in robot.objects)
    for thing in robot.objects:
        if thing.on_tray:
            assert thing.label == "M20" and "unknown" not in thing.said and thing.said[-1] == ""
        elif camera_dies_at is None:
            assert thing.label != "M20" or any(thing.said)


def test_work_resumes_when_perception_is_back():
    robot = ToyRobot(ToyObject("M20", 0.0), ToyObject("M20", 0.4))
    robot.blind = lambda now: 3 < now < 45
    assert len(robot.pick().picked) == 2
    assert not [start for start in robot.grasp_starts if 3.5 < start < 45]


def test_it_stops_at_max_objects_and_at_a_full_tray():
    robot = ToyRobot(*(ToyObject("M20", bearing) for bearing in (0, 0.3, 0.6)))
    assert len(robot.pick(max_objects=1).picked) == 1
    robot.robot.tray.slots_used = len(SETTINGS.slots) - 1
    progress = robot.pick()
    assert (progress.outcome, len(progress.picked), robot.held) == ("tray_full", 1, None)


def test_what_an_earlier_model_accepted_is_not_grasped():
    nut = ToyObject("M20", 0.2)
    robot = ToyRobot(nut)

    def swap(pick):
        if pick.progress.state == "grasping":
            nut.verdicts, robot.model_id = ["unknown"], "taught"
            frame = ObservedFrame(robot.now, "camera", True, (), robot.model_id)
            pick.see(robot.gate.decide(frame, robot.now, robot.settings))

    progress = robot.pick(interrupt=swap)
    assert robot.grasp_starts and not robot.closings
    assert [reason for _, reason in progress.skipped] == ["unknown"]
