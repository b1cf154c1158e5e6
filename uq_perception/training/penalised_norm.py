"""Batch norm for a gradient penalty. PyTorch's second derivative of it takes half of a CPU's step.

With z the standardised input, s one over its spread and w the weight, the gradient g of the output
becomes G = w s (g - mean(g) - z mean(g z)) at the input. That map is symmetric, so one fused
kernel serves both derivatives.
"""

from typing import Any

import torch
from torch import Tensor, nn


def _channels_last(maps: Tensor) -> Tensor:
    """The kernel is ten times as slow on maps whose layouts differ."""
    return maps.contiguous(memory_format=torch.channels_last)


def _through_norm(gradient: Tensor, *saved: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """G, and for each channel the sums of g z and of g."""
    values, weight, mean, scale = saved
    return torch.ops.aten.native_batch_norm_backward(  # type: ignore[no-any-return]
        gradient, values, weight, None, None, mean, scale, True, 0.0, [True] * 3
    )


class _Gradient(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, gradient: Tensor, *saved: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        gradient = _channels_last(gradient)
        results = _through_norm(gradient, *saved)
        context.save_for_backward(gradient, *saved, *results)
        context.mark_non_differentiable(*results[1:])
        return results

    @staticmethod
    def backward(context: Any, u: Tensor, *_: Tensor) -> tuple[Tensor | None, ...]:
        g, values, weight, mean, scale, g_at_input, sum_gz, sum_g = context.saved_tensors
        u, count = _channels_last(u), values.numel() / len(weight)
        u_at_input, sum_uz, sum_u = _through_norm(u, values, weight, mean, scale)
        sum_ug = _through_norm(u, g, weight, torch.zeros_like(mean), torch.ones_like(scale))[1]
        at_weight = scale * (sum_ug - (sum_u * sum_g + sum_uz * sum_gz) / count)
        factor = (-scale / count)[:, None, None]
        at_values = (values - mean[:, None, None]).mul_(
            factor * (weight * scale * at_weight)[:, None, None]
        )
        at_values.addcmul_(u_at_input, factor * sum_gz[:, None, None])
        at_values.addcmul_(g_at_input, factor * sum_uz[:, None, None])
        return u_at_input, at_values, at_weight, None, None


class _Norm(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, values: Tensor, weight: Tensor, bias: Tensor, layer: Any) -> Tensor:
        running = layer.running_mean, layer.running_var
        result, mean, scale = torch.native_batch_norm(
            values, weight, bias, *running, True, layer.momentum, layer.eps
        )
        context.save_for_backward(values, weight, mean, scale)
        return result

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        return *_Gradient.apply(gradient, *context.saved_tensors), None  # type: ignore[no-untyped-call]


class PenalisedNorm(nn.BatchNorm2d):
    def forward(self, values: Tensor) -> Tensor:
        if not self.training:
            return super().forward(values)
        return _Norm.apply(_channels_last(values), self.weight, self.bias, self)  # type: ignore[no-any-return, no-untyped-call]
