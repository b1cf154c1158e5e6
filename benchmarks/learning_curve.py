"""Coverage and mistakes against the number of lessons, with a third of the classes untaught."""

import argparse
import logging
from collections import Counter
from pathlib import Path

from lookalikes import Trial, measured
from matplotlib.figure import Figure

import uq_perception
from uq_perception.evaluation.rate import Rate
from uq_perception.io.datasets.loading import load_dataset

PHOTOS = (2, 5, 10, 20, 40)
_LINES = (
    ("Taught parts accepted and rightly named", "covered", "known", "tab:green", 0),
    ("Untaught lookalikes accepted", "let_through", "untaught", "tab:red", 1),
    ("Accepted under a wrong name", "wrong", "accepted", "tab:orange", 1),
)


def plot(counts: list[Counter[str]], path: Path) -> None:
    figure = Figure((8.4, 3), layout="constrained")
    panels = figure.subplots(1, 2)
    for label, part, whole, colour, panel in _LINES:
        rates = [Rate(one[part], one[whole]) for one in counts]
        panels[panel].plot(
            PHOTOS, [100 * (x.share or 0) for x in rates], "o-", color=colour, label=label
        )
        low, high = ([100 * x.interval[end] for x in rates] for end in (0, 1))
        panels[panel].fill_between(PHOTOS, low, high, color=colour, alpha=0.15, linewidth=0)
    for axes, title, top in zip(panels, ("Coverage", "Mistakes"), (100, 12), strict=True):
        axes.set(
            title=title, xscale="log", xlabel="Photos of each class", ylabel="%", ylim=(0, top)
        )
        axes.set_xticks(PHOTOS, map(str, PHOTOS))
        axes.minorticks_off()
        axes.grid(alpha=0.3)
        axes.legend(fontsize="small")
    figure.savefig(path, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--plot", type=Path, help="draw the curves in this picture")
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    general, rigs = uq_perception.load(threads=1), sorted((options.data / "cells").iterdir())
    trials = [Trial(general, load_dataset(rig), given_boxes=True) for rig in rigs]

    def counted(photos: int, bans_others: bool = False) -> Counter[str]:
        folds = (fold for trial in trials for fold in trial.folds(photos, bans_others))
        return sum((fold.counts() for fold in folds), Counter())

    counts = list(map(counted, PHOTOS))
    print(f"| Photos a class | Coverage | Untaught accepted | Misnamed |\n{'|---' * 4}|")
    for photos, one in zip(PHOTOS, counts, strict=True):
        print(f"| {photos} | {measured(one)} |")
    print(f"| 20, with the other classes banned | {measured(counted(20, bans_others=True))} |")
    if options.plot:
        plot(counts, options.plot)


if __name__ == "__main__":
    main()
