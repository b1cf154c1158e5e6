"""Evenly spaced checkpoints of one run, as an ensemble (Geifman et al., 2018)."""

from torch import nn

from uq_perception.training.method import Fit
from uq_perception.training.methods.ensemble import Ensemble


class Snapshots(Ensemble):
    def members(self, fit: Fit) -> list[nn.Module]:
        return fit(0)[::-1]  # the first pass is the final network


METHOD = Snapshots
