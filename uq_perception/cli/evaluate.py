import logging
from argparse import ArgumentParser, Namespace
from pathlib import Path

from uq_perception.cli import options as shared
from uq_perception.errors import UQError
from uq_perception.evaluation.provenance import count_seen
from uq_perception.evaluation.trial import ImageSet, noise_sets
from uq_perception.io.datasets.loading import holds_scenes, load_unlabelled

logger = logging.getLogger(__name__)


def add_arguments(parser: ArgumentParser) -> None:
    shared.add_data(parser)
    shared.add_settings(parser)
    add_measuring(parser, "out/evaluate")


def add_measuring(parser: ArgumentParser, out: str) -> None:
    parser.add_argument(
        "--split", choices=("train", "val", "test"), help="default: test, or the nearest there is"
    )
    parser.add_argument(
        "--unknown",
        metavar="DIR",
        action="append",
        default=[],
        help="images of which nothing may be accepted; may be repeated",
    )
    parser.add_argument("--noise", action="store_true", help="add Gaussian and uniform noise")
    parser.add_argument("--defect", metavar="CLASS", help="for inspection: the class not to miss")
    parser.add_argument(
        "--out",
        metavar="DIR",
        type=Path,
        default=Path(out),
        help=f"for the report (default: {out})",
    )
    shared.add_json(parser)


def unknown_sets(options: Namespace, crop_size: int) -> list[ImageSet]:
    """A dataset with boxes holds scenes; in any other folder each image is one object."""
    sets: dict[str, ImageSet] = {}
    for data in options.unknown:
        name = Path(data).resolve().name
        name = data if name in sets else name
        if shared.is_standard(data):
            sets[name] = ImageSet(name, shared.open_dataset(data).for_measuring(), scenes=False)
        elif holds_scenes(Path(data)):
            splits = shared.open_dataset(data).splits.values()
            scenes = {sample.name: sample for split in splits for sample in split}
            sets[name] = ImageSet(
                name,
                list(scenes.values()),
                scenes=True,
                finds_objects=not getattr(options, "finder", None),
            )
        else:
            sets[name] = ImageSet(name, load_unlabelled(Path(data)), scenes=False)
    return [*sets.values(), *(noise_sets(crop_size) if options.noise else ())]


def run(options: Namespace) -> None:
    from uq_perception.evaluation.report import check_report_folder, write_report
    from uq_perception.evaluation.result import evaluate, flattened, plain

    check_report_folder(options.out)
    dataset = shared.open_dataset(options.data)
    if options.finder == "depth" and not dataset.has_depth:
        raise UQError(f"{dataset.name} holds no depth and camera; choose the learned finder")
    perception = shared.load_perception(
        options, finder="learned" if dataset.has_scenes else "whole-frame"
    )
    if unknown_names := [name for name in dataset.classes if name not in perception.classes]:
        logger.warning(
            "the bundle lacks %s: to accept one counts as wrong", ", ".join(unknown_names)
        )
    scenes = dataset.has_scenes or options.finder == "learned"
    known = ImageSet(dataset.name, dataset.for_measuring(options.split), scenes)
    unknown = unknown_sets(options, perception.bundle.manifest.crop.size)
    seen = count_seen(perception.bundle, dataset, known.samples)
    result = evaluate(perception, known, unknown, options.defect, seen)
    if result.figures["drift"]:
        logger.warning("these images have drifted from the calibration; run `calibrate` on some")
    page = write_report(options.out, dataset.name, [result])
    if options.json:
        shared.print_json(plain(result.figures))
        return
    figures = flattened(result.figures)
    for name, value in figures.items():
        text = f"{value:.4g}" if isinstance(value, float) else value
        print(f"{name:{max(map(len, figures))}}  {text}")
    print(f"Wrote {page}")
