"""Divides a dataset among fitting weights, choosing settings and certifying a threshold."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from uq_perception.errors import UQError
from uq_perception.io.datasets.dataset import Dataset, Sample

HELD_OUT_EVERY = 7
VAL_EVERY = 3
MAX_SET_ASIDE = 2000  # about; more would only be missed in training
PARTS = ("fit", "held_out", "val")
_LONGEST_RUN = 3
_STRETCH = 20  # frames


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


def partition(
    dataset: Dataset,
    part_of: Callable[[Sample], str | None] = lambda _: None,
    by_time: bool = True,
) -> Partition:
    """The same files always give the same parts. A test split is never touched.

    An image for which `part_of` names a part stays in it, however many are added around it.
    Without `by_time`, scenes are divided as they were for bundles of format 1.
    """
    train, val = dataset.splits.get("train", []), dataset.splits.get("val", [])
    if not train and not val:
        raise UQError(f"{dataset.name} has only a test split, which is kept for measuring")
    train, val = (train, val) if train else (val, [])
    earlier = {name: [s for s in train if part_of(s) == name] for name in PARTS}
    new = [sample for sample in train if part_of(sample) is None]
    if not val:
        every = max(VAL_EVERY, len(new) // MAX_SET_ASIDE)
        divide = _set_aside_stretches if dataset.has_scenes and by_time else _set_aside
        new, val = divide(new, every)
    fit, held_out = _set_aside(new, max(HELD_OUT_EVERY, len(new) // MAX_SET_ASIDE))
    parts = Partition(earlier["fit"] + fit, earlier["held_out"] + held_out, earlier["val"] + val)
    has_fit = label_counts(parts.fit) or any(earlier.values())
    if not (has_fit and label_counts(parts.held_out) and label_counts(parts.val)):
        used = ", besides those that the bundle was fitted on" * bool(earlier["fit"])
        raise UQError(
            f"{dataset.name} has too few labelled images to set some aside for calibration{used}; "
            "give at least 3 of each class"
        )
    return parts


def label_counts(samples: Sequence[Sample]) -> Counter[str]:
    return Counter(annotation.label for sample in samples for annotation in sample.annotations)


def _set_aside_stretches(
    samples: Sequence[Sample], every: int
) -> tuple[list[Sample], list[Sample]]:
    """One in `every` stretches of time, unless that would take the whole of some class."""
    stretches = every * max(1, len(samples) // (every * _STRETCH))
    is_aside = [index * stretches // len(samples) % every == 1 for index in range(len(samples))]
    kept = [sample for sample, flag in zip(samples, is_aside, strict=True) if not flag]
    aside = [sample for sample, flag in zip(samples, is_aside, strict=True) if flag]
    if label_counts(aside) and label_counts(aside).keys() <= label_counts(kept).keys():
        return kept, aside
    return _set_aside(samples, every, longest_run=len(samples))


def _set_aside(
    samples: Sequence[Sample], every: int, longest_run: int = _LONGEST_RUN
) -> tuple[list[Sample], list[Sample]]:
    """Set one in `every` of each class aside, in runs: consecutive shots resemble each other."""
    counts = label_counts(samples)
    by_rarest_label: dict[str, list[Sample]] = defaultdict(list)
    for sample in samples:
        labels = sorted(annotation.label for annotation in sample.annotations)
        by_rarest_label[min(labels, key=counts.__getitem__, default="")].append(sample)
    aside: set[Sample] = set()
    for offset, group in enumerate(by_rarest_label.values()):
        period = min(every, len(group))
        run = min(longest_run, len(group) // period)
        if period > 1:
            aside.update(s for i, s in enumerate(group) if (i // run + 3 * offset) % period == 1)
    return [s for s in samples if s not in aside], [s for s in samples if s in aside]


def _digest(sample: Sample) -> bytes:
    source = sample.source
    try:
        return hashlib.sha1(
            source.read_bytes() if isinstance(source, Path) else source.tobytes()
        ).digest()
    except OSError:  # reported when the image is read
        return sample.name.encode()
