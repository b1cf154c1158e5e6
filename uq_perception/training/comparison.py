"""The bundles that `compare` measures."""

import logging
from collections.abc import Iterable
from pathlib import Path

from uq_perception.fitting.calibrate import calibrate
from uq_perception.model.store import MANIFEST, Bundle, load_bundle
from uq_perception.training.bundling import train_bundle
from uq_perception.training.trainer import Trainer

logger = logging.getLogger(__name__)


def variants(trainer: Trainer, method: str, folder: Path, passes: Iterable[int]) -> list[Bundle]:
    """With fewer passes, each number with thresholds of its own; and last, with all of them."""
    bundle = _trained_or_reused(trainer, method, folder)
    fewer = [
        calibrate(bundle.changed(passes=count), trainer.dataset, trainer.recipe.goal)
        for count in sorted(set(passes))
        if count < bundle.manifest.passes
    ]
    return [*fewer, bundle]


def _trained_or_reused(trainer: Trainer, method: str, folder: Path) -> Bundle:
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
