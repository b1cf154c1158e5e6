import inspect
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import MagicMock

import gpu_stand_in
import numpy as np
import pytest
import tensorrt_rtx

from uq_perception.bundle.store import SHIPPED_BUNDLES, load_bundle
from uq_perception.engine.engine import MAX_BATCH, Engine, graphs_of
from uq_perception.engine.tensorrt_build import Compiler
from uq_perception.errors import BackendUnavailableError, UQError

CROPS = np.random.default_rng(0).integers(256, size=(2 * MAX_BATCH + 3, 16, 16, 3), dtype=np.uint8)


@pytest.fixture
def gpu(monkeypatch):
    cuda, graphs, builds, compile_graph = gpu_stand_in.Cuda(), {}, [], Compiler.compile
    runtime = gpu_stand_in.Runtime(cuda, graphs)

    def remembering(compiler, graph):
        builds.append(compile_graph(compiler, graph))
        graphs[builds[-1]] = graph
        return builds[-1]

    monkeypatch.setitem(sys.modules, "pycuda.driver", cuda)
    monkeypatch.setattr(tensorrt_rtx, "Runtime", lambda _logger: runtime)
    monkeypatch.setattr(Compiler, "compile", remembering)
    return SimpleNamespace(cuda=cuda, runtime=runtime, graphs=graphs, builds=builds)


@pytest.mark.parametrize("precision", ["fp32", "fp16"])
@pytest.mark.parametrize("model", SHIPPED_BUNDLES)
def test_shipped_graphs_compile_to_real_engines(cli, model, precision):
    built = cli(
        "build",
        "--backend",
        "tensorrt-rtx",
        "--model",
        model,
        "--precision",
        precision,
        "--out",
        "e",
        "--json",
    )
    sizes = [Path(path).stat().st_size for path in built.json[0]["engines"]]
    assert len(sizes) == len(graphs_of(load_bundle(model), precision))
    assert (sizes[0] < 9e6) == (precision == "fp16") and sizes[0] > 5e6  # 2.8 million weights


@pytest.mark.parametrize("kind", ["Runtime", "ICudaEngine", "IExecutionContext"])
def test_the_stand_in_has_the_real_signatures(kind):
    real = getattr(tensorrt_rtx, kind)
    for name, member in vars(getattr(gpu_stand_in, kind)).items():
        if isinstance(member, property):
            assert isinstance(getattr(real, name), property)
        elif not name.startswith("_"):
            overloads = re.findall(rf"{name}\((self.*)\) ->", getattr(real, name).__doc__)
            required = [re.findall(r"(\w+): [^=,]*(?:,|$)", overload) for overload in overloads]
            assert list(inspect.signature(member).parameters) in required, name


def test_any_shape_runs_in_buffers_that_are_allocated_once(gpu, tiny):
    bundle = load_bundle(tiny)
    engine, reference = Engine(bundle, "tensorrt-rtx", "fp32"), Engine(bundle, "onnxruntime")
    engine.load("classifier")
    allocated = gpu.cuda.allocations, len(gpu.cuda.pinned), len(gpu.cuda.streams)
    calls = [
        (CROPS[:count], np.array(passes))
        for count, passes in ((1, [3]), (99, range(5)), (2, [4, 0]))
    ]
    with ThreadPoolExecutor(2) as other_threads:
        results = list(other_threads.map(lambda call: engine.classify(*call), calls))
    for call, result in zip(calls, results, strict=True):
        for name, expected in reference.classify(*call).items():
            np.testing.assert_allclose(result[name], expected, atol=1e-5)
    assert (
        allocated
        == (gpu.cuda.allocations, len(gpu.cuda.pinned), len(gpu.cuda.streams))
        == (4, 4, 1)
    )
    engine.close()
    assert (gpu.cuda.memory, gpu.cuda.depth) == ({}, 0)


def test_the_shipped_fp16_graphs_meet_their_tolerance(gpu):
    engine = Engine(load_bundle(), "auto")
    for name in ("classifier", "finder"):
        engine.load(name)
    assert (engine.backend.name, engine.precision, len(gpu.builds)) == ("tensorrt-rtx", "fp16", 2)


def test_an_engine_is_cached_and_rebuilt_when_cut_short_or_foreign(gpu, tiny, tmp_path):
    def builds_after_loading():
        Engine(load_bundle(tiny), "tensorrt-rtx").load("classifier")
        return len(gpu.builds)

    assert [builds_after_loading(), builds_after_loading()] == [1, 1]
    (cached,) = tmp_path.rglob("*.engine")
    cached.write_bytes(cached.read_bytes()[:1000])
    assert builds_after_loading() == 2
    gpu.graphs.clear()
    assert builds_after_loading() == 3


@pytest.mark.parametrize("distort", [lambda values: values * 1.2, lambda values: values * np.nan])
def test_an_engine_that_computes_wrongly_does_not_serve(gpu, tiny, distort):
    gpu.runtime.distort = distort
    with pytest.raises(UQError, match="reference inputs"):
        Engine(load_bundle(tiny), "tensorrt-rtx").classify(CROPS, np.arange(2))
    assert (gpu.cuda.memory, gpu.cuda.depth) == ({}, 0)


def test_tensorrt_8_gets_its_own_flags(tiny):
    """Only the calls are checked here: no 8.x installs without a GPU."""
    compiler, old = Compiler("tensorrt_rtx"), MagicMock(__version__="8.5.2")
    old.NetworkDefinitionCreationFlag = SimpleNamespace(EXPLICIT_BATCH=0)
    old.Builder().build_serialized_network.return_value = b"plan"
    compiler.trt, compiler._is_rtx = old, False
    assert compiler.compile(graphs_of(load_bundle(tiny), "fp16")[0]) == b"plan"
    old.Builder().create_network.assert_called_once_with(1)
    old.Builder().create_builder_config().set_flag.assert_called_once_with(old.BuilderFlag.FP16)


@pytest.mark.gpu
@pytest.mark.parametrize("precision", ["fp32", "fp16"])
@pytest.mark.parametrize("backend", ["tensorrt", "tensorrt-rtx"])
def test_on_a_real_gpu(backend, precision):
    bundle = load_bundle()
    try:
        engine = Engine(bundle, backend, precision)
    except BackendUnavailableError as error:
        pytest.skip(str(error))
    crops = np.tile(bundle.arrays("reference.safetensors")["classifier.crops"], (9, 1, 1, 1))
    engine.load("finder")
    with ThreadPoolExecutor(1) as other_thread:
        found = other_thread.submit(engine.classify, crops, np.arange(3, 9)).result()
    expected = Engine(bundle, "onnxruntime", "fp32").classify(crops, np.arange(3, 9))
    engine.close()
    tolerance = bundle.manifest.tolerances[precision]
    np.testing.assert_allclose(found["probabilities"], expected["probabilities"], atol=tolerance)
