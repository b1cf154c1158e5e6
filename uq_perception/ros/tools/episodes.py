"""Plays simulated episodes with both nodes, each in a process of its own."""

from collections.abc import Generator, Iterable
from contextlib import ExitStack, closing
from pathlib import Path

from uq_perception.ros.runtime import running
from uq_perception.ros.sim.node import SimNode
from uq_perception.ros.tools.episode_recorder import EpisodeRecorder
from uq_perception.ros.tools.episode_runner import (
    EpisodeRunner,
    start_behaviour,
    start_perception,
)
from uq_perception.ros.tools.processes import isolate
from uq_perception.sim.episode import Goal, Played

_FAST_FORWARD = 10.0


def play_episodes(
    goals: Iterable[Goal],
    perception: dict[str, object],
    behaviour: dict[str, object],
    driver: str,
    *,
    video: Path | None,
    bag: Path | None,
    talks: bool,
) -> Generator[Played, None, None]:
    """`perception` and `behaviour` are the two nodes' parameters."""
    isolate()
    with ExitStack() as stack:
        children = [
            stack.enter_context(closing(start_perception(perception))),
            stack.enter_context(closing(start_behaviour(behaviour))),
        ]
        executor = stack.enter_context(running())
        arguments = ["-p", f"fast_forward:={_FAST_FORWARD}", "-p", f"driver:={driver}"]
        # The final's robot has measured its mount, and /tf would overrule that.
        arguments += ["-p", f"publish_tf:={'camera_mount' not in behaviour}"]
        simulator = SimNode(cli_args=["--ros-args", *arguments])
        executor.add_node(simulator)
        recorder = EpisodeRecorder(simulator, video, bag, talks)
        executor.add_node(recorder)
        runner = EpisodeRunner(executor, simulator, children)
        runner.on_feedback = recorder.on_feedback
        for episode, labels in goals:
            if talks:
                wanted = ", ".join(labels) or "everything that is graspable"
                print(f"Goal: pick {wanted}, through the {driver} driver.")
            yield runner.play(episode, labels)
