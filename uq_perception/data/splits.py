"""Divides a dataset among fitting weights, choosing settings and certifying a threshold."""

import hashlib
import logging
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from uq_perception.data.dataset import Dataset, Sample
from uq_perception.errors import UQError

logger = logging.getLogger(__name__)

HELD_OUT_EVERY = 7
VAL_EVERY = 3
MAX_SET_ASIDE = 2000  # about; more would only be missed in training
_LONGEST_RUN = 3
_FEW_OBJECTS = 3


@dataclass(frozen=True)
class Partition:
    fit: list[Sample]  # fits the weights, and fills the memory of known objects
    held_out: list[Sample]  # fixes every setting but one
    val: list[Sample]  # certifies that one

    @cached_property
    def digest(self) -> str:
        """Of the images and labels that fit the weights."""
        total = hashlib.sha256()
        for sample in self.fit:
            total.update(_digest(sample) + repr(sample.annotations).encode())
        return total.hexdigest()


def partition(dataset: Dataset) -> Partition:
    """The same files always give the same parts. A test split is never touched."""
    train, val = dataset.splits.get("train", []), dataset.splits.get("val", [])
    if not train and not val:
        raise UQError(f"{dataset.name} has only a test split, which is kept for measuring")
    if not train or not val:
        train = train or val
        train, val = _set_aside(train, max(VAL_EVERY, len(train) // MAX_SET_ASIDE))
    every = max(HELD_OUT_EVERY, len(train) // MAX_SET_ASIDE)
    fit, held_out = _set_aside(train, every)
    if not all(_label_counts(part) for part in (fit, held_out, val)):
        raise UQError(
            f"{dataset.name} has too few labelled images to set some aside for calibration; "
            "give at least 3 of each class"
        )
    return Partition(fit, held_out, val)


def warn_of_weaknesses(dataset: Dataset, parts: Partition) -> None:
    seen = {_digest(sample) for sample in parts.fit + parts.held_out}
    repeated = [sample.name for sample in parts.val if _digest(sample) in seen]
    if repeated:
        logger.warning(
            "%d images are in both train and val (such as %s), so the risk bound will be too "
            "hopeful; remove them from one of the two",
            len(repeated),
            repeated[0],
        )
    counts = _label_counts(parts.val)
    rare = [name for name in dataset.classes if counts[name] < _FEW_OBJECTS]
    if rare:
        logger.warning(
            "fewer than %d objects to calibrate on for %s: the thresholds say little about "
            "these classes; add images of them",
            _FEW_OBJECTS,
            ", ".join(rare),
        )


def _set_aside(samples: Sequence[Sample], every: int) -> tuple[list[Sample], list[Sample]]:
    """Set one in `every` of each class aside, in runs: consecutive shots resemble each other."""
    counts = _label_counts(samples)
    by_rarest_label: dict[str, list[Sample]] = defaultdict(list)
    for sample in samples:
        labels = sorted(annotation.label for annotation in sample.annotations)
        by_rarest_label[min(labels, key=counts.__getitem__, default="")].append(sample)
    aside: set[Sample] = set()
    for offset, group in enumerate(by_rarest_label.values()):
        period = min(every, len(group))
        run = min(_LONGEST_RUN, len(group) // period)
        if period > 1:
            aside.update(s for i, s in enumerate(group) if (i // run + 3 * offset) % period == 1)
    return [s for s in samples if s not in aside], [s for s in samples if s in aside]


def _label_counts(samples: Sequence[Sample]) -> Counter[str]:
    return Counter(annotation.label for sample in samples for annotation in sample.annotations)


def _digest(sample: Sample) -> bytes:
    source = sample.source
    try:
        return hashlib.sha1(
            source.read_bytes() if isinstance(source, Path) else source.tobytes()
        ).digest()
    except OSError:  # reported when the image is read
        return sample.name.encode()
