import logging
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from uq_perception.cli import options as shared
from uq_perception.errors import FrameError, UQError
from uq_perception.evaluation.changes import Comparison, Scene, compare
from uq_perception.evaluation.provenance import count_seen
from uq_perception.evaluation.trial import ImageSet, finder_for, noise_sets
from uq_perception.io.datasets.class_folders import NoClassError
from uq_perception.io.datasets.dataset import REFUSED, Dataset, Sample, readable
from uq_perception.io.datasets.loading import holds_scenes, load_unlabelled
from uq_perception.io.recordings.bag_files import is_bag
from uq_perception.io.recordings.paths import open_frames
from uq_perception.io.recordings.video import VIDEO_SUFFIXES
from uq_perception.model.store import Bundle, load_bundle
from uq_perception.perception.certificate import cure_for_drift
from uq_perception.perception.pipeline import Perception

logger = logging.getLogger(__name__)

_PRINTED_CHANGES = 20


def add_arguments(parser: ArgumentParser) -> None:
    shared.add_data(parser)
    shared.add_settings(parser)
    add_measuring(parser, "out/evaluate")
    parser.add_argument(
        "--against",
        metavar="BUNDLE",
        help="show what changes from that bundle; DATA may then be a bag, a video or plain images",
    )
    shared.add_topic(parser)
    parser.add_argument("--min-coverage", metavar="SHARE", type=_share, help="or exit with 1")
    parser.add_argument(
        "--max-wrong", metavar="SHARE", type=_share, help="of what it accepts; or exit with 1"
    )


def _share(text: str) -> float:
    with suppress(ValueError):
        if 0 <= (share := float(text.removesuffix("%")) / (100 if "%" in text else 1)) <= 1:
            return share
    raise ArgumentTypeError(f"must be a share from 0 to 1, as in 0.9 or 90%, not '{text}'")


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


def run(options: Namespace) -> int:
    from uq_perception.evaluation.report import check_report_folder, write_report
    from uq_perception.evaluation.result import evaluate, flattened, plain
    from uq_perception.evaluation.verdict import broken_limits, sentences

    check_report_folder(options.out)
    bundles = [
        load_bundle(name) for name in (options.model, options.against)[: 1 + bool(options.against)]
    ]
    if (dataset := _labelled(options)) is None:
        return _run_unlabelled(options, bundles)
    if options.finder == "depth" and not dataset.has_depth:
        raise UQError(f"{dataset.name} holds no depth and camera; choose the learned finder")
    (perception, known), *rivals = (_contender(bundle, dataset, options) for bundle in bundles)
    if unknown_names := [name for name in dataset.classes if name not in perception.classes]:
        logger.warning(
            "the bundle lacks %s: to accept one counts as wrong", ", ".join(unknown_names)
        )
    is_test = known.samples is dataset.splits.get("test")
    decoys = dataset.test_decoys if is_test and dataset.test_decoys else dataset.decoys
    unknown = [replace(known, name=REFUSED, samples=decoys, is_unknown=True)] * bool(decoys)
    finds = perception.bundle.manifest.is_teachable and options.finder != "whole-frame"
    unknown += [
        replace(one, finds_objects=one.finds_objects or finds, is_unknown=True)
        for one in unknown_sets(options, perception.bundle.manifest.crop.size)
    ]
    seen = count_seen(perception.bundle, dataset, known.samples)
    result = evaluate(perception, known, unknown, options.defect, seen)
    if result.figures["drift"]:
        cure = cure_for_drift(perception.bundle.manifest)
        logger.warning("these images have drifted from what the bundle knows; %s", cure)
    comparison = None
    for rival, images in rivals:
        both = (rival, finder_for(rival, images)), (perception, finder_for(perception, known))
        comparison = compare(*both, options.against, _scenes([*known.samples, *decoys]))
    page = write_report(options.out, dataset.name, [result], comparison)
    if options.json:
        changes = {"against": comparison.as_dict()} if comparison else {}
        shared.print_json(plain(result.figures) | {"verdict": sentences(result)} | changes)
    else:
        print(*sentences(result), "", sep="\n")
        figures = flattened(result.figures)
        for name, value in figures.items():
            text = f"{value:.4g}" if isinstance(value, float) else value
            print(f"{name:{max(map(len, figures))}}  {text}")
        _print_end(comparison, page)
    for limit in (broken := broken_limits(result, options.min_coverage, options.max_wrong)):
        logger.error("%s", limit)
    return int(bool(broken))


def _labelled(options: Namespace) -> Dataset | None:
    """None for a recording, on which two bundles can still be compared."""
    path = Path(options.data)
    try:
        if path.exists() and (is_bag(path) or path.suffix.lower() in VIDEO_SUFFIXES):
            raise NoClassError(f"{path} has no labels; compare two bundles on it with --against")
        return shared.open_dataset(options.data).taken_with(shared.settings_of(options).rig)
    except NoClassError:
        if not options.against:
            raise
    if options.min_coverage is not None or options.max_wrong is not None or options.unknown:
        raise UQError(f"{path} has no labels, which --min-coverage, --max-wrong and --unknown need")
    return None


def _contender(bundle: Bundle, dataset: Dataset, options: Namespace) -> tuple[Perception, ImageSet]:
    """A trained bundle was made for crops. A taught one finds the object in a photo."""
    finds = dataset.has_scenes or (bundle.manifest.is_teachable and options.finder != "whole-frame")
    settings = shared.settings_of(options, finder="learned" if finds else "whole-frame")
    in_photos = not dataset.has_scenes and settings.finder == "learned"
    samples = dataset.for_measuring(options.split)
    return Perception(bundle, settings), ImageSet(
        dataset.name, samples, dataset.has_scenes, in_photos
    )


def _run_unlabelled(options: Namespace, bundles: list[Bundle]) -> int:
    from uq_perception.evaluation.report import write_report

    new, old = (Perception(bundle, shared.settings_of(options)) for bundle in bundles)
    comparison = compare((old, old.finder), (new, new.finder), options.against, _frames(options))
    if not comparison.images:
        raise UQError(f"none of the images in {options.data} can be read")
    page = write_report(options.out, Path(options.data).name, [], comparison)
    if options.json:
        shared.print_json({"against": comparison.as_dict()})
    else:
        _print_end(comparison, page)
    return 0


def _scenes(samples: list[Sample]) -> Iterator[Scene]:
    for sample, image in readable(samples):
        truth = [(one.label, one.box(image)) for one in sample.annotations]
        yield Scene(sample.name, image, sample.table_reading(image), truth)


def _frames(options: Namespace) -> Iterator[Scene]:
    rig = shared.settings_of(options).rig
    for frame in open_frames(Path(options.data), options.topic):
        try:
            image = frame.decode()
            yield Scene(frame.source, image, frame.table_reading(image, rig), None)
        except FrameError as error:
            logger.warning("%s: %s", frame.source, error)


def _print_end(comparison: Comparison | None, page: Path) -> None:
    if comparison:
        print(f"\n{comparison.sentence}")
        for one in comparison.changes[:_PRINTED_CHANGES]:
            print(f"  {one.kind:8} {Path(one.file).name}: was {one.before}, now {one.after}")
    print(f"Wrote {page}")
