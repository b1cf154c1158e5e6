"""The `stations` scenes as they would look away from home, with no depth. Prints a table.

Exits with 1 unless each shift gives at most 3 wrong accepts with a third of the objects covered.
"""

import argparse
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import cv2
import numpy as np

import uq_perception
from uq_perception.arrays import Array, Image
from uq_perception.evaluation.rate import Rate
from uq_perception.evaluation.trial import ImageSet, run_trial
from uq_perception.geometry.box import Box
from uq_perception.io.datasets.dataset import Annotation, Sample
from uq_perception.io.datasets.loading import load_dataset

Shift = Callable[[Sample], Sample]
MAX_WRONG, MIN_COVERAGE = 3, 1 / 3
TWINS = ("M20", "M30")


def warped(scene: Sample, matrix: Array, size: Sequence[int], border: int) -> Sample:
    """An object keeps its label for as long as any of it is in the frame."""
    image, frame = scene.read(), Box(0, 0, *size)
    annotations = []
    for annotation in scene.annotations:
        box = annotation.box(image)
        moved = Box.around(*matrix @ [*box.centre, 1], *np.abs(matrix[:, :2] @ box[2:]))
        if (seen := moved.intersection(frame)).area:
            annotations.append(Annotation(annotation.label, Box(*seen / np.tile(size, 2))))
    pixels = cv2.warpAffine(image, matrix.astype(float), tuple(size), borderMode=border)
    return Sample(scene.name, pixels, tuple(annotations))


def zoomed(scene: Sample, factor: float) -> Sample:
    size = np.array(scene.read().shape[1::-1])
    matrix = np.c_[factor * np.eye(2), (1 - factor) * size / 2]
    return warped(scene, matrix, size.tolist(), cv2.BORDER_REPLICATE)


def padded(scene: Sample) -> Sample:
    height, width = scene.read().shape[:2]
    wide = round(height * 16 / 9)
    matrix = np.c_[np.eye(2), [(wide - width) // 2, 0]]
    return warped(scene, matrix, (wide, height), cv2.BORDER_CONSTANT)


def turned(scene: Sample) -> Sample:
    height, width = scene.read().shape[:2]
    matrix = np.array([[0, -1, height - 1], [1, 0, 0]])
    return warped(scene, matrix, (height, width), cv2.BORDER_REPLICATE)


def slid(scene: Sample) -> Sample:
    """By the shortest way that puts an object's centre on the frame's edge."""
    image = scene.read()
    height, width = image.shape[:2]
    centres = [annotation.box(image).centre for annotation in scene.annotations]
    ways = [way for x, y in centres for way in ((-x, 0), (width - x, 0), (0, -y), (0, height - y))]
    way = np.round(min(ways, key=np.linalg.norm, default=(0, 0)))
    return warped(scene, np.c_[np.eye(2), way], (width, height), cv2.BORDER_REPLICATE)


def filtered(scene: Sample, change: Callable[[Image], Image]) -> Sample:
    return Sample(scene.name, change(scene.read()), scene.annotations)


SHIFTS: dict[str, Shift] = {
    "0.7 times the size": partial(zoomed, factor=0.7),
    "1.35 times the size": partial(zoomed, factor=1.35),
    "padded to 16:9": padded,
    "turned by 90°": turned,
    "one object half out": slid,
    "a gain of 2.6": partial(filtered, change=partial(cv2.convertScaleAbs, alpha=2.6)),
    "13 pixels of motion blur": partial(filtered, change=partial(cv2.blur, ksize=(13, 1))),
}


def is_excused(shift: str, classes: Sequence[str], truth: Array, predicted: Array) -> Array:
    """One image cannot tell M20 from M30 at an unknown size."""
    twins = [classes.index(twin) for twin in TWINS]
    return np.isin(truth, twins) & np.isin(predicted, twins) & ("size" in shift)


def measure(
    perception: uq_perception.Perception, scenes: Sequence[Sample], name: str
) -> tuple[Rate, Rate]:
    """Coverage, and wrong accepts."""
    shifted = list(map(SHIFTS.get(name, lambda scene: scene), scenes))
    trial = run_trial(perception, ImageSet(name, shifted, scenes=True))
    excused = is_excused(name, perception.classes, trial.seen.truth, trial.scores.predicted)
    wrong = ~trial.right & ~excused
    covered = int((trial.accepted & trial.right).sum())
    return Rate(covered, trial.seen.labelled), Rate.of(wrong[trial.accepted])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", default="stations")
    parser.add_argument("--split", default="test")
    options = parser.parse_args()
    perception = uq_perception.load(options.model)
    scenes, holds = load_dataset(options.data / "stations").splits[options.split], True
    print("| Shift | Coverage | Wrong accepts |\n|---|---|---|")
    for name in ("none", *SHIFTS):
        coverage, wrong = measure(perception, scenes, name)
        holds &= wrong.count <= MAX_WRONG and coverage.count >= MIN_COVERAGE * coverage.total
        print(f"| {name} | {coverage} | {wrong} |", flush=True)
    return int(not holds)


if __name__ == "__main__":
    sys.exit(main())
