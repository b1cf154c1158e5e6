import logging
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

from uq_perception.bundle.store import MANIFEST, Bundle, load_bundle
from uq_perception.calibration.calibrate import calibrate
from uq_perception.cli import options as shared
from uq_perception.cli.evaluate import add_measuring, unknown_sets
from uq_perception.cli.train import add_recipe, recipe_of
from uq_perception.errors import UQError, suggest
from uq_perception.evaluation.report import recommend, write_report
from uq_perception.evaluation.result import Result, evaluate, plain
from uq_perception.evaluation.trial import ImageSet
from uq_perception.perception.pipeline import Perception
from uq_perception.perception.settings import Settings
from uq_perception.training.bundling import train_bundle
from uq_perception.training.cluster import joined_cluster
from uq_perception.training.method import method_names
from uq_perception.training.trainer import Trainer

logger = logging.getLogger(__name__)

_ALL_PASSES_IN_FP32 = Settings(backend="cpu", precision="fp32", adaptive=False)


def add_arguments(parser: ArgumentParser) -> None:
    add_recipe(parser)
    parser.add_argument(
        "--methods", nargs="+", choices=method_names(), default=method_names(), metavar="NAME"
    )
    parser.add_argument(
        "--passes",
        nargs="*",
        type=shared.at_least(2),
        default=[2, 5],
        metavar="N",
        help="measure with these as well as with all passes (default: 2 5)",
    )
    add_measuring(parser, "out/compare")


def run(options: Namespace) -> None:
    recipe, dataset = recipe_of(options), shared.open_dataset(options.data)
    if options.defect not in (None, *dataset.classes):
        raise UQError(f"no class '{options.defect}'; {suggest(options.defect, dataset.classes)}")
    if not options.split and "test" not in dataset.splits:
        logger.warning("there is no test split, so the figures are from images already used")
    known = ImageSet(dataset.name, dataset.for_measuring(options.split), dataset.has_scenes)
    unknown = unknown_sets(options, recipe.crop.size)
    results = []
    with joined_cluster() as cluster:
        if cluster.size > 1:
            raise UQError("compare runs in one process; start it without torchrun")
        trainer = Trainer(dataset, recipe, options.out / "checkpoints", cluster)
        for method in options.methods:
            bundle = trained_or_reused(trainer, method, options.out / method)
            results += measured(bundle, trainer, known, unknown, options)
    page = write_report(options.out, dataset.name, results)
    if options.json:
        shared.print_json([plain(result.figures) for result in results])
    else:
        print(f"{recommend(results)[1]}\nWrote {page}, and a bundle for each method beside it.")


def trained_or_reused(trainer: Trainer, method: str, folder: Path) -> Bundle:
    if (folder / MANIFEST).exists():
        bundle = load_bundle(folder.resolve())
        recipe = trainer.recipe.model_dump(mode="json") | {"method": method}
        facts = bundle.manifest.training
        if (facts.get("recipe"), facts.get("data_sha256")) == (recipe, trainer.parts.digest):
            logger.info("reusing %s", folder)
            return bundle
    logger.info("training %s", method)
    trained = train_bundle(trainer, method)
    assert trained
    trained.save(folder)
    return trained


def measured(
    bundle: Bundle,
    trainer: Trainer,
    known: ImageSet,
    unknown: Sequence[ImageSet],
    options: Namespace,
) -> list[Result]:
    """Each number of passes gets thresholds of its own."""
    fewer = [
        calibrate(bundle.changed(passes=passes), trainer.dataset, trainer.recipe.goal)
        for passes in sorted(set(options.passes))
        if passes < bundle.manifest.passes
    ]
    return [
        evaluate(Perception(variant, _ALL_PASSES_IN_FP32), known, unknown, options.defect)
        for variant in (*fewer, bundle)
    ]
