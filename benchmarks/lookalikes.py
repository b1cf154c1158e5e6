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


def folds(general: Perception, dataset: Dataset, given_boxes: bool) -> Iterator[Fold]:
    train = replace(dataset, splits={"train": dataset.splits["train"]})
    lessons = Examples.joined(lessons_in(general, train))
    names, scenes = sorted(set(lessons.label.tolist()) - {REFUSED}), dataset.splits["test"]
    boxes = {}
    for scene in scenes:
        image = scene.read()
        boxes[image.tobytes()] = [annotation.box(image) for annotation in scene.annotations]

    def labelled(image: Image, _: TableReading) -> list[Box]:
        return list(general.find(image, NO_TABLE, boxes[image.tobytes()]))

    known: dict[bytes, Array] = {}
    for fold in range(FOLDS):
        # Names that lie six apart, as black and white chess pieces do, go into different folds.
        kept = [name for row, name in enumerate(names) if (row + row // 6) % FOLDS != fold]
        lesson = learn(general.bundle, [lessons[np.isin(lessons.label, kept)]], general.classes)
        finder = labelled if given_boxes else general.with_bundle(lesson.bundle).finder
        seen = observe(scenes, lesson.bundle.manifest, finder, general.engine.outline)
        for crop in seen.crops:  # the lessons have a say in a few of them
            if crop.tobytes() not in known:
                outputs = general.engine.classify(crop[None], np.array(PASSES["all eight passes"]))
                known[crop.tobytes()] = outputs["features"][0]
        features = {"features": np.array([known[crop.tobytes()] for crop in seen.crops])}
        whole = sum(
            annotation.label in kept and not annotation.box(image).is_cut_off(image)
            for scene in scenes
            for image in [scene.read()]
            for annotation in scene.annotations
        )
        yield Fold(general, lesson, seen, features, whole)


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
        by_set[folder.name] += folds(general, load_dataset(folder), options.given_boxes)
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
