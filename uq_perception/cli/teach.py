from argparse import ArgumentParser, ArgumentTypeError, Namespace
from contextlib import closing, suppress
from pathlib import Path

from uq_perception.cli import options as shared
from uq_perception.engine.selection import BACKEND_CHOICES
from uq_perception.errors import UQError
from uq_perception.fitting.lessons.learner import Learner
from uq_perception.fitting.lessons.store import Lessons
from uq_perception.fitting.teach import Request, teach
from uq_perception.io.datasets.class_folders import SHEET


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "data",
        metavar="DATA",
        type=Path,
        nargs="*",
        help="class folders, a sorted crop_folder, labelled scenes, or a taught bundle",
    )
    parser.add_argument("--out", metavar="BUNDLE", type=Path, help="the bundle to write")
    parser.add_argument(
        "--lessons", metavar="DIR", type=Path, help="add to these lessons, which a node follows"
    )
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
    parser.add_argument("--tune", action="store_true", help="also train the finder on the lessons")
    repair = parser.add_mutually_exclusive_group()
    repair.add_argument(
        "--undo", action="store_true", help="take back the last change to --lessons"
    )
    repair.add_argument(
        "--forget-missing",
        action="store_true",
        help="give up the bans and photos that are gone from --lessons, or damaged",
    )
    shared.add_replace(parser)
    parser.add_argument(
        "--frame-width-mm",
        metavar="MM",
        type=float,
        help="how much table each image spans, to learn sizes without depth",
    )
    parser.add_argument(
        "--height",
        metavar="CLASS=MM",
        type=_height,
        action="append",
        default=[],
        help="how high it is as it lies, for a camera without depth; may be repeated",
    )
    shared.add_params_file(parser)
    parser.add_argument("--backend", choices=BACKEND_CHOICES, help="what runs the networks")
    parser.add_argument("--threads", metavar="N", type=shared.at_least(0), help="of the CPU")
    shared.add_json(parser)


def _height(text: str) -> tuple[str, float]:
    name, _, millimetres = text.rpartition("=")
    with suppress(ValueError):
        if name.strip():
            return name.strip(), float(millimetres.removesuffix("mm").replace(",", "."))
    raise ArgumentTypeError(f"must be a class and its millimetres, as in NUT=18, not '{text}'")


def run(options: Namespace) -> None:
    if not (options.out or options.lessons):
        raise UQError("give --out for a bundle, or --lessons for a robot's store of lessons")
    if options.undo or options.forget_missing:
        said = _repaired(options)
        if options.json:
            shared.print_json({"said": said})
        else:
            print(said)
        return
    request = Request(
        options.data,
        options.lessons,
        options.out,
        options.model,
        options.forget,
        options.fresh,
        options.replace,
        options.frame_width_mm,
        shared.tuner_of(options),
        shared.settings_of(options),
        dict(options.height),
    )
    report, written = teach(request).report, options.out or options.lessons
    assert report
    if options.json:
        shared.print_json(
            {"bundle" if options.out else "lessons": str(written), **report.as_dict()}
        )
    else:
        print(f"{report}\nWrote {written}. See what it learnt in {written / SHEET}.")


def _repaired(options: Namespace) -> str:
    others = options.data, options.out, options.model, options.forget, options.fresh, options.tune
    if not options.lessons or any(others) or options.height:
        raise UQError("--undo and --forget-missing go with --lessons alone")
    lessons = Lessons(options.lessons)
    if options.forget_missing:
        return lessons.forget_missing()
    if not (latest := lessons.latest_change):
        raise UQError(f"{options.lessons} has no change to undo")
    said = lessons.undo(latest[0])
    base = lessons.content().base
    with closing(
        Learner(base.name if base else "general", lessons, shared.settings_of(options))
    ) as learner:
        learner.learn()
    return said
