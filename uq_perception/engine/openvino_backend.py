"""OpenVINO on the CPU: the fastest INT8 on x86."""

import platform
import sys
from typing import Any

from uq_perception.arrays import Array
from uq_perception.engine.backend import Backend, Graph, require
from uq_perception.errors import BackendUnavailableError

_CONVERTER = "openvino.tools.ovc"


class OpenVinoRunner:
    def __init__(self, model: Any, outputs: tuple[str, ...]) -> None:
        self._request, self._outputs = model.create_infer_request(), outputs

    def run(self, inputs: dict[str, Array]) -> dict[str, Array]:
        results = self._request.infer(inputs, share_inputs=True)
        return {name: results[name] for name in self._outputs}

    def close(self) -> None:
        self._request = None


class OpenVino(Backend):
    name = "openvino"
    precisions = ("int8", "fp32")
    max_rows = 32

    def __init__(self) -> None:
        if platform.machine() not in ("x86_64", "AMD64"):
            raise BackendUnavailableError("we use OpenVINO on x86 only; choose onnxruntime")
        # Importing OpenVINO's converter sends telemetry. The runtime does without it.
        hidden = sys.modules.setdefault(_CONVERTER, None) is None  # type: ignore[arg-type]
        try:
            self._core = require("openvino", "pip install openvino").Core()
        finally:
            if hidden:
                del sys.modules[_CONVERTER]

    def load(self, graph: Graph, threads: int) -> OpenVinoRunner:
        settings = {
            "PERFORMANCE_HINT": "LATENCY",
            "INFERENCE_NUM_THREADS": threads,
            "INFERENCE_PRECISION_HINT": "f32",  # or it would take bfloat16 where the CPU has it
            "ENABLE_HYPER_THREADING": True,
            "ENABLE_CPU_PINNING": False,  # a robot's other nodes share these cores
            # If a library has set this thread to flush denormals, OpenVINO gets our shapes wrong.
            "CPU_DENORMALS_OPTIMIZATION": False,
        }
        model = self._core.read_model(graph.onnx)
        return OpenVinoRunner(self._core.compile_model(model, "CPU", settings), graph.outputs)
