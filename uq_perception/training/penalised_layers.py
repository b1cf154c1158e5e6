"""Layers for a gradient penalty: the same functions, with cheaper second derivatives.

PyTorch's own, for convolution and pooling, transpose or copy every map: a quarter of a CPU's step.
"""

from typing import Any

import torch
from torch import Tensor, nn

from uq_perception.training.passes import replace_layers
from uq_perception.training.penalised_norm import PenalisedNorm


class _Convolution(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, values: Tensor, weight: Tensor, padding: tuple[int, int]) -> Tensor:
        context.save_for_backward(values, weight)
        context.padding = padding
        return nn.functional.conv2d(values, weight, padding=padding)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        (values, weight), padding = context.saved_tensors, context.padding
        if torch.is_grad_enabled():  # for the penalty, which asks only for the input's gradient
            return nn.functional.conv_transpose2d(gradient, weight, padding=padding), None, None
        geometry = (1, 1), padding, (1, 1), False, (0, 0), 1
        return torch.ops.aten.convolution_backward(  # type: ignore[no-any-return]
            gradient, values, weight, None, *geometry, context.needs_input_grad
        )


class _Unpooling(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, gradient: Tensor, values: Tensor, places: Tensor) -> Tensor:
        context.save_for_backward(places)
        return torch.ops.aten.max_pool2d_with_indices_backward(  # type: ignore[no-any-return]
            gradient, values, 2, 2, 0, 1, False, places
        )

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        (places,) = context.saved_tensors
        cells, chosen = (maps.flatten(2).transpose(1, 2) for maps in (gradient, places))
        return cells.gather(1, chosen).transpose(1, 2).reshape(places.shape), None, None


class _Pooling(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, values: Tensor) -> Tensor:
        pooled, places = nn.functional.max_pool2d_with_indices(values, [2, 2])
        context.save_for_backward(values, places)
        return pooled

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> Tensor:
        values, places = context.saved_tensors
        return _Unpooling.apply(gradient, values.detach(), places)  # type: ignore[no-any-return, no-untyped-call]


class PenalisedConvolution(nn.Conv2d):
    def forward(self, values: Tensor) -> Tensor:
        if not self.training:
            return super().forward(values)
        return _Convolution.apply(values, self.weight, self.padding)  # type: ignore[no-any-return, no-untyped-call]


class PenalisedPooling(nn.Module):
    def forward(self, values: Tensor) -> Tensor:
        if not self.training:
            return nn.functional.max_pool2d(values, 2)
        return _Pooling.apply(values)  # type: ignore[no-any-return, no-untyped-call]


def prepare_for_penalty(network: nn.Module) -> None:
    """Frozen layers stay as they are, and so does any layer with settings that ours lack."""

    def swap(layer: nn.Module) -> nn.Module | None:
        replacement: nn.Module
        if not all(parameter.requires_grad for parameter in layer.parameters()):
            return None
        if type(layer) is nn.BatchNorm2d and layer.affine:
            replacement = PenalisedNorm(layer.num_features, layer.eps, layer.momentum)
        elif type(layer) is nn.Conv2d and _is_plain(layer):
            channels, padding = (layer.in_channels, layer.out_channels), int(layer.padding[0])
            replacement = PenalisedConvolution(*channels, 3, padding=padding, bias=False)
        elif repr(layer) == repr(nn.MaxPool2d(2)):
            replacement = PenalisedPooling()
        else:
            return None
        replacement.load_state_dict(layer.state_dict())
        return replacement

    replace_layers(network, swap)


def _is_plain(layer: nn.Conv2d) -> bool:
    geometry = layer.kernel_size, layer.stride, layer.dilation, layer.groups, layer.padding_mode
    is_dense = geometry == ((3, 3), (1, 1), (1, 1), 1, "zeros")
    return is_dense and layer.bias is None and layer.padding in ((0, 0), (1, 1))
