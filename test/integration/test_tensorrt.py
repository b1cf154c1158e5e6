import inspect
import re
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import MagicMock

import gpu_stand_in
import numpy as np
import pytest
from tensorrt_rules import violations, violations_as_compiled

import uq_perception
from uq_perception.engine.engine import MAX_BATCH, Engine, graphs_of
from uq_perception.engine.onnxruntime_backend import OnnxRuntime
from uq_perception.engine.openvino_backend import OpenVino
from uq_perception.engine.tensorrt_build import Compiler
from uq_perception.engine.trial_run import try_backend
from uq_perception.errors import UQError
from uq_perception.geometry.agreement import NO_TABLE
from uq_perception.model.store import load_bundle
from uq_perception.perception.stream import Stream

tensorrt_rtx = pytest.importorskip("tensorrt_rtx")  # which a Jetson lacks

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
@pytest.mark.parametrize("model", ["general", "stations"])  # `sim` has the graphs of `general`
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
    bytes_a_weight = sizes[0] / {"general": 21.6e6, "stations": 1.8e6}[model]
    assert (bytes_a_weight < 3.2) == (precision == "fp16") and bytes_a_weight > 1.8
    for graph, path in zip(
        graphs_of(load_bundle(model), precision), built.json[0]["graphs"], strict=True
    ):
        assert Path(path).read_bytes() == Compiler("tensorrt_rtx").prepared(graph)
        assert not violations(Path(path).read_bytes(), "10.3") + violations_as_compiled(graph)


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


def test_a_frame_of_clear_objects_takes_two_launches_and_a_still_one_none(gpu, rendered):
    perception = uq_perception.load("stations", backend="tensorrt-rtx", rule="none")
    stream = Stream(perception)
    perception.scorer._stop = replace(perception.scorer._stop, score_limit=100, novelty_limit=100)
    stream.process(rendered.image[::-1].copy(), NO_TABLE, reuse=True)
    gpu.cuda.calls.clear()
    assert len(stream.process(rendered.image, NO_TABLE, reuse=True)) > 2
    assert gpu.cuda.calls.pop("bytes_up") < rendered.image.nbytes / 4
    assert gpu.cuda.calls == {"uploads": 2, "launches": 2, "downloads": 4, "waits": 2}
    gpu.cuda.calls.clear()
    stream.process(rendered.image, NO_TABLE, reuse=True)
    assert not gpu.cuda.calls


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
    assert (gpu.cuda.memory, gpu.cuda.pinned, gpu.cuda.depth) == ({}, [], 0)


def test_the_shipped_fp16_graphs_meet_their_tolerance(gpu):
    engine = Engine(load_bundle("stations"), "auto")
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


@pytest.mark.parametrize(
    "fault",
    [
        lambda inputs: {**inputs, "passes": inputs["passes"] * 0},
        lambda inputs: {**inputs, "passes": np.arange(len(inputs["passes"]), dtype=np.int32)},
        lambda inputs: {**inputs, "crops": np.r_[inputs["crops"][:-1], inputs["crops"][-2:-1]]},
    ],
    ids=["pass 0 for all", "passes by position", "one object twice"],
)
@pytest.mark.parametrize("model", ["general", "stations"])  # `sim` has the graphs of `general`
def test_the_self_check_fails_a_wrong_engine_even_in_int8(model, fault):
    class Wrong(OpenVino):
        def load(self, graph, threads):
            runner = super().load(graph, threads)
            return SimpleNamespace(run=lambda inputs: runner.run(fault(inputs)), close=runner.close)

    with pytest.raises(UQError, match="reference inputs"):
        Engine(load_bundle(model), Wrong()).load("classifier")


def fail_to_compile(monkeypatch, is_refused):
    compile_graph = Compiler.compile

    def failing(compiler, graph):
        if is_refused(graph):
            raise RuntimeError("no implementation")
        return compile_graph(compiler, graph)

    monkeypatch.setattr(Compiler, "compile", failing)


