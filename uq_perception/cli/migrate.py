from argparse import ArgumentParser, Namespace
from pathlib import Path


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("bag", metavar="BAG", type=Path, help="it is left as it is")
    parser.add_argument("--out", metavar="DIR", type=Path, required=True, help="the new bag")


def run(options: Namespace) -> None:
    from uq_perception.ros.tools.bag_migration import migrate_bag

    converted = migrate_bag(options.bag, options.out)
    counts = ", ".join(f"{count} on {topic}" for topic, count in converted.items())
    print(f"Wrote {options.out}. Messages converted: {counts or 'none'}.")
