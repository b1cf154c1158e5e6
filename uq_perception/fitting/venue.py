"""A trained bundle cannot be taught, so `calibrate` adds a new venue's features to its memory."""

import logging
from collections.abc import Sequence

import numpy as np

from uq_perception.arrays import Array
from uq_perception.engine.engine import Engine
from uq_perception.fitting.features import MAX_ROWS, memorise, packed
from uq_perception.io.datasets.dataset import Sample
from uq_perception.model.store import MEMORY, Bundle
from uq_perception.perception.observations import observe

logger = logging.getLogger(__name__)


def with_venue(
    bundle: Bundle, engine: Engine, images: Sequence[Sample], decoy_crops: Array, add: bool
) -> Bundle:
    """They take the place of any earlier venue's, unless `add` is set."""
    stored, venue = bundle.arrays(MEMORY), observe(images, bundle.manifest, None)
    memory = {name: rows for name, rows in stored.items() if add or not name.startswith("venue_")}
    if len(memory) < len(stored) and bundle.manifest.calibration:
        logger.warning(
            "what the bundle remembered of the earlier venue (%s) is dropped; --add keeps it",
            bundle.manifest.calibration.data,
        )
    for name, crops in (("venue_known", venue.crops[venue.known]), ("venue_decoys", decoy_crops)):
        if len(crops):
            features = memorise(engine, crops)
            rows = np.concatenate([memory.get(name, features[:0]), features])
            kept = np.linspace(0, len(rows) - 1, MAX_ROWS).round().astype(int)
            memory[name] = rows[np.unique(kept)]
    return bundle.changed({MEMORY: packed(memory)})
