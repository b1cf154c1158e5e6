"""Muon (Jordan et al., 2024) for the dense convolutions, and AdamW for the rest.

Each step of a weight matrix is made orthogonal, and scaled to the size of an AdamW step.
"""

import torch
from torch import Tensor, nn

from uq_perception.training.recipe import Schedule

_MOMENTUM, _LEAST_SIDE, _ADAM_SIZE = 0.93, 24, 0.2
_POLYNOMIAL = 3.4445, -4.775, 2.0315  # of the Newton-Schulz iteration


class Muon(torch.optim.AdamW):
    def __init__(self, network: nn.Module, schedule: Schedule) -> None:
        trained = [p for p in network.parameters() if p.requires_grad]
        self._dense = [p for p in trained if p.ndim > 1 and min(p.shape[:2]) >= _LEAST_SIDE]
        others = [p for p in trained if all(p is not one for one in self._dense)]
        super().__init__(others, schedule.learning_rate, weight_decay=0, fused=True)
        self._decay = schedule.weight_decay
        self._momenta = [torch.zeros_like(p) for p in self._dense]

    def zero_grad(self, set_to_none: bool = True) -> None:
        super().zero_grad(set_to_none)
        for weights in self._dense:
            weights.grad = None

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        super().step()
        rate = self.param_groups[0]["lr"]
        for weights, momentum in zip(self._dense, self._momenta, strict=True):
            assert weights.grad is not None
            momentum.lerp_(weights.grad, 1 - _MOMENTUM)
            change = _orthogonal(weights.grad.lerp(momentum, _MOMENTUM).flatten(1))
            size = _ADAM_SIZE * max(change.shape) ** 0.5
            weights.mul_(1 - rate * self._decay).sub_(change.view(weights.shape), alpha=rate * size)


def _orthogonal(matrix: Tensor) -> Tensor:
    is_tall = len(matrix) > matrix.shape[1]
    wide = (matrix.T if is_tall else matrix) / (matrix.norm() + 1e-12)
    a, b, c = _POLYNOMIAL
    for _ in range(4):
        gram = wide @ wide.T
        wide = torch.addmm(wide, torch.addmm(gram, gram, gram, beta=b, alpha=c), wide, beta=a)
    return (wide.T if is_tall else wide).contiguous()
