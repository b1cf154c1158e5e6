"""This checkout and other ones, in turn on the same cores. Prints the median of each figure."""

import argparse
import json
import os
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from camera import load_scenes
from node_latency import measure

HERE = Path(__file__).resolve().parent
Trial = Callable[[str], dict[str, float]]  # with this model


def predict(data: Path, model: str, **settings: object) -> dict[str, float]:
    arguments = [HERE / "predict_time.py", data, json.dumps({"model": model, **settings})]
    environment = os.environ | {"PYTHONPATH": str(Path.cwd())}
    return json.loads(
        subprocess.check_output([sys.executable, *arguments], env=environment, timeout=600)
    )


def node(data: Path, model: str, seconds: float, **scene: float) -> dict[str, float]:
    scenes = load_scenes(data / "stations/images/test", **scene)
    return measure(scenes, {"model": model, "backend": "cpu"}, seconds)._asdict()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("others", type=Path, nargs="*", help="other checkouts")
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--seconds", type=float, default=6)
    options = parser.parse_args()
    data = options.data.resolve()
    run_node = partial(node, data, seconds=options.seconds)
    trials: dict[str, Trial] = {
        "predict, one thread": partial(predict, data, threads=1),
        "predict": partial(predict, data),
        "node, new scenes": run_node,
        "node, still": partial(run_node, still=True),
        "node, drifting": partial(run_node, drift=2),
    }
    contenders = {name: (HERE.parent, name) for name in ("general", "stations")}
    contenders |= {f"general of {x.name}": (x.resolve(), "general") for x in options.others}
    print(f"| Trial | Figure | {' | '.join(contenders)} |\n{'|---' * (2 + len(contenders))}|")
    for name, trial in trials.items():
        figures: dict[str, list[float]] = defaultdict(list)
        for checkout, model in [*contenders.values()] * options.rounds:
            os.chdir(checkout)  # a node is imported from the folder that it starts in
            for figure, value in trial(model).items():
                figures[figure].append(value)
        for figure, values in figures.items():
            medians = np.median(np.reshape(values, (options.rounds, -1)), axis=0)
            print(f"| {name} | {figure} | {' | '.join(f'{x:.1f}' for x in medians)} |", flush=True)


if __name__ == "__main__":
    main()
