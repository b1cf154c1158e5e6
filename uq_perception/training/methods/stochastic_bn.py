"""Each pass normalises with the statistics of another training batch (Atanov et al., 2018).

The statistics are recorded once, so a result still does not depend on its neighbours.
"""

import itertools
from collections.abc import Iterator

import torch
from torch import Tensor, nn

from uq_perception.arrays import Rng
from uq_perception.errors import UQError
from uq_perception.training.method import Method
from uq_perception.training.passes import Banked, replace_layers


class BankedBatchNorm(Banked):
    scales: Tensor
    shifts: Tensor

    def __init__(self, layer: nn.BatchNorm2d, passes: int) -> None:
        super().__init__()
        self.layer = layer
        self.recording: int | None = None  # the pass whose statistics the next batch gives
        self.register_buffer("scales", torch.ones(passes, layer.num_features, 1, 1))
        self.register_buffer("shifts", torch.zeros(passes, layer.num_features, 1, 1))

    def forward(self, maps: Tensor) -> Tensor:
        if self.recording is not None:
            variance, mean = torch.var_mean(maps, dim=(0, 2, 3), correction=0)
            scale = self.layer.weight * (variance + self.layer.eps).rsqrt()
            self.scales[self.recording, :, 0, 0] = scale
            self.shifts[self.recording, :, 0, 0] = self.layer.bias - mean * scale
            self.select(torch.tensor([self.recording]))
        rows = self.pass_of_row
        return maps * self.scales.index_select(0, rows) + self.shifts.index_select(0, rows)


class StochasticBatchNorm(Method):
    @property
    def passes(self) -> int:
        return self.recipe.passes

    @torch.no_grad()
    def bank(self, network: nn.Module, batches: Iterator[Tensor], rng: Rng) -> None:
        def swap(layer: nn.Module) -> nn.Module | None:
            # A frozen layer never saw batch statistics; a subclass may hide an activation.
            if type(layer) is not nn.BatchNorm2d or not layer.weight.requires_grad:
                return None
            return BankedBatchNorm(layer, self.passes)

        if not replace_layers(network, swap):
            raise UQError("stochastic-bn needs a network with plain BatchNorm2d layers")
        layers = [layer for layer in network.modules() if isinstance(layer, BankedBatchNorm)]
        for index, images in enumerate(itertools.islice(batches, self.passes)):
            for layer in layers:
                layer.recording = index
            network(images)
        for layer in layers:
            layer.recording = None


METHOD = StochasticBatchNorm
