"""`general`, untaught and taught, away from home. Every taught bundle is thrown away."""

import argparse
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import cv2
import flag_sets
import numpy as np
import shifts
from teaching import taught

from uq_perception.evaluation.rate import Rate
from uq_perception.evaluation.trial import ImageSet, Trial, run_trial
from uq_perception.geometry.box import Box
from uq_perception.io.datasets.dataset import Annotation, Dataset, Sample
from uq_perception.io.datasets.loading import load_dataset
from uq_perception.io.images import list_images, read_image, write_image
from uq_perception.model.store import Bundle, load_bundle
from uq_perception.perception.observations import NO_OBJECT, observe
from uq_perception.perception.pipeline import Perception
from uq_perception.perception.settings import Settings

Row = tuple[object, ...]  # the trial, coverage, wrong accepts, and what else was measured
_MEASURE = """
import resource, subprocess, sys, time
start = time.monotonic()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL, timeout=1800)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1e3
print(f"{time.monotonic() - start:.1f} s and {peak:.0f} MB")
"""
TABLES = ("blackwhite", "blue", "checker", "foil", "grey")
RESOLUTIONS = {
    "as taken": np.copy,
    "with a border of one pixel": partial(np.pad, pad_width=[(1, 1), (1, 1), (0, 0)], mode="edge"),
    "at 1.5 times the resolution": partial(cv2.resize, dsize=None, fx=1.5, fy=1.5),
}
NEED_A_SCALE = ("M20", "M30", "F20_20_B", "F20_20_G", "S40_40_B", "S40_40_G")


