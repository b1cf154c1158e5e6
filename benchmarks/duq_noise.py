"""The noise experiment of the 2020 reproduction of DUQ, and what moves E-DUQ's scale.

Noisy images leave the grey range, so they go to each bundle's PyTorch network, not to its engine.
"""

import argparse
import copy
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from uq_perception.evaluation.metrics import auroc
from uq_perception.io.datasets.dataset import Dataset
from uq_perception.io.datasets.standard_datasets import load_standard
from uq_perception.model.store import load_bundle
from uq_perception.training.bundling import rebuild
from uq_perception.training.methods.duq import KernelClassifier, cross_entropy
from uq_perception.training.methods.e_duq import ScaledKernelClassifier
from uq_perception.training.passes import PassGraph
from uq_perception.training.views import channels_first

LEVELS = (0.05, 0.1, 0.3)
UNIT = (1 - 0.286) / 0.353  # the reproduction's: white, once normalised
IMAGES, AT_ONCE, REFIT_STEPS = 10_000, 100, 500


class Seen(NamedTuple):
    features: Tensor
    distances: Tensor  # to each class's centroid
    labels: Tensor


@torch.no_grad()
def see(graph: PassGraph, dataset: Dataset, split: str, level: float) -> Seen:
    samples, network = dataset.splits[split][:IMAGES], graph.members[0]
    assert isinstance(network, KernelClassifier)
    images = channels_first(torch.from_numpy(np.stack([sample.read() for sample in samples])))
    noise = torch.randn(images[:, :1].shape, generator=torch.Generator().manual_seed(0))
    inputs = graph.normaliser(images) + level * UNIT * noise
    features = torch.cat([network.body(batch) for batch in inputs.split(AT_ONCE)])
    labels = [dataset.classes.index(sample.annotations[0].label) for sample in samples]
    return Seen(features, network.distances(features), torch.tensor(labels))


@torch.no_grad()
def print_rejection(name: str, network: KernelClassifier, tests: dict[float, Seen]) -> None:
    """Each noisy set is mixed evenly with the clean one, and all of it counts as errors."""
    best = {
        level: network.log_kernels(seen.distances, seen.features)[0].max(dim=1)
        for level, seen in tests.items()
    }
    right = {level: best[level].indices == seen.labels for level, seen in tests.items()}
    print(f"\n| {name} | Accuracy | AUROC against clean | Right, with half rejected |")
    print(f"| 0 | {right[0].float().mean():.1%} | | |")
    for level in LEVELS:
        clean, noisy = best[0].values, best[level].values
        surer_half = torch.cat([noisy, clean]).argsort()[len(clean) :]
        kept = torch.cat([torch.zeros_like(right[0]), right[0]])[surer_half]
        separation = auroc(-clean.numpy(), -noisy.numpy())
        print(
            f"| {level} | {right[level].float().mean():.1%} | {separation:.2f} "
            f"| {kept.float().mean():.1%} |"
        )


def refitted(network: ScaledKernelClassifier, lessons: Sequence[Seen]) -> ScaledKernelClassifier:
    """With only the scale's layer trained further."""
    network = copy.deepcopy(network)
    features, distances, labels = map(torch.cat, zip(*lessons, strict=True))
    targets = network.targets(labels)
    optimiser = torch.optim.Adam(network.scale.parameters(), lr=0.01)
    for _ in range(REFIT_STEPS):
        optimiser.zero_grad()
        cross_entropy(network.log_kernels(distances, features)[0], targets).backward()
        optimiser.step()
    return network


@torch.no_grad()
def print_scales(title: str, network: ScaledKernelClassifier, features: Sequence[Tensor]) -> None:
    """The first features are those of the clean images."""
    clean, *noisy = map(network.sigma, features)
    cells = (f"{scale.mean():.3f} ({(scale > clean).float().mean():.0%})" for scale in noisy)
    print(f"| {title} | {clean.mean():.3f} | {' | '.join(cells)} |", flush=True)


def print_causes(
    network: ScaledKernelClassifier, tests: dict[float, Seen], clean: Seen, noisy: Seen
) -> None:
    """`clean` and `noisy` are training images."""
    features = [seen.features for seen in tests.values()]
    first = features[0]
    # How much of each clean image's features is still there: the projection on them.
    left = [(each * first).sum(dim=1) / first.square().sum(dim=1) for each in features]
    print(f"\n| Mean scale (images where it grew) | {' | '.join(map(str, tests))} |")
    print_scales("As trained", network, features)
    print_scales("Clean features, only weakened", network, [first * x[:, None] for x in left])
    print_scales("Refitted on clean images", refitted(network, [clean]), features)
    print_scales("Refitted on clean and noisy images", refitted(network, [clean, noisy]), features)
    print(f"| Share of the features left | {' | '.join(f'{x.mean():.2f}' for x in left)} |")
    print(f"With no features, the scale is {network.sigma(0 * first[:1]).item():.3f}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fashion_mnist", type=Path)
    parser.add_argument("bundles", type=Path, nargs="+")
    options = parser.parse_args()
    dataset = load_standard("fashion-mnist", options.fashion_mnist)
    for path in options.bundles:
        graph = rebuild(load_bundle(path))
        network = graph.members[0]
        if not isinstance(network, KernelClassifier):
            parser.error(f"{path} is not a bundle of duq or e-duq")
        tests = {level: see(graph, dataset, "test", level) for level in (0, *LEVELS)}
        print_rejection(str(path), network, tests)
        if isinstance(network, ScaledKernelClassifier):
            print_causes(network, tests, *(see(graph, dataset, "train", x) for x in (0, 0.1)))


if __name__ == "__main__":
    main()
