import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from uq_perception.robot.gate import Gate, idle_patterns
from uq_perception.robot.observations import Observation, ObservedFrame
from uq_perception.robot.settings import BehaviourSettings

SETTINGS = BehaviourSettings()
REASONS = st.lists(st.sampled_from(["unknown", "ambiguous", "wrong_size", "glare", "new"]))
OBJECTS = st.builds(
    Observation,
    id=st.just(1),
    label=st.sampled_from(["M20", "M30", "CONTAINER_BOX_RED", ""]),
    confidence=st.floats() | st.floats(0, 1),
    entropy=st.floats(),
    uncertain=st.booleans(),
    reasons=st.just(()) | REASONS.map(tuple),
    scored_at=st.just(0),
)


def nut(reason="", score="", id=1):
    return Observation(id, "M20", 0.9, 0.1, bool(reason), (reason,) * bool(reason), hash(score))


def decided(gate, *objects, stamp=100.0, now=100.0, ok=True):
    return gate.decide(ObservedFrame(stamp, "camera", ok, objects), now, SETTINGS).reasons


@settings(max_examples=1000)
@given(OBJECTS)
def test_at_first_sight_it_grants_exactly_the_unflagged_graspable_and_sane(found):
    unflagged = not found.uncertain and not found.reasons
    sane = 0 < found.confidence <= 1 and math.isfinite(found.entropy)
    expected = unflagged and sane and found.label in ("M20", "M30")
    assert (decided(Gate(), found) == ["accepted"]) == expected


@pytest.mark.parametrize(
    ("ok", "stamp", "reason"),
    [
        (True, 99.9, "accepted"),
        (True, 99, "stale"),
        (True, 101, "bad_stamp"),
        (True, 0, "bad_stamp"),
        (True, math.nan, "bad_stamp"),
        (False, 100, "invalid"),
    ],
)
def test_only_fresh_frames_are_trusted(ok, stamp, reason):
    assert decided(Gate(), nut(), stamp=stamp, ok=ok) == [reason]


@pytest.mark.parametrize("flag", ["unknown", "ambiguous", "cut_off", "glare", "blurred"])
def test_one_lucky_score_grants_nothing_however_often_it_is_repeated(flag):
    gate = Gate()
    assert decided(gate, nut(flag, "a")) == [flag]
    assert [decided(gate, nut(score="b")) for _ in range(30)] == [["flagged_before"]] * 30
    assert decided(gate, nut(score="b"), nut(score="b", id=2)) == ["flagged_before", "accepted"]
    assert decided(gate, nut(score="c")) == ["accepted"]


def test_a_long_doubt_clears_after_five_new_scores_and_a_flag_always_stops_its_frame():
    gate = Gate()
    for frame in range(100):
        decided(gate, nut("ambiguous", f"old {frame}"))
    reasons = [decided(gate, nut(score=f"new {frame}"))[0] for frame in range(9)]
    assert reasons == ["flagged_before"] * 4 + ["accepted"] * 5
    assert decided(gate, nut("unknown", "last")) == ["unknown"]


def test_a_repeated_score_is_a_fresh_sighting():
    gate = Gate()
    times = [100 + frame / 10 for frame in range(40)]
    assert [decided(gate, nut(), stamp=t, now=t) for t in times] == [["accepted"]] * 40


def test_an_older_frame_grants_nothing_but_a_looping_bag_starts_afresh():
    gate = Gate()
    assert decided(gate, nut("unknown", "a"), nut(id=2)) == ["unknown", "accepted"]
    assert decided(gate, nut(id=2), stamp=99.9) == ["stale"]
    assert decided(gate, nut(score="b"), stamp=50, now=50) == ["accepted"]


@pytest.mark.parametrize("pattern", ["container*", "CONTAINER", "CONTAINER*,AXIS"])
def test_a_users_pattern_that_matches_no_class_is_warned_of(pattern):
    (warning,) = idle_patterns(BehaviourSettings(never_grasp=[pattern]), ["AXIS", "CONTAINER_RED"])
    assert f"never_grasp: '{pattern}' matches no class" in warning
    assert not idle_patterns(SETTINGS, ["AXIS"])