class Trials:
    def __init__(self, data: Path, model: str, split: str, threads: int) -> None:
        self.data, self.model, self.general = data, model, load_bundle(model)
        self.stations = load_dataset(data / "stations")
        self.scenes = self.stations.splits[split]
        self._perception = Perception(self.general, Settings(threads=threads))

    def run(self, bundle: Bundle, samples: Sequence[Sample], scenes: bool) -> Trial:
        return run_trial(self._perception.with_bundle(bundle), ImageSet("", samples, scenes))

    def taught(self, dataset: Dataset | None = None, forget: Sequence[str] = ()) -> Bundle:
        return taught(self._perception, dataset, forget).bundle

    def other_camera(self) -> Iterator[Row]:
        dataset, by_class = load_dataset(self.data / "other_camera"), defaultdict(list)
        for sample in dataset.splits["train"]:
            by_class[sample.annotations[0].label].append(sample)
        yield "untaught, on `other_camera`", *self._away(self.general, dataset.splits["train"])
        for draw in range(3):
            rng = np.random.default_rng(draw)
            five = [g[row] for g in by_class.values() for row in rng.permutation(len(g))[:5]]
            rest = [sample for sample in dataset.splits["train"] if sample not in five]
            bundle = self.taught(replace(dataset, splits={"train": five}))
            yield (
                f"taught five photos a class, on the rest (draw {draw})",
                *self._away(bundle, rest),
            )

    def _away(self, bundle: Bundle, samples: Sequence[Sample]) -> Row:
        trial = self.run(bundle, samples, scenes=False)
        counts = ~np.isin(np.array(bundle.manifest.classes)[trial.seen.truth], NEED_A_SCALE)
        unknown = [s for images in flag_sets.unknown_photos(self.data) for s in images.samples]
        return (
            Rate.of((trial.accepted & trial.right)[counts]),
            f"{Rate.of(trial.accepted & ~trial.right)} of images",
            f"{Rate.of(~self.run(bundle, unknown, scenes=False).accepted)} of `unknown` refused",
        )

    def tools(self) -> Iterator[Row]:
        scenes = load_dataset(self.data / "hand_tools/scenes").for_measuring()
        perception, objects = self._perception, sum(len(s.annotations) for s in scenes)
        seen = observe(scenes, self.general.manifest, perception.finder, perception.engine.outline)
        stray = int((seen.truth == NO_OBJECT).sum())
        found = f"finds {Rate(len(seen) - stray, objects)}; {stray} boxes match no object"
        yield "its finder, on `hand_tools/scenes`", "", "", found
        bundle = self.taught(load_dataset(self.data / "hand_tools/photos"))
        yield "taught `hand_tools/photos`, on its scenes", *figures(self.run(bundle, scenes, True))
        yield "taught the tools, on `stations`", *self._at_home(bundle)

    def home(self) -> Iterator[Row]:
        yield "untaught, on `stations`", *self._at_home(self.general)

    def _at_home(self, bundle: Bundle) -> Row:
        tiles = load_dataset(self.data / "cavity_tiles").for_measuring()
        accepted = self.run(bundle, tiles, scenes=True).accepted.sum()
        return *figures(
            self.run(bundle, self.scenes, True)
        ), f"{accepted} accepted on `cavity_tiles`"

    def shifted(self) -> Iterator[Row]:
        for name in shifts.SHIFTS:
            yield f"`stations` with {name}", *shifts.measure(self._perception, self.scenes, name)

    def dozen(self) -> Iterator[Row]:
        """Coverage is over the classes that the dozen shows. The others are unknown objects."""
        for table in (*TABLES, ""):
            train, scenes = (
                [scene for scene in split if Path(scene.name).name.startswith(table)]
                for split in (self.stations.splits["train"], self.scenes)
            )
            dozen = [train[row] for row in np.linspace(0, len(train) - 1, 12).astype(int)]
            lesson = replace(self.stations, splits={"train": dozen})
            bundle = self.taught(lesson, forget=self.stations.classes)
            title = f"all forgotten, taught a dozen scenes of {table or 'all five tables'}"
            shown = f"{len(bundle.manifest.classes)} classes taught"
            yield title, *figures(self.run(bundle, scenes, scenes=True)), shown

    def bearing(self) -> Iterator[Row]:
        scenes = [
            replace(scene, annotations=bearings)
            for split in self.stations.splits.values()
            for scene in split
            if (bearings := tuple(a for a in scene.annotations if a.label == "BEARING"))
        ]
        model = self._perception.with_bundle(self.taught(forget=["BEARING"]))
        for name, change in RESOLUTIONS.items():
            taken = []
            for scene in scenes:
                image = change(scene.read())
                boxes = [found.box for found in model.predict(image) if not found.uncertain]
                # Their labels are loose, and a wrong accept counts however well its box fits.
                taken += [any(a.box(image).iou(b) > 0.3 for b in boxes) for a in scene.annotations]
            passed = Rate.of(np.array(taken))
            yield f"BEARING forgotten, {name}, on the bearings", "", passed

    def margins(self) -> Iterator[Row]:
        for name, is_square in (("cut tight", False), ("in a square a quarter larger", True)):
            crops = [cut(s, one, is_square) for s in self.scenes for one in s.annotations]
            yield f"`stations` objects {name}", *figures(self.run(self.general, crops, False))

    def cost(self) -> Iterator[Row]:
        photos = self.data / "hand_tools/photos"
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            for number, path in enumerate(list_images(photos) * 10):
                image = cv2.convertScaleAbs(read_image(path), alpha=1 - number // 88 * 0.03)
                write_image(folder / "many" / path.parent.name / f"{number}.jpg", image)
            (folder / "one/HAMMER").mkdir(parents=True)
            shutil.copy(list_images(folder / "many/HAMMER")[-1], folder / "one/HAMMER")
            for title, data, model in (
                ("88 photos", photos, self.model),
                ("one more photo", folder / "one", folder / "bundle"),
                ("880 photos", folder / "many", self.model),
            ):
                yield f"`teach` on {title}", "", "", timed(data, model, folder / "bundle")


def figures(trial: Trial) -> Row:
    covered = int((trial.accepted & trial.right).sum())
    return Rate(covered, trial.seen.labelled), Rate.of(~trial.right[trial.accepted])


def cut(scene: Sample, annotation: Annotation, is_square: bool) -> Sample:
    image = scene.read()
    box = annotation.box(image)
    if is_square:
        box = Box.around(*box.centre, *[1.25 * max(box[2:])] * 2)
    pixels = image[box.intersection(Box.of(image)).slices]
    return Sample(scene.name, pixels, (Annotation(annotation.label),))


def timed(data: Path, model: object, out: Path) -> str:
    """Through a small process: a child's peak memory starts from its parent's."""
    command = [sys.executable, "-m", "uq_perception", "teach", data, "--model", str(model)]
    measuring = [sys.executable, "-c", _MEASURE, *command, "--out", out, "--replace"]
    return subprocess.run(measuring, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


def main() -> None:
    names = ("other_camera", "tools", "home", "shifted", "dozen", "bearing", "margins", "cost")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", default="general")
    parser.add_argument("--split", default="test", help="of stations")
    parser.add_argument("--threads", type=int, default=0)
    parser.add_argument("--trials", nargs="+", choices=names, default=names)
    options = parser.parse_args()
    trials = Trials(options.data, options.model, options.split, options.threads)
    print("| Trial | Coverage | Wrong accepts | Also |\n|---|---|---|---|")
    for name in options.trials:
        for row in getattr(trials, name)():
            print("|", " | ".join(map(str, [*row, ""][:4])), "|", flush=True)


if __name__ == "__main__":
    main()
