"""Ranks methods by their coverage at equal wrong accepts, where there are errors to catch.

The first seven share one network and its finder. Further bundles, such as those of `compare`, are
given that finder's boxes too. Every method refuses what is cut off, blown out or of the wrong size.
"""

import argparse
import copy
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import flag_sets
import numpy as np
from shifts import SHIFTS, TWINS
from torch import nn

import uq_perception
from uq_perception.arrays import Array
from uq_perception.perception.observations import Observations, observe
from uq_perception.training.bundling import rebuild
from uq_perception.training.export import run_module
from uq_perception.training.method import make_method
from uq_perception.training.passes import BankedDropout, PassGraph, replace_layers
from uq_perception.training.recipe import Recipe
from uq_perception.uncertainty.flag import Flag
from uq_perception.uncertainty.passes import PassOutputs, StopRule
from uq_perception.uncertainty.scores import Scores

WRONG_SHARES = (0.005, 0.01, 0.02)  # of the labelled objects
RESAMPLES, AT_ONCE, REFERENCE = 1000, 8, "mcd-tta"


class Ranked(NamedTuple):
    """One row for each box."""

    doubt: Array  # infinite where a test other than the method's own refuses
    right: Array
    wrong: Array  # a mix-up of twins at an unknown size is neither
    group: Array  # boxes of one scene, under any shift, are resampled together


def sharing_one_network(perception: uq_perception.Perception) -> Iterator[tuple[str, PassGraph]]:
    """With the bundle's own dropout layers on; as in the study, no two passes have one view."""
    stored = perception.bundle.manifest.training["recipe"]
    unshared = {"distinct_views": stored["passes"], "passes_per_view": 1}
    recipe, network = Recipe(**stored | unshared), rebuild(perception.bundle).members[0]
    rate = recipe.network.dropout
    replace_layers(network, lambda m: nn.Dropout2d(rate) if isinstance(m, BankedDropout) else None)
    for name in ("softmax", "mcd", "tta", "mcd-tta"):
        method = make_method(recipe.model_copy(update={"method": name}), len(perception.classes))
        yield name, method.graph(lambda _: [copy.deepcopy(network)], iter(()))


def scores_by(graph: PassGraph, perception: uq_perception.Perception, seen: Observations) -> Scores:
    passes, scorer = np.arange(graph.passes, dtype=np.int32), perception.scorer
    batches = (seen.crops[first : first + AT_ONCE] for first in range(0, len(seen), AT_ONCE))
    outputs = (run_module(graph, {"crops": crops, "passes": passes}) for crops in batches)
    joined = PassOutputs.joined([scorer.runner.interpret(x, np.empty(0)) for x in outputs])
    all_at_once = StopRule((graph.passes,), novelty_limit=scorer.thresholds.novelty)
    return scorer.summary.staged(lambda rows, _: joined[rows], seen.measures, all_at_once)


def doubts(scores: Scores, flag: Flag) -> dict[str, Array]:
    """By what is ranked. Only `entropy` has the novelty test as well, as the node does."""
    common = Flag("entropy", np.inf, np.inf, usual_glare=flag.usual_glare).accepts(scores)
    kinds = {
        "entropy": np.where(scores.novelty <= flag.novelty_limit, scores.entropy, np.inf),
        "confidence": -scores.probabilities.max(axis=1),
        "novelty": scores.novelty,
    }
    return {kind: np.where(common, doubt, np.inf) for kind, doubt in kinds.items()}


def rankings(
    perception: uq_perception.Perception, others: list[Path]
) -> Callable[[Observations], dict[str, tuple[Array, Array]]]:
    graphs = dict(sharing_one_network(perception))
    bundles = {"as shipped": perception} | {path.name: uq_perception.load(path) for path in others}

    def rank(seen: Observations) -> dict[str, tuple[Array, Array]]:
        """Each method's doubts and labels."""
        found = {name: (scores_by(g, perception, seen), perception) for name, g in graphs.items()}
        found |= {
            name: (p.scorer.scores(seen.crops, seen.measures), p) for name, p in bundles.items()
        }
        plain, flag = found["softmax"][0], perception.scorer.flag
        baselines = {
            f"softmax, {kind} alone": (doubts(plain, flag)[kind], plain.predicted)
            for kind in ("confidence", "novelty")
        }
        return baselines | {
            name: (doubts(scores, owner.scorer.flag)["entropy"], scores.predicted)
            for name, (scores, owner) in found.items()
        }

    return rank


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
    parser.add_argument("--model")
    options = parser.parse_args()
    perception = uq_perception.load(options.model)
    rank, twins = (
        rankings(perception, options.bundles),
        [perception.classes.index(t) for t in TWINS],
    )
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
            for name, (doubt, labels) in rank(seen).items():
                right = labels == seen.truth
                is_excused = np.isin(labels, twins) & np.isin(seen.truth, twins) & ("size" in shift)
                parts.setdefault(name, []).append(Ranked(doubt, right, ~right & ~is_excused, group))
        methods = {
            name: Ranked(*map(np.concatenate, zip(*p, strict=True))) for name, p in parts.items()
        }
        labelled = np.sum(
            [[len(s.annotations) for s in samples] for samples in sets.values()], axis=0
        )
        print_table(title, methods, labelled)


if __name__ == "__main__":
    main()
