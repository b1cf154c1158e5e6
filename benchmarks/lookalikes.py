"""Teaches an owner's parts with a third of them left out, three times over, and counts what passes.

It prints each set at each level of caution beside what `teach` expected, and then what each check,
cue and choice of passes is worth. Every taught bundle is thrown away.
"""

import argparse
import logging
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np
from teaching import lessons_in

from uq_perception.arrays import Array, Image
from uq_perception.evaluation.rate import Rate
from uq_perception.fitting.learning import Taught, learn
from uq_perception.flag.checks import ALL_CHECKS, Check, near_miss, novelty
from uq_perception.flag.limits import CAUTION_STEPS
from uq_perception.flag.passes import PassOutputs
from uq_perception.geometry.agreement import NO_TABLE, TableReading
from uq_perception.geometry.box import Box
from uq_perception.io.datasets.dataset import REFUSED, Dataset
from uq_perception.io.datasets.loading import load_dataset
from uq_perception.model.likeness.examples import Examples
from uq_perception.model.store import Bundle, load_bundle
from uq_perception.perception.observations import FOREIGN, Observations, observe
from uq_perception.perception.pipeline import Perception
from uq_perception.perception.settings import Settings

T = TypeVar("T")

FOLDS = 3
PASSES = {
    "one pass": [0],
    "one view, two masks": [0, 1],
    "four views, one mask each": [0, 2, 4, 6],
    "all eight passes": [*range(8)],
}


@dataclass(frozen=True)
class Fold:
    perception: Perception
    lesson: Taught
    seen: Observations
    features: dict[str, Array]  # of all passes
    whole: int  # labelled objects of the taught classes that are in full view

    def counts(
        self,
        bundle: Bundle | None = None,
        passes: list[int] | None = None,
        without: tuple[Check, ...] = (),
        **settings: object,
    ) -> Counter[str]:
        scorer = self.perception.with_bundle(bundle or self.lesson.bundle, **settings).scorer
        outputs: PassOutputs = scorer.runner.interpret(self.features, self.seen.crops)
        scores = scorer.scores_from(outputs.part, self.seen.measures)
        if passes:
            chosen = outputs.part(np.arange(len(outputs)), np.array(passes))
            scores = scorer.summary.summarise(chosen, self.seen.measures)
        flag = replace(scorer.flag, checks=tuple(c for c in ALL_CHECKS if c not in without))
        accepted, truth = flag.accepts(scores), self.seen.truth
        is_right, is_untaught = scores.predicted == truth, truth == FOREIGN
        return Counter(
            known=self.whole,
            covered=int((accepted & is_right & ~self.seen.measures.cut_off).sum()),
            untaught=int(is_untaught.sum()),
            let_through=int((accepted & is_untaught).sum()),
            accepted=int(accepted.sum()),
            wrong=int((accepted & ~is_right & ~is_untaught).sum()),
        )

    def without_cue(self, cue: str) -> Counter[str]:
        bundle = self.lesson.bundle
        assert bundle.manifest.likeness
        boundaries = {
            name: one.model_copy(update={"weights": one.weights | {cue: 1e-9}})
            for name, one in bundle.manifest.likeness.boundaries.items()
        }
        likeness = bundle.manifest.likeness.model_copy(update={"boundaries": boundaries})
        return self.counts(bundle.changed(likeness=likeness))


