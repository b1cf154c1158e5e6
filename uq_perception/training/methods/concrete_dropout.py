"""MC dropout whose rates are learned (Gal, Hron and Kendall, 2017).

Masks are relaxed so that a gradient reaches the rate p. For each layer the loss gains
(l^2 |W|^2 / (1 - p) - 2 K H(p)) / N: W follows the layer, which has K units, and N examples.
"""

import math
from collections.abc import Iterator

import torch
from torch import Tensor, nn

from uq_perception.arrays import Rng
from uq_perception.training.method import Method
from uq_perception.training.passes import DROPOUT_LAYERS, replace_layers

_TEMPERATURE = 0.1
_PRIOR_LENGTH_SCALE = 1e-2


class ConcreteLayer(nn.Module):
    def __init__(self, rate: float, by_channel: bool) -> None:
        super().__init__()
        self.logit = nn.Parameter(torch.tensor(math.log(rate / (1 - rate))))
        self.by_channel = by_channel
        self.units = 0

    def forward(self, values: Tensor) -> Tensor:
        self.units = values.shape[1]
        shape = (*values.shape[:2], 1, 1) if self.by_channel else values.shape
        noise = torch.rand(shape, device=values.device).logit(eps=1e-6)
        dropped = torch.sigmoid((self.logit + noise) / _TEMPERATURE)
        return values * ((1 - dropped) / (1 - self.logit.sigmoid())).to(values.dtype)

    def penalty(self, weight: Tensor) -> Tensor:
        rate = self.logit.sigmoid()
        entropy = -rate * rate.log() - (1 - rate) * (1 - rate).log()
        return (
            _PRIOR_LENGTH_SCALE**2 * weight.square().sum() / (1 - rate) - 2 * self.units * entropy
        )


class ConcreteDropout(Method):
    run_name = "concrete-dropout"
    drops = True

    def network(self) -> nn.Module:
        def swap(layer: nn.Module) -> nn.Module | None:
            if not isinstance(layer, DROPOUT_LAYERS) or layer.p == 0:
                return None
            return ConcreteLayer(layer.p, by_channel=isinstance(layer, nn.Dropout2d))

        network = super().network()
        replace_layers(network, swap)
        return network

    def loss(self, network: nn.Module, images: Tensor, labels: Tensor, examples: int) -> Tensor:
        loss = super().loss(network, images, labels, examples)
        waiting = None
        for layer in network.modules():
            if isinstance(layer, ConcreteLayer):
                waiting = layer
            elif waiting and isinstance(layer, nn.Conv2d | nn.Linear):
                loss, waiting = loss + waiting.penalty(layer.weight) / examples, None
        return loss

    def bank(self, network: nn.Module, batches: Iterator[Tensor], rng: Rng) -> None:
        def swap(layer: nn.Module) -> nn.Module | None:
            if not isinstance(layer, ConcreteLayer):
                return None
            return (nn.Dropout2d if layer.by_channel else nn.Dropout)(layer.logit.sigmoid().item())

        replace_layers(network, swap)
        super().bank(network, batches, rng)


METHOD = ConcreteDropout
