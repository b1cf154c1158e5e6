"""What Gaussian noise on Fashion-MNIST does to each bundle's accuracy, novelty and scale."""

import argparse
from pathlib import Path

import numpy as np

import uq_perception
from uq_perception.data.standard_datasets import load_standard
from uq_perception.evaluation.metrics import auroc
from uq_perception.synthesis.textures import to_uint8
from uq_perception.uncertainty.measures import Measures

IMAGES = 2000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fashion_mnist", type=Path)
    parser.add_argument("bundles", type=Path, nargs="+")
    options = parser.parse_args()
    dataset = load_standard("fashion-mnist", options.fashion_mnist)
    samples = dataset.splits["test"][:IMAGES]
    clean = np.stack([sample.read() for sample in samples])
    labels = [dataset.classes.index(sample.annotations[0].label) for sample in samples]
    noise = np.random.default_rng(0).standard_normal((*clean.shape[:3], 1))
    print("| Method | Noise | Accuracy | Unknown | AUROC against clean | Scale | Scale grew |")
    print("|---" * 7 + "|")
    for bundle in options.bundles:
        scorer = uq_perception.load(bundle, backend="cpu", adaptive=False).scorer
        before = scorer.scores(clean, Measures.unknown(IMAGES))
        for sigma in (0, 0.05, 0.2):
            scores = scorer.scores(to_uint8(clean + 255 * sigma * noise), Measures.unknown(IMAGES))
            scale, grew = scores.aleatoric.mean(), (scores.aleatoric > before.aleatoric).mean()
            scale_cells = "| |" if np.isnan(scale) else f"{scale:.3f} | {grew:.0%} |"
            print(
                f"| {bundle.name} | {sigma} | {(scores.predicted == labels).mean():.1%} "
                f"| {scorer.flag.is_unknown(scores).mean():.1%} "
                f"| {auroc(before.novelty, scores.novelty):.2f} | {scale_cells}"
            )


if __name__ == "__main__":
    main()
