from contextlib import ExitStack, closing
from pathlib import Path

import numpy as np
import pytest
from rosbags.highlevel import AnyReader

from uq_perception.io.decision_log import read_log
from uq_perception.io.recordings.paths import open_frames
from uq_perception.ros.sim.node import SimNode
from uq_perception.ros.tools.episode_runner import (
    EpisodeRunner,
    start_behaviour,
    start_perception,
)
from uq_perception.sim.episode import Score, demo_episode, random_episode
from uq_perception.sim.world import World

PERCEPTION = {"model": "sim", "finder": "depth", "reliability": "reliable"}
PERCEPTION |= {"decision_log": "log"}


@pytest.fixture
def robot(ros, request):
    with ExitStack() as stack:
        ros.keep = lambda child: stack.enter_context(closing(child))
        children = [ros.keep(start_perception(PERCEPTION)), ros.keep(start_behaviour())]
        ros.simulator = ros.start(
            SimNode, fast_forward=10.0, driver=getattr(request, "param", "youbot")
        )
        ros.episode_runner, ros.states = EpisodeRunner(ros.executor, ros.simulator, children), []
        ros.episode_runner.on_feedback = lambda feedback: ros.states.append(feedback.state)
        yield ros
        assert not ros.simulator.commands.refusals


def test_an_untouched_table_scores_nothing():
    world = World(random_episode(0, 0))
    world.advance(2)
    assert world.score() == Score(targets=5, decoys=4)
    world.close()


@pytest.mark.slow
def test_the_demo_picks_the_tools_and_leaves_the_carrot(cli):
    done = cli("sim", "--demo", "--video", "demo.mp4", "--record", "bag")
    assert "picked 3 of 3 targets and 0 of 2 decoys, for 600 points" in done.out, done.err
    assert "through the youbot driver" in done.out and "refused a command" not in done.err
    assert "skip: unknown" in done.out and next(open_frames(Path("demo.mp4"))).decode().shape == (
        480,
        1280,
        3,
    )
    with AnyReader([Path("bag")]) as reader:
        assert {"/objects", "/grasp_decisions", "/joint_states"} < set(reader.topics)
    first = cli("replay", "bag", "--model", "sim", "--finder", "depth", "--json").json[0]
    assert (
        sorted(found["reason"] for found in first["objects"]) == ["accepted"] * 3 + ["unknown"] * 2
    )


@pytest.mark.slow
def test_in_a_random_episode_most_targets_are_picked_and_nothing_else_is_touched(cli):
    (score,) = cli("sim", "--episodes", 1, "--seed", 1, "--json").json
    assert (score["targets"], score["decoys"], score["decoys_grasped"]) == (5, 4, 0)
    assert score["targets_picked"] >= 4 and score["points"] == 200 * score["targets_picked"]


@pytest.mark.slow
def test_perception_killed_mid_pick(robot):
    goal = robot.episode_runner.start(demo_episode(), [])
    robot.wait(lambda: "grasping" in robot.states)
    children = robot.episode_runner.children
    children.pop(0).process.kill()
    robot.wait(lambda: "placing" in robot.states and robot.states[-1] == "looking", timeout=60)
    robot.pause(3)
    assert robot.states.count("grasping") == 1 and robot.simulator.world.score().targets_picked == 1
    children.append(robot.keep(start_perception(PERCEPTION)))
    result = robot.episode_runner.outcome(goal)
    assert result.outcome == "done" and [d.reason for d in result.skipped] == ["unknown"] * 2
    assert robot.simulator.world.score() == Score(3, 3, 2, 0, 600)
    robot.pause(1)
    lines = list(read_log(Path("log")))  # the first pick was of an object that the dead node saw
    assert [line.outcome for line in lines].count("picked") == 2 and lines[0].outcome is None


@pytest.mark.parametrize(
    "robot",
    [
        "youbot",
        pytest.param("ros2_control", marks=pytest.mark.slow),
    ],
    indirect=True,
)
def test_through_each_driver_a_cancel_holds_the_arm_and_the_next_goal_ends_the_pick(robot):
    goal = robot.episode_runner.start(demo_episode(), ["M30"])
    robot.wait(lambda: "placing" in robot.states, timeout=60)
    goal.cancel_goal_async()
    assert robot.episode_runner.outcome(goal).outcome == "cancelled"
    robot.wait(lambda: robot.simulator.world.arm_is_still)
    stopped = robot.simulator.world.positions
    robot.pause(1)
    assert np.abs(robot.simulator.world.positions - stopped).max() < 0.002
    assert robot.simulator.world.score().targets_picked == 0 and stopped[5] > 0.015  # still held
    result = robot.episode_runner.outcome(robot.episode_runner.send(["M30"], max_objects=1))
    assert result.outcome == "done", result.message
    assert robot.simulator.world.score().targets_picked == 1
