from argparse import ArgumentParser, Namespace
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

from uq_perception.cli import options as shared
from uq_perception.errors import counted
from uq_perception.flag.reasons import UNKNOWN
from uq_perception.io.datasets.dataset import REFUSED
from uq_perception.io.decision_log import Line, read_log
from uq_perception.perception.record import ACCEPTED, PICKED, SKIPPED

_COLUMNS = ("seen", ACCEPTED, SKIPPED, PICKED)

Counts = dict[str, dict[str, int]]


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("log", metavar="LOG", type=Path, help="the file that decision_log names")
    shared.add_json(parser)


def run(options: Namespace) -> None:
    lines = list(read_log(options.log))
    tables = {
        "day": _counts((f"{line.time:%Y-%m-%d}", line) for line in lines),
        # The label of an unknown thing is only the class that it is least unlike.
        "class": _counts((REFUSED if x.reason == UNKNOWN else x.label, x) for x in lines),
        "reason": _counts((line.reason, line) for line in lines),
        "outcome": _counts((line.outcome, line) for line in lines if line.outcome),
    }
    if options.json:
        shared.print_json({"objects": len(lines), **{f"by_{k}": v for k, v in tables.items()}})
        return
    print(f"{counted(len(lines), 'object')} in {options.log}")
    width = max(len(name) for title, rows in tables.items() for name in (title, *rows))
    for title, rows in tables.items():
        if rows:
            print(f"\n{title.capitalize():{width}}", *(f"{name:>9}" for name in _COLUMNS))
        for name, counts in rows.items():
            print(f"{name:{width}}", *(f"{count:9}" for count in counts.values()))


def _counts(named: Iterable[tuple[str, Line]]) -> Counts:
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for name, line in named:
        counts[name].update(["seen", line.verdict, *[PICKED] * (line.outcome == PICKED)])
    return {name: {x: counts[name][x] for x in _COLUMNS} for name in sorted(counts)}
