"""`learn`: from a bundle and lessons to the bundle that knows them, for every way of teaching."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import safetensors.numpy

from uq_perception.arrays import Array
from uq_perception.fitting.conditions import quality_by_class
from uq_perception.fitting.features import packed
from uq_perception.fitting.image_record import TRAINING
from uq_perception.fitting.merging import merged
from uq_perception.fitting.report import TeachingReport, make_report
from uq_perception.fitting.sizes import fit_sizes, told_by_size_alone
from uq_perception.io.datasets.dataset import REFUSED
from uq_perception.io.files import shipped
from uq_perception.io.images import natural_order
from uq_perception.model.likeness.backdrops import one_table
from uq_perception.model.likeness.examples import Examples
from uq_perception.model.likeness.fit import fit, is_tested
from uq_perception.model.likeness.memory import as_new_sights
from uq_perception.model.likeness.thresholds import as_taught
from uq_perception.model.manifest import Conditions
from uq_perception.model.store import IMAGE_RECORD, MEMORY, Bundle

_TAUGHT_PHOTOS = f"{TRAINING}.fit"


@dataclass(frozen=True)
class Taught:
    bundle: Bundle
    examples: Examples
    report: TeachingReport


def learn(
    base: Bundle,
    lessons: Sequence[Examples] = (),
    dropped: Collection[str] = (),
    files: Mapping[int, str] | None = None,
    heights_mm: Mapping[str, float] | None = None,
) -> Taught:
    """The order of the lessons does not matter. `files` names them by their keys, for the report.

    The `dropped` classes leave the base first, so a lesson with such a name inherits nothing.
    """
    earlier = examples_of(base)
    earlier = earlier[~np.isin(earlier.label, list(dropped))]
    if not len(earlier):  # no limit of the base's is about these parts
        base = base.changed(calibration=None, conditions=Conditions())
    stated = base.manifest.stated.of(set(earlier.label.tolist()))
    stated = stated.model_copy(update={"heights_mm": {**stated.heights_mm, **(heights_mm or {})}})
    examples, overruled = merged(earlier, lessons, stated.same_shape)
    places = {name: row for row, name in enumerate(base.manifest.classes) if name in earlier.label}
    names = sorted(set(examples.label.tolist()) - {REFUSED}, key=natural_order)
    names.sort(key=lambda name: places.get(name, len(base.manifest.classes)))
    classes = tuple(names) or (REFUSED,)  # the messages need a label even where nothing is known

    sights, groups = as_new_sights(examples, classes), examples.groups(classes)
    twins = told_by_size_alone(examples, classes, sights, stated.same_shape)
    usual = base.manifest.conditions.model_dump(include={"glare", "blur"})
    stored = {
        MEMORY: packed(examples.packed(classes)),
        IMAGE_RECORD: safetensors.numpy.save({_TAUGHT_PHOTOS: np.unique(examples.photo)}),
    }
    bundle = base.changed(
        stored,
        classes=classes,
        stated=stated.of(classes),
        likeness=fit(sights, groups, classes, twins),
        size=fit_sizes(examples, twins, stated.heights_mm),
        conditions=Conditions(
            **usual, by_class=quality_by_class(examples), table_colour=one_table(examples.backdrop)
        ),
    )
    counts = int(is_tested(sights, groups).sum()), int((examples.label == REFUSED).sum())
    bundle = bundle.calibrated(as_taught(bundle.manifest, *counts))

    just_read = np.array([*(files or ())], np.uint64)
    is_yours = ~is_built_in(examples) | np.isin(examples.key, just_read)
    report = make_report(bundle.manifest, examples, sights, is_yours, files or {}, overruled)
    return Taught(bundle, examples, report)


def examples_of(bundle: Bundle) -> Examples:
    return Examples.unpacked(bundle.arrays(MEMORY), bundle.manifest.classes)


def is_built_in(examples: Examples) -> Array:
    """Whether each is from one of the photos that `general` comes with."""
    record = safetensors.numpy.load_file(shipped(f"models/general/{IMAGE_RECORD}"))
    return np.isin(examples.photo, record[_TAUGHT_PHOTOS])
