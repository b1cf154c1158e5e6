"""Compiles graphs to TensorRT engines, for TensorRT 8.5 to 11 and TensorRT-RTX, and caches them."""

import hashlib
import logging
import warnings
from pathlib import Path
from typing import Any

from uq_perception.engine.backend import Graph, require
from uq_perception.errors import UQError
from uq_perception.files import atomic_file

logger = logging.getLogger(__name__)

_WORKSPACE_BYTES = 1 << 30
_KEPT_IN_FP32 = ["GridSample", "Softmax", "Exp", "Pow", "ReduceMean"]
_FIXES = {
    "tensorrt": "install TensorRT's Python bindings (JetPack has them)",
    "tensorrt_rtx": "pip install tensorrt-rtx",
}


class Compiler:
    def __init__(self, module: str) -> None:
        self.trt: Any = require(module, _FIXES[module])
        self.log = self.trt.Logger(self.trt.Logger.ERROR)
        self._is_rtx = module == "tensorrt_rtx"

    def compile(self, graph: Graph) -> bytes:
        trt = self.trt
        builder = trt.Builder(self.log)
        # Flags come and go, and their values move, so each is looked up by name.
        typed = self._is_rtx or int(trt.__version__.split(".")[0]) >= 10
        flag = getattr(
            trt.NetworkDefinitionCreationFlag, "STRONGLY_TYPED" if typed else "EXPLICIT_BATCH"
        )
        network = builder.create_network(1 << int(flag))
        parser = trt.OnnxParser(network, self.log)
        if not parser.parse(typed_graph(graph.onnx, half=typed and graph.precision == "fp16")):
            raise UQError(f"TensorRT cannot read the {graph.name}: {parser.get_error(0)}")
        config = builder.create_builder_config()
        config.set_memory_pool_limit(trt.MemoryPoolType.WORKSPACE, _WORKSPACE_BYTES)
        if graph.precision == "fp16" and not typed:
            config.set_flag(trt.BuilderFlag.FP16)
        if graph.precision == "fp32" and hasattr(trt.BuilderFlag, "TF32"):
            config.clear_flag(trt.BuilderFlag.TF32)
        profile = builder.create_optimization_profile()
        for name, shapes in graph.inputs.items():
            profile.set_shape(name, *shapes)
        config.add_optimization_profile(profile)
        plan = builder.build_serialized_network(network, config)
        if plan is None:
            raise UQError(f"TensorRT could not build the {graph.name}; its log above says why")
        return bytes(plan)

    def cache_path(self, graph: Graph, gpu: str, folder: Path) -> Path:
        """TensorRT-RTX adapts an engine to the GPU as it loads, so its key names none."""
        key = f"{self.trt.__name__} {self.trt.__version__} {'' if self._is_rtx else gpu} {graph}"
        digest = hashlib.sha256(graph.onnx + key.encode()).hexdigest()
        return folder / f"{graph.name}-{graph.precision}-{digest[:16]}.engine"

    def build(self, graph: Graph, path: Path) -> bytes:
        logger.info("building %s; on a Jetson this takes minutes, once", path)
        plan = self.compile(graph)
        with atomic_file(path) as scratch:
            scratch.write_bytes(plan)
        with atomic_file(path.with_suffix(".sha256")) as scratch:
            scratch.write_text(hashlib.sha256(plan).hexdigest())
        return plan


def read_cached(path: Path) -> bytes | None:
    """None unless the engine is whole: TensorRT may crash on one that was cut short."""
    try:
        plan, checksum = path.read_bytes(), path.with_suffix(".sha256").read_bytes()
    except OSError:
        return None
    return plan if hashlib.sha256(plan).hexdigest().encode() == checksum else None


def typed_graph(content: bytes, half: bool) -> bytes:
    """The graph with its weights in the type that it computes in. Inputs and outputs stay."""
    onnx = require("onnx", "pip install onnx")
    model = onnx.load_from_string(content)
    # A bundle stores weights as FP16 behind a Cast; TensorRT wants a convolution's as constants.
    weights = {tensor.name: tensor for tensor in model.graph.initializer}
    for node in [n for n in model.graph.node if n.op_type == "Cast" and n.input[0] in weights]:
        stored = weights[node.input[0]]
        if stored.data_type == onnx.TensorProto.FLOAT16:
            values = onnx.numpy_helper.to_array(stored).astype("float32")
            stored.CopyFrom(onnx.numpy_helper.from_array(values, node.output[0]))
            model.graph.node.remove(node)
    if half:
        float16 = require("onnxruntime.transformers.float16", "pip install onnxruntime")
        sorter = require("onnxruntime.transformers.onnx_model", "pip install onnxruntime sympy")
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of each weight that rounds to zero
            model = float16.convert_float_to_float16(
                model, keep_io_types=True, op_block_list=_KEPT_IN_FP32
            )
        sorter.OnnxModel.graph_topological_sort(model.graph)
    return bytes(model.SerializeToString())
