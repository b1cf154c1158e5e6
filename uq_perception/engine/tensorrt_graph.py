"""Rewrites a bundle's graph into what the parser of TensorRT 8.5, and so every later one, reads."""

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from onnx.reference import ReferenceEvaluator

from uq_perception.arrays import Array


def for_tensorrt(content: bytes) -> onnx.ModelProto:
    model = onnx.load_from_string(content)
    nodes = [part for node in model.graph.node for part in _in_older_operators(node)]
    constants = {t.name: numpy_helper.to_array(t) for t in model.graph.initializer}
    opsets = {opset.domain: opset.version for opset in model.opset_import}
    outputs = {output.name for output in model.graph.output}
    # Up to 10.2, axes, limits and weights must be constants, and not computed from constants.
    computed = []
    for node in nodes:
        inputs = [name for name in node.input if name]
        if set(inputs) <= constants.keys() and not outputs & set(node.output):
            values = ReferenceEvaluator(node, opsets).run(None, {n: constants[n] for n in inputs})
            constants |= dict(zip(node.output, map(np.asarray, values), strict=True))
        else:
            computed.append(node)
    return rebuilt(model, _with_bytes_cast_first(model, computed), constants)


def rebuilt(
    model: onnx.ModelProto, nodes: list[onnx.NodeProto], constants: dict[str, Array]
) -> onnx.ModelProto:
    """`model` with other nodes, and with those constants that they use."""
    used = dict.fromkeys(name for node in nodes for name in node.input if name in constants)
    weights = [numpy_helper.from_array(constants[name], name) for name in used]
    graph = helper.make_graph(
        nodes, model.graph.name, model.graph.input, model.graph.output, weights
    )
    return helper.make_model(graph, opset_imports=model.opset_import, ir_version=model.ir_version)


def _with_bytes_cast_first(
    model: onnx.ModelProto, nodes: list[onnx.NodeProto]
) -> list[onnx.NodeProto]:
    """A uint8 input may feed nothing but a Cast, so its shape is read from the cast."""
    images = {
        i.name for i in model.graph.input if i.type.tensor_type.elem_type == TensorProto.UINT8
    }
    casts = {n.input[0]: n for n in nodes if n.op_type == "Cast" and n.input[0] in images}
    for node in nodes:
        if node.op_type == "Shape" and node.input[0] in casts:
            node.input[0] = casts[node.input[0]].output[0]
    return sorted(nodes, key=lambda node: not any(node is cast for cast in casts.values()))


def _in_older_operators(node: onnx.NodeProto) -> list[onnx.NodeProto]:
    """LayerNormalization came with 8.6."""
    if node.op_type != "LayerNormalization":
        return [node]
    options = {
        attribute.name: helper.get_attribute_value(attribute) for attribute in node.attribute
    }
    axes, result = list(range(options.get("axis", -1), 0)), node.output[0]
    if not axes:  # counted from the front, which PyTorch never writes
        return [node]
    values, scale, *bias = filter(None, node.input)
    parts: list[onnx.NodeProto] = []

    def step(operator: str, *inputs: str, **attributes: object) -> str:
        parts.append(helper.make_node(operator, inputs, [f"{result}/{len(parts)}"], **attributes))  # type: ignore[arg-type]
        return parts[-1].output[0]

    epsilon = helper.make_tensor("", TensorProto.FLOAT, [], [options.get("epsilon", 1e-5)])
    centred = step("Sub", values, step("ReduceMean", values, axes=axes))
    variance = step("ReduceMean", step("Mul", centred, centred), axes=axes)
    spread = step("Sqrt", step("Add", variance, step("Constant", value=epsilon)))
    scaled = step("Mul", step("Div", centred, spread), scale)
    if bias:
        step("Add", scaled, *bias)
    parts[-1].output[0] = result
    return parts
