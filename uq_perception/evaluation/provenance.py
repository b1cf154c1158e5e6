"""Says when figures come from images that the bundle has already seen."""

import logging
from collections.abc import Sequence

from uq_perception.fitting.image_record import ImageRecord
from uq_perception.io.datasets.dataset import Dataset, Sample
from uq_perception.model.store import Bundle

logger = logging.getLogger(__name__)


def count_seen(bundle: Bundle, dataset: Dataset, samples: Sequence[Sample]) -> int:
    """How many of `samples` it was fitted or calibrated on, with a warning if any."""
    if samples is dataset.splits.get("train"):  # as all of a folder with no splits is
        logger.info("measuring on the train split of %s, since it has no other", dataset.name)
    uses = ImageRecord.of(bundle, dataset).uses_of(samples)
    if seen := sum(uses.values()):
        logger.warning(
            "of these %d images the bundle was fitted on %d and calibrated on %d, so the figures "
            "are too hopeful; measure on images that it has not seen",
            len(samples),
            uses["fit"],
            seen - uses["fit"],
        )
    return seen
