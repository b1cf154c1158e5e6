import logging
import sys
from argparse import ArgumentParser, Namespace
from collections import Counter
from contextlib import closing
from pathlib import Path
from typing import Any

from uq_perception.cli import options as shared
from uq_perception.sim.episode import Score, demo_episode, random_episode

logger = logging.getLogger(__name__)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--episodes", metavar="N", type=shared.at_least(1), default=1)
    parser.add_argument("--seed", metavar="S", type=shared.at_least(0), default=0)
    parser.add_argument("--demo", action="store_true", help="three tools, a carrot and a beer can")
    parser.add_argument(
        "--dataset", metavar="DIR", type=Path, help="pick nothing; render N tables to train on"
    )
    parser.add_argument(
        "--driver",
        choices=("youbot", "ros2_control", "topics"),
        default="youbot",
        help="whose protocol the simulated arm speaks (default: youbot)",
    )
    shared.add_recording(parser)
    shared.add_settings(parser, default_model="sim")
    shared.add_json(parser)


def run(options: Namespace) -> None:
    if options.dataset:
        from uq_perception.sim.dataset import render_dataset

        render_dataset(options.dataset, options.episodes, options.seed)
        return
    from uq_perception.ros.harness.episodes import play_episodes

    tables = (
        demo_episode() if options.demo else random_episode(options.seed, number)
        for number in range(options.episodes)
    )
    results = play_episodes(
        ((table, [] if options.demo else table.labels) for table in tables),
        shared.node_parameters(options, "sim", finder="depth"),
        options.driver,
        video=options.video,
        bag=options.record,
        talks=options.episodes == 1 and not options.json,
    )
    total, outcomes = Score(), Counter[str]()
    with closing(results):
        for number, (score, result) in enumerate(results):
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


def _left(result: Any) -> str:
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
