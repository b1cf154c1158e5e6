"""Deterministic uncertainty quantification (van Amersfoort et al., 2020).

K_c = exp(-mean((W_c f(x) - e_c)^2) / (2 sigma^2)), where e_c is a moving average over class c.
The loss is binary cross-entropy on K plus lambda (|grad_x sum_c K_c| - alpha)^2.
Certainty is the largest K_c.
"""

from collections.abc import Iterable

import torch
from torch import Tensor, nn

from uq_perception.training.method import Method
from uq_perception.training.networks import Output, make_body
from uq_perception.training.recipe import DuqRecipe


class KernelClassifier(nn.Module):
    """Its logits are log K, so their softmax is the kernel values normalised."""

    sums: Tensor
    counts: Tensor

    def __init__(self, body: nn.Module, width: int, classes: int, recipe: DuqRecipe) -> None:
        super().__init__()
        self.body, self.recipe = body, recipe
        self.shape = (classes, recipe.centroid_size)
        self.embed = nn.Linear(width, classes * recipe.centroid_size, bias=False)
        initial_std = recipe.initial_std or recipe.length_scale / width**0.5
        nn.init.normal_(self.embed.weight, std=initial_std)
        centroids = torch.randn(self.shape) * (recipe.centroid_std or recipe.length_scale)
        self.register_buffer("sums", centroids * recipe.centroid_count)
        self.register_buffer("counts", torch.full((classes, 1), recipe.centroid_count))

    def forward(self, images: Tensor) -> Output:
        features = self.body(images)
        log_kernels, extras = self.log_kernels(self.distances(features), features)
        return Output(log_kernels, features, {"certainty": log_kernels.amax(dim=1).exp(), **extras})

    def distances(self, features: Tensor) -> Tensor:
        embedded: Tensor = self.embed(features).reshape(-1, *self.shape)
        return (embedded - self.sums / self.counts).square().mean(dim=2)

    def log_kernels(self, distances: Tensor, features: Tensor) -> tuple[Tensor, dict[str, Tensor]]:
        return distances / (-2 * self.recipe.length_scale**2), {}

    def targets(self, labels: Tensor) -> Tensor:
        classes = self.shape[0]
        return nn.functional.one_hot(labels, classes + 1)[:, :classes].float()  # "unknown" has none

    @torch.no_grad()
    def move_centroids(self, features: Tensor, targets: Tensor) -> None:
        sums, counts = self._class_totals(features, targets)
        step = 1 - self.recipe.momentum
        self.sums = self.sums.lerp(sums, step)
        self.counts = self.counts.lerp(counts, step).clamp_min(1e-6)

    @torch.no_grad()
    def settle_centroids(self, batches: Iterable[tuple[Tensor, Tensor]]) -> None:
        """On the class means as the network now runs. A class with no example keeps its own.

        The moving averages were taken with each batch's norms, and lie a little beside these.
        """
        totals = [self._class_totals(self.body(x), self.targets(labels)) for x, labels in batches]
        sums, counts = (torch.stack(column).sum(dim=0) for column in zip(*totals, strict=True))
        self.sums = torch.where(counts > 0, sums / counts * self.counts, self.sums)

    def _class_totals(self, features: Tensor, targets: Tensor) -> tuple[Tensor, Tensor]:
        embedded = self.embed(features).reshape(-1, *self.shape)
        return torch.einsum("bcd,bc->cd", embedded, targets), targets.sum(dim=0)[:, None]


def cross_entropy(log_kernels: Tensor, targets: Tensor) -> Tensor:
    """In logarithms, so that a kernel value that underflows still has a gradient."""
    log_rest = (-torch.expm1(log_kernels)).clamp_min(1e-7).log()
    return -(targets * log_kernels + (1 - targets) * log_rest).mean()


def kernel_loss(network: KernelClassifier, inputs: Tensor, labels: Tensor) -> Tensor:
    recipe, targets = network.recipe, network.targets(labels)
    inputs = inputs.requires_grad_(recipe.penalty != "none")
    log_kernels, features, _ = network(inputs)
    loss = cross_entropy(log_kernels, targets)
    if recipe.penalty != "none":
        (gradient,) = torch.autograd.grad(log_kernels.exp().sum(), inputs, create_graph=True)
        excess = gradient.flatten(1).norm(dim=1) - recipe.penalty_target
        excess = excess.relu() if recipe.penalty == "one-sided" else excess
        loss = loss + recipe.penalty_weight * excess.square().mean()
    network.move_centroids(features, targets)
    return loss


class Duq(Method):
    run_name = "duq"
    mixed_precision = False  # distances are small differences of large numbers
    classifier = KernelClassifier

    def network(self) -> nn.Module:
        without_dropout = self.recipe.network.model_copy(update={"dropout": 0.0})
        body, width = make_body(without_dropout, self.recipe.crop.size)
        return self.classifier(body, width, self.classes, self.recipe.duq)

    def loss(self, network: nn.Module, images: Tensor, labels: Tensor, examples: int) -> Tensor:
        assert isinstance(network, KernelClassifier)
        return kernel_loss(network, images, labels)

    def finish(self, network: nn.Module, epoch: Iterable[tuple[Tensor, Tensor]]) -> None:
        assert isinstance(network, KernelClassifier)
        network.settle_centroids(epoch)


METHOD = Duq
