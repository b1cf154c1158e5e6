"""Which images a bundle has seen, by their content, and what it used each for."""

import logging
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np
import safetensors.numpy

from uq_perception.errors import UQError
from uq_perception.io.datasets.dataset import Dataset, Sample
from uq_perception.io.datasets.fingerprints import Fingerprints
from uq_perception.io.datasets.splits import PARTS, Partition, partition
from uq_perception.model.store import IMAGE_RECORD, Bundle

logger = logging.getLogger(__name__)

TRAINING, VENUE = "training", "venue"


@dataclass(frozen=True)
class ImageRecord:
    digests: dict[str, set[int]] = field(default_factory=dict)  # by STAGE.PART, as training.fit
    fingerprints: Fingerprints = field(default_factory=Fingerprints)

    @classmethod
    def of(cls, bundle: Bundle, dataset: Dataset) -> "ImageRecord":
        """Format 1 kept only one digest of all its training data, which `dataset` may match."""
        stored = bundle.arrays(IMAGE_RECORD) if IMAGE_RECORD in bundle.files else {}
        record = cls({name: set(values.tolist()) for name, values in stored.items()})
        if f"{TRAINING}.fit" in stored:
            return record
        with suppress(UQError):
            parts = partition(dataset, by_time=False)
            if parts.digest == bundle.manifest.training.get("data_sha256"):
                return record.noting(TRAINING, parts)
        logger.warning(
            "this bundle does not record which images it was trained on (those of `%s`); if any "
            "of them is among these, the result is too hopeful",
            bundle.manifest.training.get("data"),
        )
        return record

    def noting(self, stage: str, parts: Partition) -> "ImageRecord":
        """With those images of `parts` that it does not hold yet."""
        digests = dict(self.digests)
        for part in PARTS:
            new = {self.fingerprints.digest(s) for s in getattr(parts, part) if not self.part_of(s)}
            digests[f"{stage}.{part}"] = digests.get(f"{stage}.{part}", set()) | new
        return replace(self, digests=digests)

    def without_venue(self) -> "ImageRecord":
        kept = {name: held for name, held in self.digests.items() if name.startswith(TRAINING)}
        return replace(self, digests=kept)

    def part_of(self, sample: Sample) -> str | None:
        """Of an image that was in several, the part that rules out most."""
        digest = self.fingerprints.digest(sample)
        held = {
            name.partition(".")[2] for name, digests in self.digests.items() if digest in digests
        }
        return next((part for part in PARTS if part in held), None)

    def uses_of(self, samples: Sequence[Sample]) -> Counter[str]:
        return Counter(filter(None, map(self.part_of, samples)))

    def packed(self) -> bytes:
        return safetensors.numpy.save(
            {name: np.array(sorted(held), np.uint64) for name, held in self.digests.items() if held}
        )
