"""From a bundle and new examples to the bundle that knows them."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import safetensors.numpy

from uq_perception.arrays import Array
from uq_perception.errors import UQError, suggest
from uq_perception.fitting.conditions import quality_by_class
from uq_perception.fitting.features import packed
from uq_perception.fitting.image_record import TRAINING
from uq_perception.fitting.merging import merged
from uq_perception.fitting.report import TeachingReport, make_report
from uq_perception.fitting.sizes import fit_sizes, told_by_size_alone
from uq_perception.io.datasets.dataset import REFUSED, label_for
from uq_perception.io.files import shipped
from uq_perception.model.likeness.examples import Examples
from uq_perception.model.likeness.fit import fit
from uq_perception.model.likeness.thresholds import as_taught
from uq_perception.model.manifest import Conditions
from uq_perception.model.store import IMAGE_RECORD, MEMORY, Bundle

logger = logging.getLogger(__name__)

_TAUGHT_PHOTOS = f"{TRAINING}.fit"


@dataclass(frozen=True)
class Taught:
    bundle: Bundle
    examples: Examples
    report: TeachingReport


def taught(
    bundle: Bundle,
    lessons: Sequence[Examples] = (),
    forget: Sequence[str] = (),
    files: Mapping[int, str] | None = None,
) -> Taught:
    """Forgetting comes first. `files` names examples by their keys, for the report."""
    manifest, facts = bundle.manifest, bundle.manifest.training
    earlier = without_classes(examples_of(bundle), forget)
    examples, replaced = merged([earlier, *lessons], facts["same_shape"])
    names = dict.fromkeys([*manifest.classes, *examples.label.tolist()])
    known = tuple(name for name in names if name != REFUSED and name in examples.label)
    classes = known or (REFUSED,)  # the messages need a label even where nothing is known
    fitted = fit(examples, classes)
    examples = fitted.examples
    if lessons or forget or not manifest.calibration:
        if manifest.conditions.glare is not None:
            logger.warning("the limits that `calibrate` fitted end with this lesson; run it again")
        twins = told_by_size_alone(examples, classes, fitted.alike, facts["same_shape"])
        stored = {
            MEMORY: packed(examples.packed(classes)),
            IMAGE_RECORD: safetensors.numpy.save({_TAUGHT_PHOTOS: np.unique(examples.photo)}),
        }
        bundle = bundle.changed(
            stored,
            classes=classes,
            likeness=fitted.likeness,
            size=fit_sizes(examples, twins, facts.get("heights_mm", {})),
            conditions=Conditions(by_class=quality_by_class(examples)),
        ).calibrated(as_taught(manifest, fitted))
    just_read = np.array([*(files or ())], np.uint64)
    is_yours = ~is_built_in(examples) | np.isin(examples.key, just_read)
    report = make_report(bundle.manifest, fitted, is_yours, files or {}, replaced)
    return Taught(bundle, examples, report)


def examples_of(bundle: Bundle) -> Examples:
    return Examples.unpacked(bundle.arrays(MEMORY), bundle.manifest.classes)


def without_classes(examples: Examples, forget: Sequence[str]) -> Examples:
    names = [name if name in examples.label else label_for(name) for name in forget]
    known = list(dict.fromkeys(examples.label.tolist()))
    for name in names:
        if name not in known:
            hint = suggest(name, known) if known else "it has none"
            raise UQError(f"the bundle has no class '{name}' to forget; {hint}")
    return examples[~np.isin(examples.label, names)]


def is_built_in(examples: Examples) -> Array:
    """Whether each is from one of the photos that `general` comes with."""
    record = safetensors.numpy.load_file(shipped(f"models/general/{IMAGE_RECORD}"))
    return np.isin(examples.photo, record[_TAUGHT_PHOTOS])
