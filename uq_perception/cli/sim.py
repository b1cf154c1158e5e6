import logging
import sys
from argparse import ArgumentParser, Namespace
from collections import Counter
from contextlib import ExitStack, closing
from pathlib import Path

from uq_perception_msgs.action import Pick

from uq_perception.cli import options as shared
from uq_perception.ros.harness.episode_recorder import EpisodeRecorder
from uq_perception.ros.harness.episode_runner import (
    EpisodeRunner,
    start_behaviour,
    start_perception,
)
from uq_perception.ros.harness.processes import isolate
from uq_perception.ros.runtime import running
from uq_perception.ros.sim_node import SimNode
from uq_perception.sim.dataset import render_dataset
from uq_perception.sim.episode import Score, demo_episode, random_episode

logger = logging.getLogger(__name__)

_FAST_FORWARD = 10.0


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--episodes", metavar="N", type=shared.at_least(1), default=1)
    parser.add_argument("--seed", metavar="S", type=shared.at_least(0), default=0)
    parser.add_argument("--demo", action="store_true", help="three tools, a carrot and a beer can")
    parser.add_argument(
        "--dataset", metavar="DIR", type=Path, help="pick nothing; render N tables to train on"
    )
    shared.add_recording(parser)
    shared.add_settings(parser, default_model="sim")
    shared.add_json(parser)


def run(options: Namespace) -> None:
    if options.dataset:
        render_dataset(options.dataset, options.episodes, options.seed)
        return
    parameters = shared.node_parameters(options, "sim", finder="depth")
    isolate()
    total, outcomes = Score(), Counter[str]()
    with ExitStack() as stack:
        children = [
            stack.enter_context(closing(start_perception(parameters))),
            stack.enter_context(closing(start_behaviour())),
        ]
        executor = stack.enter_context(running())
        simulator = SimNode(cli_args=["--ros-args", "-p", f"fast_forward:={_FAST_FORWARD}"])
        executor.add_node(simulator)
        talks = options.episodes == 1 and not options.json
        recorder = EpisodeRecorder(simulator, options.video, options.record, talks)
        executor.add_node(recorder)
        episode_runner = EpisodeRunner(executor, simulator, children)
        episode_runner.on_feedback = recorder.on_feedback
        for number in range(options.episodes):
            episode = demo_episode() if options.demo else random_episode(options.seed, number)
            labels = [] if options.demo else episode.labels
            if talks:
                print(f"Goal: pick {', '.join(labels) or 'everything that is graspable'}.")
            score, result = episode_runner.play(episode, labels)
            total += score
            outcomes[result.outcome] += 1
            if result.outcome != result.OUTCOME_DONE:
                logger.warning("%s: %s", result.outcome, result.message)
            print(
                f"Episode {number + 1}: {_line(score)}. Left: {_left(result)}.",
                file=sys.stderr if options.json else sys.stdout,
                flush=True,
            )
    if options.json:
        shared.print_json({"episodes": options.episodes, **vars(total), "outcomes": outcomes})
        return
    if options.episodes > 1:
        print(f"In all: {_line(total)}.")
    for path in filter(None, (options.video, options.record)):
        print(f"Wrote {path}")


def _left(result: Pick.Result) -> str:
    names = Counter(
        d.reason if d.reason == d.REASON_UNKNOWN else f"{d.object.label} ({d.reason})"
        for d in result.skipped
    )
    return ", ".join(f"{count} {name}" for name, count in names.items()) or "nothing"


def _line(score: Score) -> str:
    return (
        f"picked {score.targets_picked} of {score.targets} targets and "
        f"{score.decoys_grasped} of {score.decoys} decoys, for {score.points} points"
    )
