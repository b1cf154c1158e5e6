"""The default flag beside three baselines, on one network. Prints a Markdown table."""

import argparse
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import flag_sets
import numpy as np
import torch
from pytorch_ood.detector import KNN

import uq_perception
from uq_perception.arrays import Array
from uq_perception.evaluation.rate import Rate
from uq_perception.evaluation.trial import ImageSet, Trial, run_trial
from uq_perception.flag.size import MOST_ROOM, SizeEvidence
from uq_perception.io.datasets.loading import load_dataset
from uq_perception.io.datasets.splits import partition
from uq_perception.model.heads.feature_bank import NEIGHBOUR
from uq_perception.perception.observations import Observations, observe
from uq_perception.training.bundling import rebuild
from uq_perception.training.export import run_module
from uq_perception.training.passes import BankedDropout, replace_layers

KNOWN_KEPT = 0.95  # by a baseline's threshold, on the validation objects
Rule = Callable[[Trial], tuple[Array, Array]]  # accepted, and the class


def baselines(perception: uq_perception.Perception, data: Path) -> dict[str, Rule]:
    """Softmax and KNN weigh by size and refuse the wrong size, as the default does."""
    manifest, parts = perception.bundle.manifest, partition(load_dataset(data / "stations"))
    size = SizeEvidence(manifest.size, manifest.classes)
    fit, val = observe(parts.fit, manifest, None), observe(parts.val, manifest, perception.finder)
    plain = plain_network(perception)

    def one_pass(seen: Observations) -> tuple[Array, torch.Tensor]:
        outputs = plain(seen.crops)
        return size.weigh(outputs["probabilities"], seen.measures)[:, 0], torch.tensor(
            outputs["features"][:, 0]
        )

    knn = KNN(None, k=NEIGHBOUR).fit_features(one_pass(fit)[1], torch.tensor(fit.truth))

    def thresholded(doubt: Callable[[Array, torch.Tensor], Array]) -> Rule:
        limit = np.quantile(doubt(*one_pass(val))[val.known], KNOWN_KEPT)

        def rule(trial: Trial) -> tuple[Array, Array]:
            probabilities, features = one_pass(trial.seen)
            labels = probabilities.argmax(axis=1)
            is_wrong_size = size.size_error(labels, trial.seen.measures) > np.log(MOST_ROOM)
            return (doubt(probabilities, features) <= limit) & ~is_wrong_size, labels

        return rule

    study = uq_perception.Perception(
        perception.bundle, perception.settings.model_copy(update={"rule": "rank-histogram"})
    )

    def studied(trial: Trial) -> tuple[Array, Array]:
        scores = study.scorer.scores(trial.seen.crops, trial.seen.measures)
        return study.scorer.flag.accepts(scores), scores.predicted

    return {
        "Default": lambda trial: (trial.accepted, trial.scores.predicted),
        "Softmax confidence": thresholded(lambda probabilities, _: -probabilities.max(axis=1)),
        "The study's rule": studied,
        "pytorch-ood KNN": thresholded(lambda _, f: knn.predict_features(f).numpy().ravel()),
    }


def plain_network(perception: uq_perception.Perception) -> Callable[[Array], dict[str, Array]]:
    """The bundle's weights with no dropout and no augmentation."""
    graph = rebuild(perception.bundle)
    replace_layers(graph, lambda m: torch.nn.Identity() if isinstance(m, BankedDropout) else None)
    graph.per_view, graph.shares_stems = 1, False
    return lambda crops: run_module(graph, {"crops": crops, "passes": np.zeros(1, np.int32)})


def cell(images: ImageSet, trial: Trial, accepted: Array, predicted: Array) -> dict[str, Rate]:
    seen, right = trial.seen, predicted == trial.seen.truth
    if trial.name == "pasted":
        accepted = accepted & flag_sets.on_the_photo(images, trial)
    passed = {seen.sources[row] for row in np.flatnonzero(accepted)}
    if trial.name in ("stations", "cut out", "other_camera"):
        return {
            "coverage": Rate(int((accepted & right).sum()), seen.labelled),
            "wrong accepts": Rate(int((accepted & ~right).sum()), int(accepted.sum())),
        }
    return {"refused": Rate(seen.images - len(passed), seen.images)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds stations, unknown, ...")
    parser.add_argument("--model", default="stations")
    parser.add_argument("--threads", type=int, default=0)
    options = parser.parse_args()
    data, perception = options.data, uq_perception.load(options.model, threads=options.threads)
    rules = baselines(perception, data)
    noise = flag_sets.blank_and_noise()
    print(f"| Set | Measure | {' | '.join(rules)} |\n{'|---' * (len(rules) + 2)}|")
    for images in (
        flag_sets.stations_test(data),
        flag_sets.cavity_tiles(data),
        *flag_sets.unknown_photos(data),
        flag_sets.cut_out(data),
        flag_sets.pasted(data),
        noise,
        replace(noise, name="noise as scenes", scenes=True),
        flag_sets.other_camera(data),
    ):
        trial = run_trial(perception, images)
        none = np.empty(0, bool)
        cells = [
            cell(images, trial, *(rule(trial) if len(trial.seen) else (none, none)))
            for rule in rules.values()
        ]
        for measure in cells[0]:
            rates = [str(cells[0][measure])] + [
                f"{c[measure].count}/{c[measure].total}" for c in cells[1:]
            ]
            print(f"| {images.name} | {measure} | {' | '.join(rates)} |", flush=True)


if __name__ == "__main__":
    main()
