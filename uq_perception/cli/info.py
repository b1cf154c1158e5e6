from argparse import ArgumentParser, Namespace

from uq_perception.cli import options as shared
from uq_perception.fitting.description import describe
from uq_perception.model.store import load_bundle


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "bundle",
        metavar="BUNDLE",
        nargs="?",
        help="a folder, or general (default), stations or sim",
    )
    shared.add_json(parser)


def run(options: Namespace) -> None:
    description = describe(load_bundle(options.bundle))
    if options.json:
        shared.print_json(description.as_dict())
    else:
        print(description)
