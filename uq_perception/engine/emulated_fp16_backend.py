"""FP16's rounding on the CPU. It is slow, and serves only to fit thresholds without a GPU."""

from dataclasses import replace

from uq_perception.engine.backend import Graph, require
from uq_perception.engine.onnxruntime_backend import OnnxRuntime, OnnxRuntimeRunner


class EmulatedFp16(OnnxRuntime):
    name = "emulated-fp16"
    precisions = ("fp16",)  # type: ignore[assignment]

    def __init__(self) -> None:
        require("onnx", "pip install onnx")
        super().__init__()

    def load(self, graph: Graph, threads: int) -> OnnxRuntimeRunner:
        from uq_perception.engine.half_precision import in_half_precision
        from uq_perception.engine.tensorrt_graph import for_tensorrt

        model = in_half_precision(for_tensorrt(graph.onnx), emulated=True)
        return super().load(replace(graph, parts=(model.SerializeToString(),)), threads)
