from argparse import ArgumentParser, Namespace
from pathlib import Path

from uq_perception.cli import options as shared
from uq_perception.engine.selection import BACKEND_CHOICES
from uq_perception.fitting.teach import teach_into


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "data",
        metavar="DATA",
        type=Path,
        nargs="*",
        help="class folders, a sorted crop_folder, labelled scenes, or a taught bundle",
    )
    parser.add_argument("--out", metavar="BUNDLE", type=Path, required=True)
    parser.add_argument(
        "--model",
        metavar="BUNDLE",
        help="what to start from (default: --out if that is a bundle, or else general)",
    )
    parser.add_argument(
        "--forget",
        metavar="CLASS",
        action="append",
        default=[],
        help="drop it and all its examples first; may be repeated",
    )
    parser.add_argument("--fresh", action="store_true", help="start with no classes")
    parser.add_argument(
        "--replace", action="store_true", help="let --fresh drop what --out was taught"
    )
    parser.add_argument(
        "--frame-width-mm",
        metavar="MM",
        type=float,
        help="how much table each image spans, to learn sizes without depth",
    )
    parser.add_argument("--backend", choices=BACKEND_CHOICES)
    parser.add_argument("--threads", metavar="N", type=shared.at_least(0))
    shared.add_json(parser)


def run(options: Namespace) -> None:
    report = teach_into(
        options.out,
        options.data,
        options.model,
        options.forget,
        options.frame_width_mm,
        shared.settings_of(options),
        options.fresh,
        options.replace,
    )
    if options.json:
        shared.print_json({"bundle": str(options.out), **report.as_dict()})
    else:
        print(f"{report}\nWrote {options.out}.")
