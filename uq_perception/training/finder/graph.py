"""A finder's ONNX graph as a network that can be trained, and that network as graphs again.

A bundle is all that a user has, so its graph is the only description of the layers.
"""

from collections.abc import Callable, Iterable

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import Tensor, nn

from uq_perception.arrays import Array, Image
from uq_perception.model.store import REFERENCE, graph_file
from uq_perception.training import export
from uq_perception.training.quantise import quantise

_USUAL_WEIGHT = 0.05  # every filter is scaled to it, so one learning rate suits all layers
_LEAST_IN_BYTES = 10_000  # weights; a smaller layer is stored as it is
_FIRST_LAYERS = "/to_4"  # they see most pixels and have least to learn, so they stay as they are
_IN_FLOATS = (_FIRST_LAYERS, "/from_pixels", "/masks", "_codes")  # INT8 loses faint edges there
_OPERATORS: dict[str, Callable[..., Tensor]] = {
    "Add": torch.add,
    "Sub": torch.sub,
    "Relu": torch.relu_,
    "Cast": Tensor.float,
    "Transpose": lambda images: images.permute(0, 3, 1, 2),
    "Resize": lambda maps, _: nn.functional.interpolate(maps, scale_factor=2),
    "DepthToSpace": lambda maps: nn.functional.pixel_shuffle(maps, 2),
}
_ON_CONSTANTS: dict[str, Callable[..., Array]] = {
    "Cast": lambda values: values.astype(np.float32),
    "Mul": np.multiply,
    "Concat": lambda *parts: np.concatenate(parts),
}


class _Convolution(nn.Module):
    def __init__(self, node: onnx.NodeProto, weights: Array, bias: Array) -> None:
        super().__init__()
        given = {one.name: helper.get_attribute_value(one) for one in node.attribute}
        self._options = given["strides"], given["pads"][:2], given["dilations"], given["group"]
        gain = np.sqrt((weights**2).mean(axis=(1, 2, 3), keepdims=True)) / _USUAL_WEIGHT + 1e-9
        self.filters, self.log_gain, self.bias = (
            nn.Parameter(torch.tensor(values, dtype=torch.float32))
            for values in (weights / gain, np.log(gain).ravel(), bias)
        )
        # A depthwise layer has few weights, and on a CPU their gradient takes half of a step.
        self.requires_grad_(_FIRST_LAYERS not in node.name and given["group"] == 1)

    @property
    def weights(self) -> Tensor:
        return self.filters * self.log_gain.exp()[:, None, None, None]

    def forward(self, maps: Tensor) -> Tensor:
        return torch.conv2d(maps, self.weights, self.bias, *self._options)


class FinderNetwork(nn.Module):
    """From uint8 frames of any size to `masks` and `codes`. Batch norm is folded in."""

    def __init__(self, graph: bytes) -> None:
        super().__init__()
        self._model = onnx.load_from_string(graph)
        values = {t.name: numpy_helper.to_array(t) for t in self._model.graph.initializer}
        self._nodes: list[onnx.NodeProto] = []
        filters: dict[str, tuple[onnx.NodeProto, Array, Array]] = {}  # by their output
        for node in self._model.graph.node:
            if node.op_type == "Constant":
                values[node.output[0]] = numpy_helper.to_array(node.attribute[0].t)
            elif values.keys() >= set(node.input):
                values[node.output[0]] = _ON_CONSTANTS[node.op_type](*map(values.get, node.input))
            elif node.op_type == "BatchNormalization":
                convolution, weights, bias = filters.pop(node.input[0])
                scale, shift, mean, variance = (values[name] for name in node.input[1:])
                gain = scale / np.sqrt(variance + node.attribute[0].f)
                convolution.output[0] = node.output[0]
                folded = weights * gain[:, None, None, None], (bias - mean) * gain + shift
                filters[node.output[0]] = convolution, *folded
            else:
                self._nodes.append(node)
                if node.op_type == "Conv":
                    weights, *biases = (values[name] for name in node.input[1:])
                    filters[node.output[0]] = node, weights, sum(biases, np.zeros(len(weights)))
                    del node.input[1:]
        self._place = {output: place for place, output in enumerate(filters)}
        self.layers = nn.ModuleList(_Convolution(*parts) for parts in filters.values())
        used = {name for node in self._nodes for name in node.input}
        self._constants = {name: values[name] for name in sorted(used & values.keys())}

    def forward(self, images: Tensor) -> dict[str, Tensor]:
        values = {k: torch.tensor(v, device=images.device) for k, v in self._constants.items()}
        values["images"] = images
        for node in self._nodes:
            run = self._layer_of(node) if node.op_type == "Conv" else _OPERATORS[node.op_type]
            values[node.output[0]] = run(*(values[name] for name in node.input if name))
        return {output.name: values[output.name] for output in self._model.graph.output}

    def files(self, usual_frames: Iterable[Image]) -> dict[str, bytes]:
        """Both graphs and their reference outputs. The frames set the ranges of INT8."""
        plain = self._graph(in_bytes=True).SerializeToString()
        rounded = quantise(
            self._graph(in_bytes=False),
            ({"images": frame[None]} for frame in usual_frames),
            lambda node: (
                node.op_type in ("Conv", "Relu", "Add", "Resize")
                and not any(part in node.name for part in _IN_FLOATS)
            ),
        )
        _, height, width, _ = (
            n.dim_value for n in self._model.graph.input[0].type.tensor_type.shape.dim
        )
        inputs = {"images": export.synthetic_images(1, width, height)}
        reference = inputs | export.run_module(FinderNetwork(plain), inputs)
        return {
            graph_file("finder"): plain,
            graph_file("finder", "int8"): rounded,
            REFERENCE: export.packed({f"finder.{name}": x for name, x in reference.items()}),
        }

    def _layer_of(self, node: onnx.NodeProto) -> _Convolution:
        layer = self.layers[self._place[node.output[0]]]
        assert isinstance(layer, _Convolution)
        return layer

    def _graph(self, in_bytes: bool) -> onnx.ModelProto:
        model, stored = onnx.ModelProto(), dict(self._constants)
        model.CopyFrom(self._model)
        for part in ("node", "initializer", "value_info"):
            model.graph.ClearField(part)
        for node in self._nodes:
            inputs = []
            if node.op_type == "Conv":
                layer, name = self._layer_of(node), f"{node.name}.weights"
                weights, bias = (x.detach().cpu().numpy() for x in (layer.weights, layer.bias))
                stored[f"{node.name}.bias"], inputs = bias, [name, f"{node.name}.bias"]
                if in_bytes and weights.size > _LEAST_IN_BYTES:
                    model.graph.node.extend(_from_bytes(name, weights, stored))
                else:
                    stored[name] = weights
            model.graph.node.append(node)
            model.graph.node[-1].input.extend(inputs)
        model.graph.initializer.extend(numpy_helper.from_array(v, k) for k, v in stored.items())
        return model


def _from_bytes(name: str, weights: Array, stored: dict[str, Array]) -> list[onnx.NodeProto]:
    """Nodes that give the weights under that name. Only the file is smaller for it."""
    steps = np.abs(weights).max(axis=(1, 2, 3), keepdims=True).clip(min=1e-9) / 127
    stored |= {f"{name}.bytes": (weights / steps).round().astype(np.int8), f"{name}.steps": steps}
    return [
        helper.make_node("Cast", [f"{name}.bytes"], [f"{name}.whole"], to=onnx.TensorProto.FLOAT),
        helper.make_node("Mul", [f"{name}.whole", f"{name}.steps"], [name]),
    ]
