"""Chooses the images that calibration may use, and says which it may not."""

import logging
from dataclasses import replace

from uq_perception.fitting.image_record import ImageRecord
from uq_perception.io.datasets.dataset import Dataset, Sample
from uq_perception.io.datasets.splits import Partition, label_counts, partition

logger = logging.getLogger(__name__)

_FEW_OBJECTS = 3


def clean_parts(dataset: Dataset, record: ImageRecord) -> Partition:
    parts = partition(dataset, record.part_of)
    return replace(parts, val=unseen_validation(parts, record, dataset))


def untaught_parts(dataset: Dataset, record: ImageRecord, holds_out: bool) -> Partition:
    """Only `teach` adds examples. So all that it has not seen is held out, or for validation."""
    if not holds_out:
        train, val = dataset.splits.get("train", []), dataset.splits.get("val", [])
        taught = [sample for sample in train if record.part_of(sample) == "fit"]
        rest = [sample for sample in train if record.part_of(sample) != "fit"]
        parts = Partition(taught, [], [*val, *rest])
    elif "val" in dataset.splits:
        parts = Partition(dataset.splits.get("train", []), [], dataset.splits["val"])
    else:
        parts = partition(dataset)
    held_out = [sample for sample in parts.fit + parts.held_out if record.part_of(sample) != "fit"]
    val = unseen_validation(parts, record, dataset)
    # The limits of an earlier calibration may stay, so what they were fitted on cannot test them.
    return Partition([], held_out, [s for s in val if record.part_of(s) != "held_out"])


def unseen_validation(parts: Partition, record: ImageRecord, dataset: Dataset) -> list[Sample]:
    """The bound takes each validation image for an independent trial, so each must be one."""
    fitted = [sample for sample in parts.val if record.part_of(sample) == "fit"]
    if fitted:
        logger.warning(
            "%d validation images (such as %s) are ones that the bundle was fitted on, and are "
            "left out of the risk bound",
            len(fitted),
            fitted[0].name,
        )
    unseen = [sample for sample in parts.val if record.part_of(sample) != "fit"]
    val = record.fingerprints.distinct(unseen, parts.fit + parts.held_out)
    kept = set(val)
    if copies := [sample.name for sample in unseen if sample not in kept]:
        logger.warning(
            "%d validation images (such as %s) are in both train and val, or nearly the same as "
            "another image, and are left out of the risk bound; move the objects between shots",
            len(copies),
            copies[0],
        )
    counts = label_counts(val)
    if rare := [name for name in dataset.classes if counts[name] < _FEW_OBJECTS]:
        logger.warning(
            "fewer than %d objects to calibrate on for %s: the thresholds say little about "
            "these classes; add images of them",
            _FEW_OBJECTS,
            ", ".join(rare),
        )
    return val
