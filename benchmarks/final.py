"""The league's final, with one robot and one taught bundle. Prints a row for each gate."""

import argparse
import sys
from collections import Counter
from contextlib import closing

from uq_perception.evaluation.rate import Rate
from uq_perception.perception.pipeline import Perception
from uq_perception.perception.settings import Settings
from uq_perception.sim.episode import Score
from uq_perception.training.finder.tuning import tune

RULES = {
    "default": "risk-bound",
    "no-dimensions": "risk-bound",
    "study": "rank-histogram",
    "none": "none",
}


def main() -> None:
    from uq_perception.sim import final, lockstep, preparation  # after torch, or its LLVM crashes

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=8846)
    parser.add_argument("--episodes", type=int, default=30)
    parser.add_argument("--gates", nargs="+", choices=RULES, default=["default"])
    options = parser.parse_args()
    behaviour = preparation.measured_settings(options.seed)
    taught = preparation.taught_bundle(options.seed, behaviour, Settings(threads=1), tune)
    undimensioned = taught.changed(
        size=taught.manifest.size.model_copy(update={"dimensions_mm": {}})
    )
    print(
        "| Gate | Targets picked | Decoys grasped | Touches | Points | Tables |\n"
        + "|---" * 6
        + "|"
    )
    for gate in options.gates:
        bundle, total = undimensioned if gate == "no-dimensions" else taught, Score()
        outcomes: Counter[str] = Counter()
        settings = Settings(rule=RULES[gate], caution=final.CAUTION, threads=1)
        with closing(Perception(bundle, settings)) as perception:
            for goal in final.goals(options.seed, options.episodes, final.REPORTED):
                played = lockstep.play(*goal, perception, behaviour)
                total += played.score
                outcomes[played.outcome] += 1
                print(f"{total.targets} targets so far", end="\r", file=sys.stderr)
        print(
            f"| {gate} | {Rate(total.targets_picked, total.targets)} "
            f"| {Rate(total.decoys_grasped, total.decoys)} | {total.neighbours_touched} "
            f"| {total.points} | {dict(outcomes)} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
