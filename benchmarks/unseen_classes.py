"""Trains without three classes, and counts how often they are refused."""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np

from uq_perception.evaluation.rate import Rate
from uq_perception.evaluation.trial import ImageSet, run_trial
from uq_perception.io.datasets.loading import load_dataset
from uq_perception.perception.observations import FOREIGN
from uq_perception.perception.pipeline import Perception
from uq_perception.perception.settings import Settings
from uq_perception.training.bundling import train_bundle
from uq_perception.training.cluster import joined_cluster
from uq_perception.training.recipe import Recipe
from uq_perception.training.trainer import Trainer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--without", nargs="+", default=["AXIS", "BEARING", "R20"])
    parser.add_argument("--epochs", type=int, default=Recipe().schedule.epochs)
    parser.add_argument("--checkpoints", type=Path, default=Path("out/unseen.checkpoints"))
    options = parser.parse_args()
    whole = load_dataset(options.data / "stations")
    scenes = [scene for split in whole.splits.values() for scene in split]

    def only(samples: list, wanted: set[str]) -> list:
        return [
            replace(s, annotations=tuple(a for a in s.annotations if a.label in wanted))
            for s in samples
        ]

    # Whole scenes go, so that the network never sees these objects, even as background.
    classes = tuple(name for name in whole.classes if name not in options.without)
    splits = {
        name: [s for s in whole.splits[name] if all(a.label in classes for a in s.annotations)]
        for name in ("train", "val")
    }
    recipe = Recipe(int8=False).with_epochs(options.epochs)
    with joined_cluster() as cluster:
        dataset = replace(whole, classes=classes, splits=splits)
        bundle = train_bundle(Trainer(dataset, recipe, options.checkpoints, cluster))
    assert bundle
    perception = Perception(bundle, Settings())
    trial = run_trial(perception, ImageSet("test", whole.splits["test"], scenes=True))
    print(f"trained on {len(splits['train'])} scenes")
    print(
        "coverage of the other classes",
        Rate(int((trial.accepted & trial.right).sum()), trial.seen.labelled),
    )
    for name in options.without:
        shown = [scene for scene in only(scenes, {name}) if scene.annotations]
        trial = run_trial(perception, ImageSet(name, shown, scenes=True))
        rows = trial.seen.truth == FOREIGN
        taken_for = np.array(classes)[trial.scores.predicted[rows & trial.accepted]]
        print(
            f"{name} refused {Rate.of(~trial.accepted[rows])}; taken for {set(taken_for.tolist())}"
        )


if __name__ == "__main__":
    main()
