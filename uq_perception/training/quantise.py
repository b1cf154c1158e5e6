"""INT8 graphs for the CPU, with ranges measured on training images."""

import logging
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

import onnx
from onnxruntime import quantization

from uq_perception.arrays import Array


class _Reader(quantization.CalibrationDataReader):  # type: ignore[misc]
    def __init__(self, inputs: Iterable[dict[str, Array]]) -> None:
        self._inputs = iter(inputs)

    def get_next(self) -> dict[str, Array] | None:
        return next(self._inputs, None)


def quantise(
    model: onnx.ModelProto,
    inputs: Iterable[dict[str, Array]],
    is_rounded: Callable[[onnx.NodeProto], bool] | None = None,
) -> bytes:
    """By default, convolutions and what joins them. Views, heads and scores stay in FP32."""
    body = [node.name for node in model.graph.node if (is_rounded or _in_body)(node)]
    previous_level = logging.root.manager.disable
    logging.disable(logging.WARNING)  # it advises on the root logger
    try:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "graph.onnx")
            quantization.quantize_static(
                model,
                path,
                _Reader(inputs),
                nodes_to_quantize=body,
                per_channel=True,
                reduce_range=True,  # 7-bit weights: without VNNI, x86 saturates on 8
                activation_type=quantization.QuantType.QUInt8,
            )
            return path.read_bytes()
    finally:
        logging.disable(previous_level)


def _in_body(node: onnx.NodeProto) -> bool:
    if node.op_type == "Add":
        return any(part in node.name for part in ("/body/", "/stages/", "/network/"))
    return node.op_type in ("Conv", "MaxPool", "Relu") and "/head/" not in node.name