class Trial:
    """One owner's parts. Its lessons are read once, and each crop's features are kept."""

    def __init__(self, general: Perception, dataset: Dataset, given_boxes: bool) -> None:
        train = replace(dataset, splits={"train": dataset.splits["train"]})
        self._general, self._scenes = general, dataset.splits["test"]
        self._lessons = Examples.joined(lessons_in(general, train))
        self._features: dict[bytes, Array] = {}
        self._boxes: dict[bytes, list[Box]] = {}
        self._whole: Counter[str] = Counter()
        for scene in self._scenes:
            image = scene.read()
            given = [annotation.box(image) for annotation in scene.annotations]
            found = general.find(image, NO_TABLE, given if given_boxes else None)
            self._boxes[image.tobytes()] = list(found)
            self._whole.update(
                x.label for x in scene.annotations if not x.box(image).is_cut_off(image)
            )

    def folds(self, photos: int | None = None, bans_others: bool = False) -> Iterator[Fold]:
        general, lessons = self._general, self._lessons
        names = sorted(set(lessons.label.tolist()) - {REFUSED})
        if photos:
            rows = (
                spread(np.flatnonzero(lessons.label == name).tolist(), photos) for name in names
            )
            lessons = lessons[np.concatenate(list(rows))]
        for fold in range(FOLDS):
            # Names that lie six apart, as black and white chess pieces do, go into different folds.
            kept = [name for row, name in enumerate(names) if (row + row // 6) % FOLDS != fold]
            is_kept = np.isin(lessons.label, kept)
            named = replace(lessons, label=np.where(is_kept, lessons.label, REFUSED))
            lesson = learn(general.bundle, [named[is_kept | bans_others]], general.classes)
            seen = observe(
                self._scenes, lesson.bundle.manifest, self._found, general.engine.outline
            )
            features = {"features": np.array(list(map(self._features_of, seen.crops)))}
            yield Fold(general, lesson, seen, features, sum(self._whole[name] for name in kept))

    def _found(self, image: Image, _: TableReading) -> list[Box]:
        return self._boxes[image.tobytes()]

    def _features_of(self, crop: Image) -> Array:
        if crop.tobytes() not in self._features:
            outputs = self._general.engine.classify(
                crop[None], np.array(PASSES["all eight passes"])
            )
            self._features[crop.tobytes()] = outputs["features"][0]
        return self._features[crop.tobytes()]


def spread(items: list[T], count: int) -> list[T]:
    """So many, from the first to the last shots."""
    count = min(count, len(items))
    return [items[int((row + 0.5) * len(items) / count)] for row in range(count)]


def measured(counts: Counter[str]) -> str:
    pairs = ("covered", "known"), ("let_through", "untaught"), ("wrong", "accepted")
    return " | ".join(str(Rate(counts[part], counts[whole])) for part, whole in pairs)


def expected(folds: list[Fold], caution: str) -> str:
    estimates = [e for f in folds for e in f.lesson.report.estimates if e.caution == caution]
    pairs = np.sum([(e.covered, e.tested, e.untaught_accepted, e.untaught) for e in estimates], 0)
    return f"{pairs[0] / pairs[1]:.0%} | {pairs[2] / pairs[3]:.0%}"


def ablations() -> dict[str, Callable[[Fold], Counter[str]]]:
    rows = {name: partial(Fold.counts, passes=passes) for name, passes in PASSES.items()}
    rows |= {f"no {cue} cue": partial(Fold.without_cue, cue=cue) for cue in ("colour", "outline")}
    for check in ALL_CHECKS:
        name = check.__module__.rpartition(".")[2]
        without = (check, near_miss.check) if check is novelty.check else (check,)
        rows[f"no `{name}` check"] = partial(Fold.counts, without=without)
    return {"as shipped": Fold.counts, **rows}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path, nargs="+", help="each with a train and a test split")
    parser.add_argument("--model", default="general")
    parser.add_argument("--given-boxes", action="store_true", help="in the finder's place")
    parser.add_argument("--threads", type=int, default=0)
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    general = Perception(load_bundle(options.model), Settings(threads=options.threads))
    by_set: dict[str, list[Fold]] = defaultdict(list)
    for folder in options.sets:
        by_set[folder.name] += Trial(general, load_dataset(folder), options.given_boxes).folds()
    by_set["all"] = [fold for some in by_set.values() for fold in some]
    columns = "Coverage | Untaught accepted | Misnamed or stray"
    print(f"| Set | Caution | {columns} | Expected coverage | Expected untaught |\n{'|---' * 7}|")
    for name, some in by_set.items():
        for caution in CAUTION_STEPS:
            total = sum((fold.counts(caution=caution) for fold in some), Counter())
            print(f"| {name} | {caution} | {measured(total)} | {expected(some, caution)} |")
    print(f"\n| Variant | {columns} |\n{'|---' * 4}|")
    for name, count in ablations().items():
        print(f"| {name} | {measured(sum(map(count, by_set['all']), Counter()))} |", flush=True)


if __name__ == "__main__":
    main()
