"""From PyTorch modules to the graphs, weights and reference outputs of a bundle."""

import io
import logging
import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
import onnx
import safetensors.numpy
import torch
from torch import Tensor, nn

from uq_perception.arrays import Array
from uq_perception.engine.engine import Engine, graphs_of
from uq_perception.engine.selection import choose_backend
from uq_perception.engine.self_check import fault_of, reference_error
from uq_perception.errors import UQError
from uq_perception.geometry.resampling import resize
from uq_perception.model.croppers.window import CropSpec
from uq_perception.model.manifest import (
    Manifest,
    Precision,
)
from uq_perception.model.store import REFERENCE, WEIGHTS, Bundle, graph_file
from uq_perception.synthesis import decoys, sprites, textures
from uq_perception.training.passes import PassGraph
from uq_perception.training.quantise import quantise

logger = logging.getLogger(__name__)

OPSET = 17  # the newest that TensorRT 8.5 reads
TOLERANCES: dict[Precision, float] = {"fp32": 2e-3, "fp16": 0.06}
_INT8_HEADROOM = 2.0  # over the error seen here, for other processors' rounding
_REFERENCE_CROPS = 4
_SMALL = 1024  # values; smaller tensors are not worth halving

Inputs = dict[str, Array]


def export(
    graph: PassGraph,
    *,
    crop: CropSpec,
    int8_inputs: Mapping[str, list[Inputs]],
    **description: Any,
) -> Bundle:
    """An uncalibrated bundle. `int8_inputs` holds typical inputs by graph; empty for no INT8."""
    crops = synthetic_images(_REFERENCE_CROPS, crop.size, crop.size)
    modules: dict[str, nn.Module] = {"classifier": graph}
    inputs = {"classifier": {"crops": crops, "passes": np.arange(graph.passes, dtype=np.int32)}}
    files = graph_files(modules, inputs, int8_inputs)
    weights = {
        f"{name}.{key}": _compact(values.numpy())
        for name, module in modules.items()
        for key, values in module.state_dict().items()
    }
    files[WEIGHTS] = packed(weights)
    manifest = Manifest(
        head="kernel" if "certainty" in graph.output_names else "network",
        passes=graph.passes,
        passes_per_view=graph.per_view,
        outputs=graph.output_names,
        crop=crop,
        tolerances=TOLERANCES,
        **description,
    )
    return verified(Bundle(manifest, files))


def with_finder_of(lender: Bundle, bundle: Bundle) -> Bundle:
    """A copy, so that the bundle's limits hold whatever later becomes of the lender."""
    theirs = {k: v for k, v in lender.arrays(REFERENCE).items() if k.startswith("finder.")}
    files = {
        **{name: x for name, x in lender.files.items() if name.startswith("finder.")},
        REFERENCE: packed(bundle.arrays(REFERENCE) | theirs),
    }
    tolerances = bundle.manifest.tolerances
    if not bundle.has_int8:
        files.pop(graph_file("finder", "int8"), None)
    elif lender.has_int8:
        tolerances = tolerances | {
            "int8": max(tolerances["int8"], lender.manifest.tolerances["int8"])
        }
    return bundle.changed(files, finder=lender.manifest.finder, tolerances=tolerances)


def graph_files(
    modules: Mapping[str, nn.Module],
    inputs: Mapping[str, Inputs],
    int8_inputs: Mapping[str, list[Inputs]],
) -> dict[str, bytes]:
    """Each module's graphs, and one file of what PyTorch gives for their `inputs`."""
    files: dict[str, bytes] = {}
    reference: dict[str, Array] = {}
    for name, module in modules.items():
        outputs = run_module(module, inputs[name])
        reference |= {f"{name}.{key}": values for key, values in (inputs[name] | outputs).items()}
        model = to_onnx(module, inputs[name], list(outputs), fold=False)
        files[graph_file(name)] = with_compact_weights(model).SerializeToString()
        if int8_inputs:
            folded = to_onnx(module, inputs[name], list(outputs), fold=True)
            files[graph_file(name, "int8")] = quantise(folded, int8_inputs[name])
    return files | {REFERENCE: packed(reference)}


@torch.no_grad()
def run_module(module: nn.Module, inputs: Inputs) -> dict[str, Array]:
    """The PyTorch reference, on whichever device the module is."""
    device = next(module.parameters()).device
    outputs = module(*(torch.from_numpy(values).to(device) for values in inputs.values()))
    return {name: values.cpu().numpy() for name, values in outputs.items()}


@torch.no_grad()
def round_weights(module: nn.Module) -> None:
    """Round large tensors to FP16 values, which halves the bundle. Calibration comes after."""
    for parameter in module.parameters():
        if parameter.numel() >= _SMALL:
            parameter.copy_(parameter.half())


