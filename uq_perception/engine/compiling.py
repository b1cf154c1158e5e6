"""Compiles a bundle's TensorRT engines ahead of their first use."""

from pathlib import Path
from typing import NamedTuple

from uq_perception.engine.engine import Engine, graphs_of
from uq_perception.engine.tensorrt_backend import Gpu, engine_folder
from uq_perception.engine.tensorrt_build import Compiler
from uq_perception.errors import BackendUnavailableError
from uq_perception.io.files import atomic_file
from uq_perception.io.outputs import check_writable
from uq_perception.model.manifest import Precision
from uq_perception.model.store import Bundle


class Compiled(NamedTuple):
    engines: list[Path]
    graphs: list[Path]
    checked: bool  # whether a GPU has run them on the reference inputs


def compile_bundle(
    bundle: Bundle, backend: str, precision: Precision, out: Path | None = None
) -> Compiled:
    """Into the cache, or into `out`, with each graph beside its engine."""
    check_writable(out or engine_folder())
    compiler = Compiler(backend.replace("-", "_"))
    try:
        engine, gpu = Engine(bundle, backend, precision), Gpu().name
    except BackendUnavailableError:
        if backend == "tensorrt":  # only TensorRT-RTX builds without a GPU
            raise
        engine, gpu = None, ""
    compiled = Compiled([], [], checked=engine is not None)
    for graph in graphs_of(bundle, precision):
        path = compiler.cache_path(graph, gpu, out or engine_folder())
        compiled.engines.append(path)
        if out:  # first, since a graph that fails to build is the one to look at
            compiled.graphs.append(path.with_suffix(".onnx"))
            with atomic_file(compiled.graphs[-1]) as scratch:
                scratch.write_bytes(compiler.prepared(graph))
        if engine is None:
            compiler.build(graph, path)
            continue
        engine.load(graph.name)  # builds into the cache, and checks the reference outputs
        with atomic_file(path) as scratch:
            scratch.write_bytes(compiler.cache_path(graph, gpu, engine_folder()).read_bytes())
    if engine:
        engine.close()
    return compiled
