"""Compiles graphs to TensorRT engines, for TensorRT 8.5 to 11 and TensorRT-RTX, and caches them."""

import hashlib
import logging
from pathlib import Path
from typing import Any

from uq_perception.engine.backend import Graph, require
from uq_perception.errors import UQError
from uq_perception.io.files import atomic_file

logger = logging.getLogger(__name__)

_WORKSPACE_BYTES = 1 << 30
_PREPARATION = 2  # part of an engine's key: raise it when `prepared` changes
_FIXES = {
    "tensorrt": "install TensorRT's Python bindings (JetPack has them)",
    "tensorrt_rtx": "pip install tensorrt-rtx",
}


class Compiler:
    def __init__(self, module: str) -> None:
        self.trt: Any = require(module, _FIXES[module])
        self.log = self.trt.Logger(self.trt.Logger.ERROR)
        self._is_rtx = module == "tensorrt_rtx"
        # From 10 on, precision belongs in the graph's types; before, it is a flag of the builder.
        self._is_typed = self._is_rtx or int(self.trt.__version__.split(".")[0]) >= 10

    def prepared(self, graph: Graph) -> bytes:
        """The graph exactly as the parser gets it."""
        require("onnx", "pip install onnx")
        from uq_perception.engine.half_precision import in_half_precision
        from uq_perception.engine.tensorrt_graph import for_tensorrt

        model = for_tensorrt(graph.onnx)
        if self._is_typed and graph.precision == "fp16":
            model = in_half_precision(model)
        return bytes(model.SerializeToString())

    def compile(self, graph: Graph) -> bytes:
        trt = self.trt
        builder = trt.Builder(self.log)
        # Flags come and go, and their values move, so each is looked up by name.
        typed = self._is_typed
        flag = getattr(
            trt.NetworkDefinitionCreationFlag, "STRONGLY_TYPED" if typed else "EXPLICIT_BATCH"
        )
        network = builder.create_network(1 << int(flag))
        parser = trt.OnnxParser(network, self.log)
        if not parser.parse(self.prepared(graph)):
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
        digest = hashlib.sha256(graph.onnx + f"{_PREPARATION} {key}".encode()).hexdigest()
        return folder / f"{graph.name}-{graph.precision}-{digest[:16]}.engine"

    def build(self, graph: Graph, path: Path) -> bytes:
        logger.info("building %s; on a Jetson this takes minutes, once", path)
        try:
            plan = self.compile(graph)
        except (RuntimeError, TypeError, ValueError) as error:  # TensorRT's bindings raise these
            raise UQError(f"TensorRT could not build the {graph.name}: {error}") from None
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
