"""DUQ with a length scale predicted for each input (the 2020 reproduction of DUQ, 4.2.2).

The kernel value stands for epistemic uncertainty, and the scale for aleatoric.
"""

import math

from torch import Tensor, nn

from uq_perception.training.methods.duq import Duq, KernelClassifier
from uq_perception.training.recipe import DuqRecipe


class ScaledKernelClassifier(KernelClassifier):
    def __init__(self, body: nn.Module, width: int, classes: int, recipe: DuqRecipe) -> None:
        super().__init__(body, width, classes, recipe)
        self.scale = nn.Linear(width, 1)
        nn.init.zeros_(self.scale.weight)
        start = math.log(recipe.scale_range) * math.atanh(recipe.scale_start)
        nn.init.constant_(self.scale.bias, start)

    def sigma(self, features: Tensor) -> Tensor:
        # A soft limit on its logarithm keeps it from collapsing.
        limit = math.log(self.recipe.scale_range)
        factor: Tensor = (limit * (self.scale(features) / limit).tanh()).exp()
        return self.recipe.length_scale * factor

    def log_kernels(self, distances: Tensor, features: Tensor) -> tuple[Tensor, dict[str, Tensor]]:
        sigma = self.sigma(features)
        return distances / (-2 * sigma.square()), {"aleatoric": sigma[:, 0]}


class ExplicitDuq(Duq):
    run_name = "e-duq"
    classifier = ScaledKernelClassifier


METHOD = ExplicitDuq
