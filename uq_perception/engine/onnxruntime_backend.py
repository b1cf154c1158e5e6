"""ONNX Runtime on the CPU: runs on every processor."""

from typing import Any

from uq_perception.arrays import Array
from uq_perception.engine.backend import Backend, Graph, require

_ERRORS_ONLY = 3


class OnnxRuntimeRunner:
    def __init__(self, session: Any, outputs: tuple[str, ...]) -> None:
        self._session, self._outputs = session, list(outputs)

    def run(self, inputs: dict[str, Array]) -> dict[str, Array]:
        return dict(zip(self._outputs, self._session.run(self._outputs, inputs), strict=True))

    def close(self) -> None:
        self._session = None


class OnnxRuntime(Backend):
    name = "onnxruntime"
    precisions = ("int8", "fp32")
    max_rows = 16

    def __init__(self) -> None:
        self._runtime = require("onnxruntime", "pip install onnxruntime")

    def load(self, graph: Graph, threads: int) -> OnnxRuntimeRunner:
        options = self._runtime.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = _ERRORS_ONLY
        # The finder and the classifier take turns; the idle one must not spin on a core.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        session = self._runtime.InferenceSession(graph.onnx, options, ["CPUExecutionProvider"])
        session._model_bytes = None  # a copy of all weights, kept only for a change of provider
        return OnnxRuntimeRunner(session, graph.outputs)
