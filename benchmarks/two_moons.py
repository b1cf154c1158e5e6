"""DUQ's certainty on two moons, with no, a one-sided and a two-sided gradient penalty."""

import argparse
from pathlib import Path

import numpy as np
import torch
from matplotlib.figure import Figure
from sklearn.datasets import make_moons
from torch import Tensor, nn

from uq_perception.training.methods.duq import KernelClassifier, kernel_loss
from uq_perception.training.recipe import DuqRecipe

STEPS, BATCH, WIDTH = 5000, 64, 20
FAR = 1.0  # from every training point


def train(penalty: str, points: Tensor, labels: Tensor) -> KernelClassifier:
    torch.manual_seed(0)
    recipe = DuqRecipe(
        centroid_size=10, length_scale=0.3, momentum=0.99, penalty=penalty, penalty_weight=1
    )
    layers = [
        nn.Linear(2, WIDTH),
        nn.ReLU(),
        nn.Linear(WIDTH, WIDTH),
        nn.ReLU(),
        nn.Linear(WIDTH, WIDTH),
    ]
    network = KernelClassifier(nn.Sequential(*layers), WIDTH, 2, recipe)
    nn.init.normal_(network.embed.weight)
    optimiser = torch.optim.SGD(network.parameters(), lr=0.01, momentum=0.9, weight_decay=1e-4)
    for _ in range(STEPS):
        rows = torch.randint(len(points), (BATCH,))
        optimiser.zero_grad()
        kernel_loss(network, points[rows], labels[rows]).backward()
        nn.utils.clip_grad_norm_(network.parameters(), 5)
        optimiser.step()
    return network.requires_grad_(False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("picture", type=Path)
    torch.set_num_threads(1)
    points, labels = map(torch.tensor, make_moons(1500, noise=0.1, random_state=0))
    points = points.float()
    x, y = np.meshgrid(np.linspace(-2.5, 3.5, 150), np.linspace(-2.25, 2.75, 125))
    grid = torch.tensor(np.c_[x.ravel(), y.ravel()], dtype=torch.float32)
    far = torch.cdist(grid, points).amin(dim=1) > FAR
    figure = Figure((10, 2.9), layout="constrained")
    for axes, penalty in zip(
        figure.subplots(1, 3), ("none", "one-sided", "two-sided"), strict=True
    ):
        network = train(penalty, points, labels)
        certainty = network(grid).extras["certainty"]
        accuracy = (network(points).logits.argmax(dim=1) == labels).float().mean()
        print(f"{penalty}: accuracy {accuracy:.1%}, certainty far away {certainty[far].mean():.2f}")
        shades = axes.contourf(
            x, y, certainty.reshape(x.shape), np.linspace(0, 1, 11), cmap="cividis"
        )
        axes.scatter(*points[:400].T, c=labels[:400], s=3, cmap="coolwarm")
        axes.set(title=f"penalty: {penalty}", xticks=[], yticks=[])
    figure.colorbar(shades, label="certainty")
    figure.savefig(parser.parse_args().picture, dpi=100)


if __name__ == "__main__":
    main()
