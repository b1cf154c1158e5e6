"""What an uncertainty method is. To add one, put a file with a `METHOD` in `methods/`."""

import importlib
from collections.abc import Callable, Iterable, Iterator

import numpy as np
from torch import Tensor, nn

from uq_perception.arrays import Rng
from uq_perception.errors import UQError, suggest
from uq_perception.training import methods
from uq_perception.training.methods import method_names
from uq_perception.training.networks import Classifier, make_body
from uq_perception.training.passes import PassGraph, bank_dropout
from uq_perception.training.recipe import Recipe
from uq_perception.training.views import Normaliser, draw_views

Fit = Callable[[int], list[nn.Module]]
"""Trains run number i, and returns its evenly spaced snapshots. The last is the final network."""


class Method:
    """One network, cross-entropy and one plain pass. Override what differs."""

    run_name = "plain"  # methods with the same name share their training runs
    augments = False
    drops = False
    mixed_precision = True

    def __init__(self, recipe: Recipe, classes: int) -> None:
        self.recipe, self.classes = recipe, classes
        self.outputs = classes + (recipe.examples == "composed" and recipe.unknown_share > 0)

    @property
    def passes(self) -> int:
        return self.recipe.passes if self.augments or self.drops else 1

    def network(self) -> nn.Module:
        return Classifier(*make_body(self.recipe.network, self.recipe.crop.size), self.outputs)

    def loss(self, network: nn.Module, images: Tensor, labels: Tensor, examples: int) -> Tensor:
        """A label equal to the class count means "unknown". `examples` is the dataset's size."""
        return nn.functional.cross_entropy(network(images).logits, labels)

    def finish(self, network: nn.Module, epoch: Iterable[tuple[Tensor, Tensor]]) -> None:
        """Adjust a run's final network, in evaluation mode. `epoch` has images and labels."""

    def members(self, fit: Fit) -> list[nn.Module]:
        return fit(0)[-1:]

    def bank(self, network: nn.Module, batches: Iterator[Tensor], rng: Rng) -> None:
        """Swap in the layers that differ from pass to pass. `batches` are training images."""
        skip = self.recipe.training_only_dropout
        if self.drops and not bank_dropout(network, self.passes, rng, skip):
            raise UQError(f"{self.recipe.method} needs dropout; set network.dropout above 0")

    def graph(self, fit: Fit, batches: Iterator[Tensor]) -> PassGraph:
        recipe, rng = self.recipe, np.random.default_rng(self.recipe.seed)
        members = self.members(fit)
        for member in members:
            self.bank(member.eval(), batches, rng)
        return PassGraph(
            members,
            Normaliser(recipe.network.mean, recipe.network.std),
            draw_views(recipe.views, recipe.view_count(self.drops), rng) if self.augments else None,
            size=recipe.crop.size,
            classes=self.classes,
            passes=self.passes,
            per_view=recipe.passes_per_view if self.augments and self.drops else 1,
        )


def make_method(recipe: Recipe, classes: int) -> Method:
    if recipe.method not in method_names():
        raise UQError(f"no method '{recipe.method}'; {suggest(recipe.method, method_names())}")
    module = importlib.import_module(f"{methods.__name__}.{recipe.method.replace('-', '_')}")
    method: Method = module.METHOD(recipe, classes)
    return method
