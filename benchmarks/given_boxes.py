"""Coverage with another detector's boxes: the labelled ones, with each side moved at random."""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np

import uq_perception
from uq_perception.evaluation.rate import Rate
from uq_perception.geometry.box import Box, match
from uq_perception.io.datasets.dataset import Sample
from uq_perception.io.datasets.loading import load_dataset

JITTER = 0.1  # of the box's width or height


def measure(
    perception: uq_perception.Perception, scenes: Sequence[Sample], seed: int | None
) -> tuple[Rate, Rate]:
    """Coverage and wrong accepts; with no seed, of our own finder."""
    rng, right = np.random.default_rng(seed), []
    for scene in scenes:
        image = scene.read()
        labelled = [annotation.box(image) for annotation in scene.annotations]
        boxes = None if seed is None else [jittered(box, rng) for box in labelled]
        found = perception.predict(image, boxes=boxes)
        pairs = match([one.box for one in found], labelled)
        right += [
            row in pairs and scene.annotations[pairs[row]].label == one.label
            for row, one in enumerate(found)
            if not one.uncertain
        ]
    objects = sum(len(scene.annotations) for scene in scenes)
    return Rate(sum(right), objects), Rate(right.count(False), len(right))


def jittered(box: Box, rng: np.random.Generator) -> Box:
    left, top, right, bottom = rng.uniform(-JITTER, JITTER, 4) * [*box[2:], *box[2:]]
    return Box(box.x + left, box.y + top, box.width + right - left, box.height + bottom - top)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", default="stations")
    options = parser.parse_args()
    perception = uq_perception.load(options.model)
    scenes = load_dataset(options.data / "stations").splits["test"]
    for seed in (None, *range(5)):
        coverage, wrong = measure(perception, scenes, seed)
        name = "our finder" if seed is None else f"seed {seed}"
        print(f"{name}: coverage {coverage}, wrong accepts {wrong}")


if __name__ == "__main__":
    main()
