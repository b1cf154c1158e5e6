import logging
import sys
import tempfile
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Generator, Iterable
from contextlib import closing
from pathlib import Path

from uq_perception.cli import options as shared
from uq_perception.errors import UQError
from uq_perception.flag.reasons import UNKNOWN
from uq_perception.model.store import load_bundle
from uq_perception.perception.pipeline import Perception
from uq_perception.robot.pick import DONE
from uq_perception.robot.settings import DRIVERS
from uq_perception.sim.catalogue import CURRENT
from uq_perception.sim.decoy_families import FAMILIES
from uq_perception.sim.episode import Goal, Played, Score, demo_episode, random_episode
from uq_perception.sim.final import WORKSTATIONS

Results = Generator[Played, None, None]

logger = logging.getLogger(__name__)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--episodes",
        metavar="N",
        type=shared.at_least(1),
        default=1,
        help="how many to play (default: 1)",
    )
    parser.add_argument(
        "--seed",
        metavar="S",
        type=shared.at_least(0),
        default=0,
        help="draws the tables (default: 0)",
    )
    parser.add_argument("--demo", action="store_true", help="three tools, a carrot and a beer can")
    parser.add_argument(
        "--final",
        action="store_true",
        help="the league's final, for a robot with flaws that is first shown the parts",
    )
    parser.add_argument(
        "--lockstep", action="store_true", help="play the final without ROS: faster, and it repeats"
    )
    parser.add_argument("--tune", action="store_true", help="also tune the finder before the final")
    parser.add_argument(
        "--decoys",
        nargs="+",
        choices=FAMILIES,
        help="the families of the final's decoys (default: ribbed)",
    )
    parser.add_argument(
        "--dataset", metavar="DIR", type=Path, help="pick nothing; render N tables to train on"
    )
    parser.add_argument(
        "--driver",
        choices=DRIVERS,
        default="youbot",
        help="whose protocol the simulated arm speaks (default: youbot)",
    )
    shared.add_recording(parser)
    shared.add_settings(parser, default_model="sim")
    shared.add_json(parser)


def run(options: Namespace) -> None:
    shared.use_default_middleware()
    if options.final and (options.demo or options.dataset):
        raise UQError("--final has tables of its own; leave out --demo and --dataset")
    if not options.final and (options.lockstep or options.decoys or options.tune):
        raise UQError("--lockstep, --decoys and --tune belong to the final; add --final")
    if options.tune and options.model:
        raise UQError("--tune needs the parts to be shown; leave out --model")
    if options.lockstep and (options.video or options.record):
        raise UQError("--video and --record need the nodes; leave out --lockstep")
    if options.dataset:
        from uq_perception.sim.dataset import render_dataset

        render_dataset(options.dataset, options.episodes, options.seed)
        return
    total, outcomes, per_episode = Score(), Counter[str](), WORKSTATIONS if options.final else 1
    with closing(_final(options) if options.final else _plain(options)) as results:
        for number, result in enumerate(results):
            total += result.score
            outcomes[result.outcome] += 1
            if result.outcome != DONE:
                logger.warning("%s: %s", result.outcome, result.message)
            table = f", table {number % per_episode + 1}" * options.final
            print(
                f"Episode {number // per_episode + 1}{table}: {_line(result.score)}. "
                f"Left: {_left(result)}.",
                file=sys.stderr if options.json else sys.stdout,
                flush=True,
            )
    if options.json:
        shared.print_json({"episodes": options.episodes, **vars(total), "outcomes": outcomes})
        return
    if options.episodes > 1 or options.final:
        print(f"In all: {_line(total)}.")
    for path in filter(None, (options.video, options.record)):
        print(f"Wrote {path}")


def _plain(options: Namespace) -> Results:
    tables = (
        demo_episode() if options.demo else random_episode(options.seed, number)
        for number in range(options.episodes)
    )
    goals = ((table, [] if options.demo else table.labels) for table in tables)
    return _with_nodes(goals, shared.node_parameters(options, "sim", finder="depth"), {}, options)


def _final(options: Namespace) -> Results:
    tuner = shared.tuner_of(options)  # first, since the LLVM of torch crashes after that of OSMesa
    from uq_perception.sim import final, lockstep, preparation

    settings = shared.settings_of(options, caution=final.CAUTION)
    given = options.model and load_bundle(options.model)
    if given and (lacking := [s.name for s in CURRENT if s.name not in given.manifest.classes]):
        raise UQError(
            f"the final asks for {', '.join(lacking)}, which {options.model} does not know; "
            "leave out --model, and the robot is shown them"
        )
    behaviour = preparation.measured_settings(options.seed)
    bundle = given or preparation.taught_bundle(options.seed, behaviour, settings, tuner)
    goals = final.goals(options.seed, options.episodes, options.decoys or final.REPORTED)
    if options.lockstep:
        with closing(Perception(bundle, settings)) as perception:
            yield from (lockstep.play(*goal, perception, behaviour) for goal in goals)
        return
    with tempfile.TemporaryDirectory() as folder:
        bundle.save(Path(folder))
        changes = behaviour.model_dump(mode="json", exclude_defaults=True)
        perceiving = shared.node_parameters(options, folder, caution=final.CAUTION)
        yield from _with_nodes(goals, perceiving, changes, options)


def _with_nodes(
    goals: Iterable[Goal],
    perception: dict[str, object],
    behaviour: dict[str, object],
    options: Namespace,
) -> Results:
    from uq_perception.ros.tools.episodes import play_episodes

    return play_episodes(
        goals,
        perception,
        behaviour,
        options.driver,
        video=options.video,
        bag=options.record,
        talks=options.episodes == 1 and not options.json,
    )


def _left(result: Played) -> str:
    names = Counter(why if why == UNKNOWN else f"{label} ({why})" for label, why in result.skipped)
    return ", ".join(f"{count} {name}" for name, count in names.items()) or "nothing"


def _line(score: Score) -> str:
    touches = f"and touched {score.neighbours_touched} more, " if score.neighbours_touched else ""
    return (
        f"picked {score.targets_picked} of {score.targets} targets and "
        f"{score.decoys_grasped} of {score.decoys} decoys, {touches}for {score.points} points"
    )
