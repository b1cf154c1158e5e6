"""Adapts a throw-away bundle on half of `other_camera`, and measures on the other half."""

import argparse
import time
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import flag_sets

from uq_perception.evaluation.result import evaluate
from uq_perception.evaluation.trial import ImageSet
from uq_perception.fitting.calibrate import calibrate
from uq_perception.fitting.summary import summary
from uq_perception.io.datasets.loading import load_dataset
from uq_perception.model.manifest import CalibrationGoal
from uq_perception.model.store import load_bundle
from uq_perception.perception.pipeline import Perception
from uq_perception.perception.settings import Settings


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model")
    options = parser.parse_args()
    dataset, by_class = load_dataset(options.data / "other_camera"), defaultdict(list)
    for sample in dataset.for_measuring():
        by_class[sample.annotations[0].label].append(sample)
    # In file order, not in turn: neighbouring files resemble each other.
    first = [s for group in by_class.values() for s in group[: len(group) // 2]]
    second = [s for group in by_class.values() for s in group[len(group) // 2 :]]

    before, start = load_bundle(options.model), time.monotonic()
    after = calibrate(before, replace(dataset, splits={"train": first}), CalibrationGoal())
    print(f"Calibrated on {len(first)} images in {time.monotonic() - start:.0f} s.")
    assert after.manifest.calibration
    print(summary(after.manifest.calibration))
    for name, bundle in (("before", before), ("after", after)):
        known, unknown = (
            ImageSet("second half", second, False),
            flag_sets.unknown_photos(options.data),
        )
        result = evaluate(Perception(bundle, Settings(threads=1)), known, unknown)
        figures = (f"{key} {result.figures[key]}" for key in ("coverage", "wrong_accepts", "drift"))
        print(name, *figures, f"unknown refused {result.refused}", sep="; ")


if __name__ == "__main__":
    main()
