from argparse import ArgumentParser, Namespace
from pathlib import Path

from uq_perception.cli import options as shared
from uq_perception.engine.selection import BACKEND_CHOICES
from uq_perception.fitting.calibrate import calibrate
from uq_perception.fitting.saving import check_nothing_lost, writing
from uq_perception.fitting.summary import summary
from uq_perception.io.datasets.loading import load_unlabelled
from uq_perception.model.manifest import CalibrationGoal
from uq_perception.model.store import is_bundle, load_bundle


def add_arguments(parser: ArgumentParser) -> None:
    shared.add_data(parser)
    parser.add_argument("--out", metavar="BUNDLE", type=Path, required=True)
    shared.add_model(parser, "--out if that is a bundle, or else general")
    parser.add_argument(
        "--unknown",
        metavar="DIR",
        type=Path,
        action="append",
        default=[],
        help="photos of decoys, one to an image; may be repeated",
    )
    parser.add_argument(
        "--backend",
        choices=BACKEND_CHOICES,
        default="auto",
        help="calibrate its precisions as well as the CPU's",
    )
    parser.add_argument(
        "--finder",
        choices=("learned", "depth"),
        help="the one that the robot will use (default: the bundle's own, or else depth)",
    )
    parser.add_argument(
        "--add", action="store_true", help="keep what a trained bundle remembers of earlier venues"
    )
    shared.add_params_file(parser)
    shared.add_replace(parser)
    shared.add_goal(parser)
    shared.add_json(parser)


def run(options: Namespace) -> None:
    with writing(options.out):
        in_place = is_bundle(options.out)
        bundle = load_bundle(options.model or (options.out.resolve() if in_place else None))
        check_nothing_lost(options.out, bundle, options.replace)
        previous = bundle.manifest.calibration
        bundle = calibrate(
            bundle,
            shared.open_dataset(options.data).taken_with(shared.settings_of(options).rig),
            shared.goal_of(options, previous.goal if previous else CalibrationGoal()),
            decoys=[sample for folder in options.unknown for sample in load_unlabelled(folder)],
            backend=options.backend,
            finder=options.finder,
            add=options.add,
        )
        bundle.save(options.out)
    calibration = bundle.manifest.calibration
    assert calibration
    if options.json:
        shared.print_json({"bundle": str(options.out), **calibration.model_dump()})
    else:
        print(f"{summary(calibration)}\nWrote {options.out}.")
