"""Puts a graph's heavy layers into FP16. Views, statistics, scores and shapes stay as they are."""

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from uq_perception.engine.tensorrt_graph import rebuilt

_HEAVY = {"Conv", "ConvTranspose", "Gemm", "MatMul"}
# These compute in FP16 when they are given it, so that the heavy layers need no casts between them.
_FOLLOWING = {
    *("Add", "Mul", "BatchNormalization", "Relu", "LeakyRelu", "HardSwish", "Concat"),
    *("MaxPool", "AveragePool", "Flatten", "Gather", "Reshape", "Transpose", "Resize"),
}


def in_half_precision(model: onnx.ModelProto, emulated: bool = False) -> onnx.ModelProto:
    """Inputs and outputs keep their types.

    A CPU has no FP16 kernels, so `emulated` computes each such layer in FP32, and rounds its
    weights, inputs and results to FP16.
    """
    graph = onnx.shape_inference.infer_shapes(model).graph
    constants = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    described = [*graph.input, *graph.value_info, *graph.output]
    floats = {t.name for t in described if t.type.tensor_type.elem_type == TensorProto.FLOAT}
    floats |= {name for name, values in constants.items() if values.dtype == np.float32}
    nodes: list[onnx.NodeProto] = []
    halved: dict[str, str] = {}  # the FP16 form of each tensor that has one
    only_half: set[str] = set()  # results that have no FP32 form yet
    half_results: set[str] = set()

    def cast(name: str, result: str, to: int) -> None:
        nodes.append(helper.make_node("Cast", [name], [result], to=to))

    def rounded(name: str) -> str:
        cast(name, f"{name}.fp16", TensorProto.FLOAT16)
        if emulated:
            cast(f"{name}.fp16", f"{name}.rounded", TensorProto.FLOAT)
        return nodes[-1].output[0]

    def as_half(name: str) -> str:
        if name in constants and name not in halved:
            halved[name], values = f"{name}.fp16", constants[name].astype(np.float16)
            constants[halved[name]] = values.astype(np.float32) if emulated else values
        elif name not in halved:
            halved[name] = rounded(name)
        return halved[name]

    def restore(name: str) -> None:
        if name in only_half:
            only_half.remove(name)
            cast(halved[name], name, TensorProto.FLOAT)

    for node in graph.node:
        follows = node.op_type in _FOLLOWING and half_results & set(node.input)
        if not (follows or (node.op_type in _HEAVY and node.input[0] in floats)):
            for name in node.input:
                restore(name)
            nodes.append(node)
            continue
        # Resize's scales are a shape, which must not be FP16.
        for index, name in enumerate(node.input[:1] if node.op_type == "Resize" else node.input):
            node.input[index] = as_half(name) if name in floats or name in halved else name
        result = node.output[0]
        node.output[0] = f"{result}.computed"
        nodes.append(node)
        halved[result] = rounded(node.output[0]) if emulated else node.output[0]
        only_half.add(result)
        half_results.add(result)
    for output in graph.output:
        restore(output.name)
    return rebuilt(model, nodes, constants)
