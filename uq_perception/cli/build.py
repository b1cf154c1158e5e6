from argparse import ArgumentParser, Namespace
from pathlib import Path

from uq_perception.cli import options as shared
from uq_perception.engine.compiling import compile_bundle
from uq_perception.model.store import load_bundle


def add_arguments(parser: ArgumentParser) -> None:
    shared.add_model(parser)
    parser.add_argument("--backend", choices=("tensorrt", "tensorrt-rtx"), default="tensorrt")
    parser.add_argument("--precision", choices=("fp16", "fp32"), default="fp16")
    parser.add_argument(
        "--out",
        metavar="DIR",
        type=Path,
        help="write the engines here, each with the ONNX graph that was compiled; default: only "
        "into the cache, where the node looks",
    )
    shared.add_json(parser)


def run(options: Namespace) -> None:
    bundle = load_bundle(options.model)
    engines, graphs, checked = compile_bundle(
        bundle, options.backend, options.precision, options.out
    )
    if options.json:
        paths = {"engines": list(map(str, engines)), "graphs": list(map(str, graphs))}
        shared.print_json({**paths, "checked": checked})
    else:
        print(*engines, *graphs, sep="\n")
        print("They match the reference outputs." if checked else "Not run: there is no GPU here.")
