"""Ranks methods by their coverage at equal wrong accepts, where there are errors to catch.

With no bundles, the methods share the model's network. Bundles, such as those of `compare`, take
their place; `softmax` and `mcd-tta` must be among them. All get the model's boxes and its sizes,
and refuse what is cut off, blown out or of the wrong size.
"""

import argparse
import copy
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import flag_sets
import numpy as np
from shifts import SHIFTS, is_excused
from torch import nn

import uq_perception
from uq_perception.arrays import Array
from uq_perception.flag.flag import Flag
from uq_perception.flag.passes import PassOutputs, StopRule
from uq_perception.flag.scores import Scores
from uq_perception.perception.observations import Observations, observe
from uq_perception.perception.scorer import ObjectScorer
from uq_perception.training.bundling import rebuild
from uq_perception.training.export import run_module
from uq_perception.training.method import make_method
from uq_perception.training.passes import BankedDropout, PassGraph, replace_layers
from uq_perception.training.recipe import Recipe

WRONG_SHARES = (0.005, 0.01, 0.02)  # of the labelled objects
RESAMPLES, AT_ONCE, REFERENCE = 1000, 8, "mcd-tta"


class Ranked(NamedTuple):
    """One row for each box."""

    doubt: Array  # infinite where a test other than the method's own refuses
    right: Array
    wrong: Array  # a mix-up of twins at an unknown size is neither
    group: Array  # boxes of one scene, under any shift, are resampled together


class Contender(NamedTuple):
    outputs: Callable[[Array], PassOutputs]  # of all passes, for these crops
    novelty_limit: float


def sharing_one_network(perception: uq_perception.Perception) -> Iterator[tuple[str, Contender]]:
    """With the bundle's own dropout layers on; as in the study, no two passes have one view."""
    stored, scorer = perception.bundle.manifest.training["recipe"], perception.scorer
    unshared = {"distinct_views": stored["passes"], "passes_per_view": 1}
    recipe, network = Recipe(**stored | unshared), rebuild(perception.bundle).members[0]
    rate = recipe.network.dropout
    replace_layers(network, lambda m: nn.Dropout2d(rate) if isinstance(m, BankedDropout) else None)

    def outputs(graph: PassGraph, crops: Array) -> PassOutputs:
        passes = np.arange(graph.passes, dtype=np.int32)
        batches = (crops[first : first + AT_ONCE] for first in range(0, len(crops), AT_ONCE))
        found = (run_module(graph, {"crops": batch, "passes": passes}) for batch in batches)
        return PassOutputs.joined([scorer.runner.interpret(x, crops) for x in found])

    for name in ("softmax", "mcd", "tta", "mcd-tta"):
        method = make_method(recipe.model_copy(update={"method": name}), len(perception.classes))
        graph = method.graph(lambda _: [copy.deepcopy(network)], iter(()))
        yield name, Contender(partial(outputs, graph), scorer.thresholds.novelty)


def of_bundle(path: Path) -> Contender:
    own = uq_perception.load(path, adaptive=False)
    run = partial(own.scorer.runner.run, passes=np.arange(own.bundle.manifest.passes))
    return Contender(run, own.scorer.thresholds.novelty)


def scores_of(contender: Contender, scorer: ObjectScorer, seen: Observations) -> Scores:
    outputs = contender.outputs(seen.crops)
    all_at_once = StopRule((outputs.novelty.shape[1],), novelty_limit=contender.novelty_limit)
    return scorer.summary.staged(lambda rows, _: outputs[rows], seen.measures, all_at_once)


def judgements(
    contenders: dict[str, Contender], scorer: ObjectScorer, seen: Observations
) -> Iterator[tuple[str, Array, Array]]:
    """Each method's name, doubts and labels. As in the node, entropy comes after a novelty test."""
    common = Flag("entropy", np.inf, np.inf, usual_glare=scorer.flag.usual_glare)
    found = {name: (scores_of(c, scorer, seen), c.novelty_limit) for name, c in contenders.items()}
    found["the model, as it runs"] = (
        scorer.scores(seen.crops, seen.measures),
        scorer.thresholds.novelty,
    )
    plain = found["softmax"][0]
    doubts = {
        "softmax confidence alone": (plain, -plain.probabilities.max(axis=1)),
        "KNN novelty alone": (plain, plain.novelty),
    }
    for name, (scores, limit) in found.items():
        doubts[name] = scores, np.where(scores.novelty <= limit, scores.entropy, np.inf)
    for name, (scores, doubt) in doubts.items():
        yield name, np.where(common.accepts(scores), doubt, np.inf), scores.predicted


def coverage(ranked: Ranked, labelled: Array, weights: Array) -> Array:
    """Resamples x WRONG_SHARES, with the threshold as lax as each share of wrong accepts allows."""
    order = np.argsort(ranked.doubt, kind="stable")[: np.isfinite(ranked.doubt).sum()]
    counts, total = weights[:, ranked.group[order]], (weights @ labelled)[:, None]
    right, wrong = (
        (counts * x[order]).cumsum(axis=1) / total for x in (ranked.right, ranked.wrong)
    )
    return np.stack([(right * (wrong <= share)).max(axis=1) for share in WRONG_SHARES], axis=1)


def print_table(title: str, methods: dict[str, Ranked], labelled: Array) -> None:
    groups = len(labelled)
    drawn = np.random.default_rng(0).multinomial(groups, np.ones(groups) / groups, RESAMPLES)
    weights = np.vstack([np.ones(groups), drawn])
    found = {name: 100 * coverage(ranked, labelled, weights) for name, ranked in methods.items()}
    shares = " | ".join(f"{share:.1%} wrong" for share in WRONG_SHARES)
    print(f"\n| {title}: {labelled.sum()} objects | {shares} | Mean, less {REFERENCE}'s |")
    for name, values in found.items():
        columns = (*values.T, (values - found[REFERENCE]).mean(axis=1))
        cells = (
            "{:.0f} ({:.0f} to {:.0f})".format(x[0], *np.percentile(x[1:], [2.5, 97.5]))
            for x in columns
        )
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("bundles", type=Path, nargs="*")
    parser.add_argument("--model", default="stations")
    options = parser.parse_args()
    perception = uq_perception.load(options.model)
    contenders = {path.name: of_bundle(path) for path in options.bundles}
    contenders = contenders or dict(sharing_one_network(perception))
    scenes, photos = (
        f(options.data).samples for f in (flag_sets.stations_test, flag_sets.other_camera)
    )
    shifted = {name: list(map(shift, scenes)) for name, shift in SHIFTS.items()}
    for title, originals, sets, finder in (
        ("shifted scenes", scenes, shifted, perception.finder),
        ("other_camera", photos, {"at any size": photos}, None),
    ):
        group_of = {sample.name: number for number, sample in enumerate(originals)}
        parts: dict[str, list[Ranked]] = {}
        for shift, samples in sets.items():
            seen = observe(samples, perception.bundle.manifest, finder)
            group = np.array([group_of[name] for name in seen.sources])
            for name, doubt, labels in judgements(contenders, perception.scorer, seen):
                right = labels == seen.truth
                wrong = ~right & ~is_excused(shift, perception.classes, seen.truth, labels)
                parts.setdefault(name, []).append(Ranked(doubt, right, wrong, group))
        methods = {
            name: Ranked(*map(np.concatenate, zip(*p, strict=True))) for name, p in parts.items()
        }
        labelled = np.sum(
            [[len(s.annotations) for s in samples] for samples in sets.values()], axis=0
        )
        print_table(title, methods, labelled)


if __name__ == "__main__":
    main()
