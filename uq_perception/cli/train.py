import logging
import os
import time
from argparse import ArgumentParser, Namespace
from pathlib import Path

from uq_perception.cli import options as shared
from uq_perception.fitting.saving import check_nothing_lost, check_out, writing
from uq_perception.fitting.summary import summary
from uq_perception.training.methods import method_names
from uq_perception.training.recipe import Recipe, load_recipe

logger = logging.getLogger(__name__)


def add_arguments(parser: ArgumentParser) -> None:
    add_recipe(parser)
    parser.add_argument("--out", metavar="BUNDLE", type=Path, required=True)
    parser.add_argument("--method", choices=method_names(), help="default: mcd-tta")
    parser.add_argument(
        "--checkpoints",
        metavar="DIR",
        type=Path,
        help="keep them here, for other methods to share (default: beside BUNDLE until done)",
    )
    shared.add_replace(parser)
    shared.add_json(parser)


def add_recipe(parser: ArgumentParser) -> None:
    shared.add_data(parser)
    parser.add_argument("--recipe", help="a YAML file, or the name of one in config/recipes")
    parser.add_argument("--epochs", type=shared.at_least(1), help="in place of the recipe's")
    parser.add_argument("--seed", type=shared.at_least(0), help="in place of the recipe's")
    shared.add_goal(parser)


def recipe_of(options: Namespace) -> Recipe:
    recipe = load_recipe(options.recipe)
    if options.epochs:
        recipe = recipe.with_epochs(options.epochs)
    seed = recipe.seed if options.seed is None else options.seed
    return recipe.model_copy(update={"seed": seed, "goal": shared.goal_of(options, recipe.goal)})


def run(options: Namespace) -> None:
    from uq_perception.training.bundling import train_bundle
    from uq_perception.training.cluster import joined_cluster
    from uq_perception.training.trainer import Trainer, remove_checkpoints

    start, out = time.monotonic(), options.out.resolve()
    check_out(out)
    check_nothing_lost(out, None, options.replace)
    recipe, dataset = recipe_of(options), shared.open_dataset(options.data)
    beside = out.with_name(f"{out.name}.checkpoints")
    is_enclosed = out.is_mount() or (out.exists() and not os.access(out.parent, os.W_OK))
    checkpoints = options.checkpoints or (out / ".checkpoints" if is_enclosed else beside)
    checkpoints.mkdir(parents=True, exist_ok=True)  # so that a bad --out fails before training
    with joined_cluster() as cluster:
        logger.info(
            "training on %s; after an interruption, the same command goes on", cluster.device
        )
        bundle = train_bundle(Trainer(dataset, recipe, checkpoints, cluster), options.method)
    if bundle is None:
        return
    with writing(out):  # which may have been taught in the meantime
        check_nothing_lost(out, None, options.replace)
        bundle.save(out)
    if not options.checkpoints:
        remove_checkpoints(checkpoints)
    calibration = bundle.manifest.calibration
    assert calibration
    if options.json:
        shared.print_json({"bundle": str(out), **calibration.model_dump()})
    else:
        minutes = (time.monotonic() - start) / 60
        print(f"{summary(calibration)}\nWrote {options.out} in {minutes:.1f} minutes.")
