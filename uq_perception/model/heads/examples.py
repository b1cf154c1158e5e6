"""Names an object by the examples that were taught, from its features alone.

With d_c the distance to class c's nearest example, p(c) is proportional to d_c ** -SHARPNESS.
Only ratios of distances count, so one sharpness serves a familiar camera and a strange one.
Novelty is ln(d_known / d_decoys), as in `feature_bank`; a taught `_unknown` is one more decoy.

The limit on novelty has to allow for a strange camera. In a familiar camera's frames, a class
with many examples also has a limit on the `residual`.
"""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields

import numpy as np

from uq_perception.arrays import Array, Rows
from uq_perception.flag.passes import PassOutputs
from uq_perception.io.datasets.dataset import REFUSED
from uq_perception.model.heads.feature_bank import neighbour_distance, unit
from uq_perception.model.heads.residual import residuals
from uq_perception.model.manifest import Manifest

SHARPNESS = 36
_FARTHEST = 2.0  # of two unit vectors


@dataclass(frozen=True)
class Examples(Rows):
    features: Array  # x views x width, each of length 1, in FP16
    label: Array  # a class's name, or REFUSED
    photo: Array  # the digest of the image that it is in
    key: Array  # the digest of that image and its box
    millimetres: Array  # its diagonal, or NaN
    frame_widths: Array  # the same, or NaN where it did not come in a camera's frame
    camera: Array  # x 2: that frame's width and height, or zeros
    sides_mm: Array  # x 3: its length, width and height as depth has them, or NaN

    @classmethod
    def unpacked(cls, stored: Mapping[str, Array], classes: Sequence[str]) -> "Examples":
        columns = {field.name: stored[f"examples.{field.name}"] for field in fields(cls)}
        return cls(**columns | {"label": np.array([*classes, REFUSED])[columns["label"]]})

    def packed(self, classes: Sequence[str]) -> dict[str, Array]:
        numbers = [-1 if name == REFUSED else classes.index(name) for name in self.label]
        columns = vars(self) | {"label": np.array(numbers, np.int32)}
        stored = {f"examples.{name}": np.ascontiguousarray(x) for name, x in columns.items()}
        return stored | {"class_count": np.array([len(classes)])}

    def distances_from(self, features: Array) -> Array:
        """Of each example, by its nearest view."""
        return distances(unit(features[None]), self.features.astype(np.float32))[0]


def distances(queries: Array, views: Array) -> Array:
    """Queries x width and examples x views x width, to queries x examples."""
    cosines = queries @ views.reshape(-1, views.shape[2]).T
    by_view = cosines.reshape(len(queries), *views.shape[:2]).transpose(2, 0, 1)
    best = functools.reduce(np.maximum, by_view)  # `max` is slow along so short an axis
    return np.asarray(np.sqrt(np.maximum(2 - 2 * best, 1e-4)))


class NearestExamples:
    def __init__(self, examples: Examples, decoys: Array, classes: Sequence[str]) -> None:
        self._views, self._decoys = examples.features.astype(np.float32), unit(decoys)
        self._members = [np.flatnonzero(examples.label == name) for name in classes]
        self._members = [np.empty(0, int)] if REFUSED in classes else self._members
        self._refused = np.flatnonzero(examples.label == REFUSED)

    def views_of(self, label: int) -> Array:
        """Every view of every example of that class, in rows."""
        return np.asarray(self._views[self._members[label]].reshape(-1, self._views.shape[2]))

    def distances(self, queries: Array) -> Array:
        return distances(queries, self._views)

    def judge(self, queries: Array, to_examples: Array) -> tuple[Array, Array]:
        """Cross-validation puts the examples that it leaves out at an infinite distance."""
        *by_class, refused = (
            to_examples[:, rows].min(axis=1, initial=_FARTHEST)
            for rows in (*self._members, self._refused)
        )
        nearest = np.min(by_class, axis=0)
        weights = (nearest / np.array(by_class)).T ** SHARPNESS
        to_decoys = np.minimum(neighbour_distance(queries, self._decoys), refused)
        return weights / weights.sum(axis=1, keepdims=True), np.log(nearest / to_decoys)


class ExamplesHead:
    def __init__(self, manifest: Manifest, memory: Mapping[str, Array]) -> None:
        classes, calibration = manifest.classes, manifest.calibration
        examples = Examples.unpacked(memory, classes)
        self._nearest = NearestExamples(examples, memory["decoys"], classes)
        by_camera = calibration.residual_limits if calibration else {}
        tables = [*(by_camera.get(camera, {}) for camera in manifest.size.by_camera), {}]
        # The last row is for any other camera.
        self._limits = np.array([[table.get(name, np.nan) for name in classes] for table in tables])

    def interpret(self, outputs: Mapping[str, Array], cameras: Array) -> PassOutputs:
        objects, passes, width = outputs["features"].shape
        queries = unit(outputs["features"].reshape(-1, width))
        probabilities, novelty = self._nearest.judge(queries, self._nearest.distances(queries))
        labels, residual = probabilities.argmax(axis=1), np.full_like(novelty, np.nan)
        limits = self._limits[cameras.repeat(passes), labels]
        is_tested = np.isfinite(limits) & np.isfinite(novelty)
        for label in np.unique(labels[is_tested]):
            rows = is_tested & (labels == label)
            residual[rows] = residuals(queries[rows], self._nearest.views_of(label)) / limits[rows]
        return PassOutputs.of(
            probabilities.reshape(objects, passes, -1),
            novelty.reshape(objects, passes),
            residual=residual.reshape(objects, passes),
        )