def test_auto_falls_back_when_the_finder_does_not_build(gpu, monkeypatch, warnings_logged):
    fail_to_compile(monkeypatch, lambda graph: graph.name == "finder")
    assert uq_perception.load("stations").engine.backend.name == "openvino"
    assert "tensorrt-rtx failed, so" in warnings_logged[1] and not gpu.cuda.memory
    with pytest.raises(UQError, match="no implementation"):
        uq_perception.load("stations", backend="tensorrt-rtx")


def test_a_gpu_that_fails_in_fp16_runs_fp32(gpu, tiny, monkeypatch, warnings_logged):
    fail_to_compile(monkeypatch, lambda graph: graph.precision == "fp16")
    engine = Engine(load_bundle(tiny), needs=["classifier"])
    assert (engine.backend.name, engine.precision) == ("tensorrt-rtx", "fp32")
    assert "failed in fp16" in warnings_logged[0]


def test_frames_go_on_while_the_outliner_is_built_and_doctor_tries_it(rendered, monkeypatch):
    model, load = uq_perception.load(backend="cpu"), OnnxRuntime.load
    is_building, may_end = threading.Event(), threading.Event()

    def slow(backend, graph, threads):
        if graph.name == "outliner":
            is_building.set()
            may_end.wait(20)
            raise UQError("the outliner does not build")
        return load(backend, graph, threads)

    monkeypatch.setattr(OnnxRuntime, "load", slow)
    with ThreadPoolExecutor(1) as lesson:
        building = lesson.submit(model.classify, rendered.image)
        assert is_building.wait(20) and model.predict(rendered.image) and not building.done()
        may_end.set()
    monkeypatch.setattr(OpenVino, "load", lambda _, *graph: slow(OnnxRuntime(), *graph))
    assert try_backend("openvino", "general") == ("wrong", "the outliner does not build")


def test_a_gpu_that_runs_out_of_memory_is_left_clean(gpu, tiny):
    gpu.cuda.room = 13_000  # the crops fit, and not all of the outputs
    with pytest.raises(UQError, match="out of memory"):
        Engine(load_bundle(tiny), "tensorrt-rtx").load("classifier")
    assert gpu.cuda.allocations and (gpu.cuda.memory, gpu.cuda.depth) == ({}, 0)


def test_building_in_fp16_never_imports_onnx_runtime():
    program = """
import sys; sys.modules["onnxruntime"] = None
from uq_perception.cli.main import main
sys.exit(main(["build", "--backend", "tensorrt-rtx", "--model", "stations", "--out", "engines"]))"""
    subprocess.run([sys.executable, "-c", program], check=True, timeout=120)


def test_layer_normalisation_is_spelt_out_for_tensorrt_8_5(shapes):
    from torch import nn

    layers = [nn.Flatten(), nn.Linear(192, 8), nn.LayerNorm(8), nn.Dropout(0.2), nn.Linear(8, 3)]
    nn.init.normal_(layers[2].bias)
    out = uq_perception.wrap(
        nn.Sequential(*layers), classes=["1", "2", "10"], images=shapes, out="b", size=8, passes=3
    )
    bundle = load_bundle(out)
    (graph,) = graphs_of(bundle, "fp16")
    assert "no LayerNormalization" in violations(graph.onnx, "8.5")
    assert not violations_as_compiled(graph)
    assert "fp16" in {t.precision for t in bundle.manifest.calibration.thresholds}  # so it was run


def test_tensorrt_8_gets_its_own_flags(tiny):
    """Only the calls are checked here: no 8.x installs without a GPU."""
    compiler, old = Compiler("tensorrt_rtx"), MagicMock(__version__="8.5.2")
    old.NetworkDefinitionCreationFlag = SimpleNamespace(EXPLICIT_BATCH=0)
    old.Builder().build_serialized_network.return_value = b"plan"
    compiler.trt, compiler._is_typed = old, False
    assert compiler.compile(graphs_of(load_bundle(tiny), "fp16")[0]) == b"plan"
    old.Builder().create_network.assert_called_once_with(1)
    old.Builder().create_builder_config().set_flag.assert_called_once_with(old.BuilderFlag.FP16)
