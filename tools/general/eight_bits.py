"""Layers whose weights are bytes. One set of weights then serves FP32, FP16 and INT8.

In INT8 a product's inputs are rounded too. Their ranges are fixed, so that an object's result
cannot depend on its neighbours in the batch. A transformer has a few channels of huge values, and
those are first evened out against the weights (SmoothQuant, Xiao et al., 2023).
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor, nn

_PRODUCT_LEVELS = 63  # without VNNI, x86 saturates on eighth bits
_EVENNESS = 0.5  # how much of the inputs' unevenness goes over to the weights
_LEAST_WEIGHTS = 10_000


class ByteLinear(nn.Module):
    weights: Tensor
    steps: Tensor
    evening: Tensor
    input_step: Tensor
    input_zero: Tensor
    rounds_inputs = False

    def __init__(self, linear: nn.Linear, low: Tensor, high: Tensor) -> None:
        """`low` and `high` are the extremes of each input channel."""
        super().__init__()
        weights, reach = linear.weight.detach().T, torch.maximum(-low, high).clamp_min(1e-3)
        evening = weights.abs().amax(dim=1).clamp_min(1e-4) ** (1 - _EVENNESS) / reach**_EVENNESS
        weights = weights / evening[:, None]
        steps = weights.abs().amax(dim=0).clamp_min(1e-9) / _PRODUCT_LEVELS
        least, most = (low * evening).min().clamp_max(0), (high * evening).max()
        self.bias = linear.bias
        for name, values in {
            "weights": (weights / steps).round().to(torch.int8).contiguous(),
            "steps": steps,
            "evening": evening,
            "input_step": (most - least) / 255,
            "input_zero": (-least / (most - least) * 255).round().to(torch.uint8),
        }.items():
            self.register_buffer(name, values)

    def forward(self, inputs: Tensor) -> Tensor:
        inputs = inputs * self.evening
        if not self.rounds_inputs:
            return inputs @ (self.weights.float() * self.steps) + self.bias
        operands = inputs, self.input_step, self.input_zero, self.weights, self.steps
        return _ByteProduct.apply(*operands) + self.bias


class _ByteProduct(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any, inputs: Tensor, step: Tensor, zero: Tensor, weights: Tensor, steps: Tensor
    ) -> Tensor:
        rounded = ((inputs / step).round() + zero).clamp(0, 255) - zero
        return (rounded * step) @ (weights.float() * steps)

    @staticmethod
    def symbolic(graph: Any, inputs: Any, step: Any, zero: Any, weights: Any, steps: Any) -> Any:
        rounded = graph.op("QuantizeLinear", inputs, step, zero)
        zeros = torch.zeros(steps.type().sizes(), dtype=torch.int8)
        return graph.op(
            "MatMul",
            graph.op("DequantizeLinear", rounded, step, zero),
            graph.op(
                "DequantizeLinear", weights, steps, graph.op("Constant", value_t=zeros), axis_i=1
            ),
        )


class ByteConvolution(nn.Module):
    """Only its file is smaller: it computes in floats."""

    weights: Tensor
    steps: Tensor

    def __init__(self, convolution: nn.Conv2d) -> None:
        super().__init__()
        weights = convolution.weight.detach()
        steps = weights.abs().amax(dim=(1, 2, 3), keepdim=True).clamp_min(1e-9) / 127
        self.register_buffer("weights", (weights / steps).round().to(torch.int8))
        self.register_buffer("steps", steps)
        self.bias, self._convolve = convolution.bias, convolution._conv_forward

    def forward(self, maps: Tensor) -> Tensor:
        return self._convolve(maps, self.weights.float() * self.steps, self.bias)


@torch.no_grad()
def with_byte_products(network: nn.Module, run_on_usual_inputs: Callable[[], object]) -> None:
    """Replaces the network's linear layers."""
    ranges: dict[nn.Module, list[Tensor]] = {}

    def note(layer: nn.Module, inputs: tuple[Tensor, ...]) -> None:
        ranges.setdefault(layer, []).extend(inputs[0].flatten(0, -2).aminmax(dim=0))

    layers = [layer for layer in network.modules() if isinstance(layer, nn.Linear)]
    hooks = [layer.register_forward_pre_hook(note) for layer in layers]
    run_on_usual_inputs()
    for hook in hooks:
        hook.remove()
    _replace(network, {x: ByteLinear(x, *torch.stack(ranges[x]).aminmax(dim=0)) for x in layers})


def with_byte_convolutions(network: nn.Module) -> None:
    layers = (layer for layer in network.modules() if isinstance(layer, nn.Conv2d))
    _replace(network, {x: ByteConvolution(x) for x in layers if x.weight.numel() > _LEAST_WEIGHTS})


@contextmanager
def rounding_inputs(network: nn.Module) -> Iterator[None]:
    layers = [layer for layer in network.modules() if isinstance(layer, ByteLinear)]
    for layer in layers:
        layer.rounds_inputs = True
    try:
        yield
    finally:
        for layer in layers:
            layer.rounds_inputs = False


def _replace(network: nn.Module, successors: dict[nn.Module, nn.Module]) -> None:
    for parent in list(network.modules()):
        for name, child in parent.named_children():
            if child in successors:
                setattr(parent, name, successors[child].eval())
