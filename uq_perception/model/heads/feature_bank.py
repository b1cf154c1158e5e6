"""How far an object lies from all that is known, in the network's feature space.

d(x, S) is the distance from x to its k-th nearest neighbour in S, with every vector scaled to
length 1 (Sun et al., 2022). Novelty is ln(d(x, known) / d(x, decoys)): below 0, the object is
nearer to the known than to any decoy. With no decoys in memory it is d(x, known).
"""

from collections.abc import Mapping

import numpy as np

from uq_perception.arrays import Array

NEIGHBOUR = 3
_ROWS_AT_ONCE = 1024


def unit(vectors: Array) -> Array:
    vectors = vectors.astype(np.float32)
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12))


def neighbour_distance(queries: Array, bank: Array) -> Array:
    """Both are unit vectors, in rows."""
    rank = -min(NEIGHBOUR, len(bank))
    cosines = [
        # This way round, BLAS is faster for a few queries.
        np.partition((bank @ queries[start : start + _ROWS_AT_ONCE].T).T, rank, axis=1)[:, rank]
        for start in range(0, max(len(queries), 1), _ROWS_AT_ONCE)
    ]
    return np.asarray(np.sqrt(np.maximum(2 - 2 * np.concatenate(cosines), 1e-6)))


class FeatureBank:
    """Features by origin: `known` and `decoys` from training, and the same with `venue_` before."""

    def __init__(self, stored: Mapping[str, Array]) -> None:
        known, decoys = (
            [stored[name] for name in (kind, f"venue_{kind}") if name in stored]
            for kind in ("known", "decoys")
        )
        self._known = unit(np.concatenate(known))
        self._decoys = unit(np.concatenate(decoys)) if decoys else None

    def novelty(self, features: Array) -> Array:
        """Objects x passes x width, to objects x passes."""
        queries = unit(features.reshape(-1, features.shape[-1]))
        novelty = neighbour_distance(queries, self._known)
        if self._decoys is not None:
            novelty = np.log(novelty / neighbour_distance(queries, self._decoys))
        return novelty.reshape(features.shape[:-1])
