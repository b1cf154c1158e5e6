import logging
from argparse import ArgumentParser, Namespace
from typing import Any

from uq_perception.cli import options as shared
from uq_perception.cli.evaluate import add_measuring, unknown_sets
from uq_perception.cli.train import add_recipe, recipe_of
from uq_perception.errors import UQError, suggest
from uq_perception.evaluation.trial import ImageSet
from uq_perception.model.store import check_replaceable
from uq_perception.perception.pipeline import Perception
from uq_perception.perception.settings import Settings
from uq_perception.training.methods import method_names

logger = logging.getLogger(__name__)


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
    from uq_perception.evaluation.report import check_report_folder, recommend, write_report
    from uq_perception.evaluation.result import evaluate, plain
    from uq_perception.training.cluster import joined_cluster
    from uq_perception.training.comparison import variants
    from uq_perception.training.trainer import Trainer

    check_report_folder(options.out)
    for method in options.methods:
        check_replaceable(options.out / method)
    recipe, dataset = recipe_of(options), shared.open_dataset(options.data)
    if options.defect not in (None, *dataset.classes):
        raise UQError(f"no class '{options.defect}'; {suggest(options.defect, dataset.classes)}")
    if not options.split and "test" not in dataset.splits:
        logger.warning("there is no test split, so the figures are from images already used")
    known = ImageSet(dataset.name, dataset.for_measuring(options.split), dataset.has_scenes)
    unknown = unknown_sets(options, recipe.crop.size)
    finder: Any = "learned" if dataset.has_scenes else "whole-frame"
    settings = Settings(backend="cpu", precision="fp32", adaptive=False, finder=finder)
    results = []
    with joined_cluster() as cluster:
        if cluster.size > 1:
            raise UQError("compare runs in one process; start it without torchrun")
        trainer = Trainer(dataset, recipe, options.out / "checkpoints", cluster)
        for method in options.methods:
            for bundle in variants(trainer, method, options.out / method, options.passes):
                perception = Perception(bundle, settings)
                results.append(evaluate(perception, known, unknown, options.defect))
    page = write_report(options.out, dataset.name, results)
    if options.json:
        shared.print_json([plain(result.figures) for result in results])
    else:
        print(f"{recommend(results)[1]}\nWrote {page}, and a bundle for each method beside it.")
