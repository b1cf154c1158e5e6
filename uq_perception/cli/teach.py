from argparse import ArgumentParser, Namespace
from contextlib import nullcontext
from pathlib import Path

from uq_perception.cli import options as shared
from uq_perception.engine.selection import BACKEND_CHOICES
from uq_perception.errors import UQError
from uq_perception.fitting.learning import taught
from uq_perception.fitting.lessons.importing import teach_lessons
from uq_perception.fitting.lessons.store import Lessons
from uq_perception.fitting.saving import check_nothing_lost, writing
from uq_perception.fitting.teach import check_request, teach_into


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
    shared.add_replace(parser)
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
    if not (options.out or options.lessons):
        raise UQError("give --out for a bundle, or --lessons for a robot's store of lessons")
    request = options.data, options.model, options.forget, options.frame_width_mm
    how = shared.settings_of(options), options.fresh, options.replace
    if options.lessons:
        check_request(options.data, options.forget, options.frame_width_mm, options.fresh)
        with writing(options.out) if options.out else nullcontext():
            learnt = teach_lessons(Lessons(options.lessons), *request, *how)
            if options.out:
                check_nothing_lost(options.out, learnt.bundle, options.replace)
                learnt.bundle.save(options.out)
        report = learnt.report or taught(learnt.bundle).report
    else:
        report = teach_into(options.out, *request, *how)
    written = options.out or options.lessons
    if options.json:
        shared.print_json(
            {"bundle" if options.out else "lessons": str(written), **report.as_dict()}
        )
    else:
        print(f"{report}\nWrote {written}.")
