from argparse import ArgumentParser, Namespace
from pathlib import Path

from uq_perception.bundle.store import load_bundle
from uq_perception.cli import options as shared
from uq_perception.engine.engine import Engine, graphs_of
from uq_perception.engine.tensorrt_backend import Gpu, engine_folder
from uq_perception.engine.tensorrt_build import Compiler
from uq_perception.errors import BackendUnavailableError
from uq_perception.files import atomic_file


def add_arguments(parser: ArgumentParser) -> None:
    shared.add_model(parser)
    parser.add_argument("--backend", choices=("tensorrt", "tensorrt-rtx"), default="tensorrt")
    parser.add_argument("--precision", choices=("fp16", "fp32"), default="fp16")
    parser.add_argument(
        "--out", metavar="DIR", type=Path, help="default: the cache, where the node looks"
    )
    shared.add_json(parser)


def run(options: Namespace) -> None:
    bundle = load_bundle(options.model)
    compiler = Compiler(options.backend.replace("-", "_"))
    try:
        engine, gpu = Engine(bundle, options.backend, options.precision), Gpu().name
    except BackendUnavailableError:
        if options.backend == "tensorrt":  # only TensorRT-RTX builds without a GPU
            raise
        engine, gpu = None, ""
    paths = []
    for graph in graphs_of(bundle, options.precision):
        paths.append(compiler.cache_path(graph, gpu, options.out or engine_folder()))
        if engine is None:
            compiler.build(graph, paths[-1])
            continue
        engine.load(graph.name)  # builds into the cache, and checks the reference outputs
        with atomic_file(paths[-1]) as scratch:
            scratch.write_bytes(compiler.cache_path(graph, gpu, engine_folder()).read_bytes())
    if engine:
        engine.close()
    if options.json:
        shared.print_json({"engines": list(map(str, paths)), "checked": engine is not None})
    else:
        print(*paths, sep="\n")
        print("They match the reference outputs." if engine else "Not run: there is no GPU here.")
