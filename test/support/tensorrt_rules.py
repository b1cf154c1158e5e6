"""What TensorRT's older ONNX parsers refuse, as their source has it.

The operators and the rules on constants are from onnx-tensorrt's importers (branches 8.5-GA,
8.6-GA and 10.1-GA). The rule on shape tensors is from NvInfer.h of 10.3.
"""

import onnx
from onnx import TensorProto

# Of those that 8.5 imports, the ones that an image network may have.
OPERATORS_8_5 = set(
    """Abs Add And ArgMax ArgMin AveragePool BatchNormalization Cast Ceil Clip Concat Constant
    ConstantOfShape Conv ConvTranspose Cos DepthToSpace Div Einsum Elu Equal Erf Exp Expand Flatten
    Floor Gather
    GatherElements GatherND Gemm GlobalAveragePool GlobalMaxPool Greater GreaterOrEqual GridSample
    HardSigmoid HardSwish Identity InstanceNormalization LeakyRelu Less LessOrEqual Log LogSoftmax
    MatMul Max MaxPool Mean Min Mod Mul Neg Not Or PRelu Pad Pow Range Reciprocal ReduceL2
    ReduceMax ReduceMean ReduceMin ReduceProd ReduceSum Relu Reshape Resize Round Shape Sigmoid
    Sign Sin Slice Softmax Softplus Split Sqrt Squeeze Sub Sum Tanh Tile TopK Transpose Unsqueeze
    Where""".split()  # noqa: SIM905
)
OPERATORS = {
    "8.5": OPERATORS_8_5,
    "8.6": OPERATORS_8_5 | {"LayerNormalization"},
    "10.3": OPERATORS_8_5 | {"LayerNormalization"},
}
# The inputs that must be initializers, by position.
CONSTANT_INPUTS = {
    "Slice": [3],
    "Squeeze": [1],
    "Unsqueeze": [1],
    "ReduceSum": [1],
    "Clip": [1, 2],
    "Pad": [3],
    "Conv": [1, 2],
    "BatchNormalization": [1, 2, 3, 4],
}
SHAPE_INPUTS = {
    "Resize": [2, 3],
    "Reshape": [1],
    "Expand": [1],
    "Tile": [1],
    "Slice": [1, 2, 3, 4],
    "ConstantOfShape": [0],
}
SHAPE_TYPES = {TensorProto.INT32, TensorProto.INT64, TensorProto.BOOL, TensorProto.FLOAT}


def violations(content, version):
    model = onnx.load_from_string(content)
    onnx.checker.check_model(model, full_check=True)
    graph = onnx.shape_inference.infer_shapes(model).graph
    constants = {tensor.name: tensor.data_type for tensor in graph.initializer}
    types = {t.name: t.type.tensor_type.elem_type for t in (*graph.input, *graph.value_info)}
    types |= constants
    known = {*constants, *(n.output[0] for n in graph.node if n.op_type == "Constant")}
    found = [f"opset {o.version}" for o in model.opset_import if o.domain or o.version > 17]
    for node in graph.node:
        kind, inputs = node.op_type, dict(enumerate(node.input))
        if kind not in OPERATORS[version]:
            found.append(f"no {kind}")
        if kind != "Cast" and TensorProto.UINT8 in map(types.get, node.input):
            found.append(f"{kind} of uint8")
        if kind == "Cast" and types.get(inputs[0]) == TensorProto.UINT8:
            is_float = node.attribute[0].i in (TensorProto.FLOAT, TensorProto.FLOAT16)
            found += [] if is_float else ["uint8 cast to no float"]
        for position in CONSTANT_INPUTS.get(kind, ()):
            if inputs.get(position) and inputs[position] not in known:
                found.append(f"{kind} with a computed input {position}")
        for position in SHAPE_INPUTS.get(kind, ()):
            if inputs.get(position) and types.get(inputs[position]) not in SHAPE_TYPES:
                found.append(f"{kind} with a shape of another type")
    return found


def violations_as_compiled(graph):
    """For each version, of the graph that our compiler would hand to it."""
    from uq_perception.engine.tensorrt_build import Compiler

    compiler, found = Compiler("tensorrt_rtx"), []
    for version in OPERATORS:
        compiler._is_typed = version == "10.3"
        found += [f"{version}: {text}" for text in violations(compiler.prepared(graph), version)]
    return found
