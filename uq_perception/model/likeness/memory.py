"""Compares objects with a bundle's examples, cue by cue."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from uq_perception.arrays import Array, Rows
from uq_perception.model.likeness.cues import TRUST, CueName, Cues, colour
from uq_perception.model.likeness.examples import Examples
from uq_perception.model.likeness.residual import Blends


@dataclass(frozen=True)
class Compared(Rows):
    """Each is objects x passes x groups. The groups are the classes, and last what to refuse."""

    residuals: Array  # x cues; NaN where the group has no example with that cue
    sources: Array  # x nearest: the examples whose features were blended
    shares: Array  # x nearest: of that blend
    other_hue: Array  # against the group's best example; NaN where none has colours


class Memory:
    def __init__(self, examples: Examples, classes: Sequence[str]) -> None:
        groups, count = examples.groups(classes), len(classes) + 1
        self._members = [np.flatnonzero(groups == group) for group in range(count)]
        cues = examples.cues
        self._hues = colour.hues(cues["colour"])
        self._blends: dict[CueName, Blends] = {
            name: Blends(views, groups, count) for name, views in cues.items()
        }

    def compare(self, cues: Cues, is_left_out: Array | None = None) -> Compared:
        """`cues` has a row of features for each pass. `is_left_out` is objects x examples."""
        queries = {name: views[:, :1] for name, views in cues.items()} | {
            "features": cues["features"]
        }
        blends = {name: self._blends[name].of(queries[name], is_left_out) for name in TRUST}
        features, residuals = blends["features"], [blend.residuals for blend in blends.values()]
        changes = colour.change_of_hue(colour.hues(cues["colour"]), self._hues)
        if is_left_out is not None:
            changes[is_left_out] = np.nan
        least = [np.fmin.reduce(changes[:, rows], axis=1, initial=np.nan) for rows in self._members]
        return Compared(
            np.stack(np.broadcast_arrays(*residuals), axis=-1),
            features.sources,
            features.shares,
            np.broadcast_to(np.transpose(least)[:, None], features.residuals.shape),
        )