def verified(bundle: Bundle) -> Bundle:
    engine = Engine(bundle, "onnxruntime", "fp32")
    for graph in graphs_of(bundle, "fp32"):
        engine.load(graph.name)
    passes = np.arange(bundle.manifest.passes)
    outputs = engine.classify(bundle.arrays(REFERENCE)["classifier.crops"], passes)
    if len(passes) > 1 and not any(np.ptp(values, axis=1).any() for values in outputs.values()):
        raise UQError(
            f"all {len(passes)} passes of the exported {bundle.manifest.method} graph agree, so "
            "its dropout or augmentation was lost; use nn.Dropout layers, not the functional form"
        )
    return with_int8_tolerance(bundle) if bundle.has_int8 else bundle


def with_int8_tolerance(bundle: Bundle) -> Bundle:
    """Or without INT8, for a network that the fastest runtime here gets wrong in it."""

    graphs, plain, fastest = graphs_of(bundle, "int8"), *map(choose_backend, ("onnxruntime", "cpu"))
    error = max(reference_error(plain.load(graph, 1), graph, bundle) for graph in graphs)
    tolerance = round(min(max(0.15, _INT8_HEADROOM * error), error + 0.5), 3)
    if not any(
        fault_of(backend.load(graph, 1), graph, bundle, tolerance)
        for backend in (fastest, plain)
        for graph in graphs
    ):
        return bundle.changed(tolerances={**TOLERANCES, "int8": tolerance})
    logger.warning("this network gives wrong results in INT8, so the bundle has FP32 only")
    int8_files = {graph_file(graph.name, "int8") for graph in graphs}
    return Bundle(bundle.manifest, {k: v for k, v in bundle.files.items() if k not in int8_files})


def to_onnx(module: nn.Module, inputs: Inputs, outputs: list[str], fold: bool) -> onnx.ModelProto:
    axes = {}
    if "passes" in inputs:
        axes = {"crops": {0: "objects"}, "passes": {0: "count"}}
        axes |= {name: {0: "objects", 1: "count"} for name in outputs}
    if "windows" in inputs:
        axes = {name: {0: "objects"} for name in ("windows", *outputs)}
    file = io.BytesIO()
    with warnings.catch_warnings(), torch.no_grad():
        warnings.simplefilter("ignore")  # the tracing exporter is old, and alone writes opset 17
        try:
            torch.onnx.export(
                module,
                tuple(torch.from_numpy(values) for values in inputs.values()),
                file,  # type: ignore[arg-type]
                input_names=list(inputs),
                output_names=outputs,
                dynamic_axes=axes,
                opset_version=OPSET,
                do_constant_folding=fold,
                dynamo=False,
            )
        except RuntimeError as error:
            cause = str(error).splitlines()[0]
            raise UQError(
                f"the network cannot be exported to ONNX opset {OPSET}: {cause}"
            ) from None
    return onnx.load_from_string(file.getvalue())


def _compact(values: Array) -> Array:
    """As FP16 where that loses nothing."""
    if values.dtype != np.float32 or values.size < _SMALL:
        return values
    with np.errstate(over="ignore"):
        half = values.astype(np.float16)
    return half if np.array_equal(half, values) else values


def with_compact_weights(model: onnx.ModelProto) -> onnx.ModelProto:
    for tensor in model.graph.initializer:
        name, values = tensor.name, _compact(onnx.numpy_helper.to_array(tensor))
        if values.dtype == np.float16:
            tensor.CopyFrom(onnx.numpy_helper.from_array(values, f"{name}.half"))
            cast = onnx.helper.make_node("Cast", [tensor.name], [name], to=onnx.TensorProto.FLOAT)
            model.graph.node.insert(0, cast)
    return model


def packed(arrays: Mapping[str, Array]) -> bytes:
    return safetensors.numpy.save({k: np.array(v, order="C") for k, v in arrays.items()})


def synthetic_images(count: int, width: int, height: int) -> Array:
    """Generated things on generated tables: a bundle carries none of its user's images."""
    rng = np.random.default_rng(0)
    tables = [textures.mottled(rng, 192) for _ in range(count)]
    for table in tables:
        sprites.paste(table, decoys.invented(rng), (96, 96), rng)
    return np.stack([resize(table, width, height) for table in tables])


def stored_state(bundle: Bundle, graph: str) -> dict[str, Tensor]:
    prefix = f"{graph}."
    return {
        name.removeprefix(prefix): torch.tensor(values)
        for name, values in bundle.arrays(WEIGHTS).items()
        if name.startswith(prefix)
    }
