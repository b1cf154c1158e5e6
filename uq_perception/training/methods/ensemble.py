"""Deep ensembles: networks trained from different seeds (Lakshminarayanan et al., 2017)."""

from torch import nn

from uq_perception.training.method import Fit, Method


class Ensemble(Method):
    @property
    def passes(self) -> int:
        return self.recipe.members

    def members(self, fit: Fit) -> list[nn.Module]:
        return [fit(run)[-1] for run in range(self.passes)]


METHOD = Ensemble
