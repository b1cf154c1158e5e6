"""Judges each example by the other photos, and sets the thresholds from how that goes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from uq_perception.arrays import Array, Rows
from uq_perception.fitting.sizes import cameras_of
from uq_perception.fitting.thresholds import MAX_ENTROPY, UNPROVEN, margin
from uq_perception.flag import scores
from uq_perception.flag.drift import FAMILIAR_QUANTILE
from uq_perception.flag.passes import early_stops
from uq_perception.io.datasets.dataset import REFUSED
from uq_perception.model.heads.examples import Examples, NearestExamples
from uq_perception.model.heads.residual import residuals
from uq_perception.model.manifest import Manifest, Precision, Thresholds

NEAR_COPY = 0.3  # the distance between two shots of an object that has not moved
_EXAMPLES_AT_ONCE = 256
_STRICTEST_ENTROPY = 0.3
_RISK_AIMED_AT = 0.5  # of the goal's: new scenes are harder than the other photos of a lesson
_ENOUGH_AT_HOME = 8  # examples of a class from one camera
# Of examples judged without their neighbours, which is a harder test than a new scene is.
_KEPT, _KEPT_OF_EACH = 0.94, 0.65
_NEIGHBOURS = 3  # photos, on each side
_ONE_PASS = 1.015  # a pass lies a little further out than the mean of two
_LEAST_RESIDUAL = 0.5  # however alike the examples are
_FAMILIAR_AT_HOME = 0.1  # below the limit: however alike the examples are, this is familiar
_FEW, _USUAL_MARGINS = 20, (0.1, 0.03)  # with fewer examples, the margins of score and novelty


@dataclass(frozen=True)
class LeftOut(Rows):
    """The examples whose class has another photo that is no near-copy."""

    truth: Array  # a class's index; classes of the same shape have their first one's
    label: Array
    camera: Array
    probabilities: Array  # x views x classes, with those of the same shape added up
    novelty: Array  # x views

    def entropy(self, views: int | None = None) -> Array:
        return scores.entropy(self.probabilities[:, :views].mean(axis=1))

    @property
    def predicted(self) -> Array:
        return np.asarray(self.probabilities.mean(axis=1).argmax(axis=1))

    def accepted(self, novelty_limit: float, entropy_limit: float) -> Array:
        return (self.novelty.mean(axis=1) <= novelty_limit) & (self.entropy() <= entropy_limit)


def leave_each_out(
    examples: Examples, decoys: Array, classes: Sequence[str], same_shape: Sequence[Sequence[str]]
) -> LeftOut:
    head, views = NearestExamples(examples, decoys, classes), examples.features.shape[1]
    first = {name: classes.index(group[0]) for group in same_shape for name in group}
    shape_of = np.array([first.get(name, row) for row, name in enumerate(classes)])
    cameras, known = cameras_of(examples), np.flatnonzero(examples.label != REFUSED)
    parts = []
    for start in range(0, max(len(known), 1), _EXAMPLES_AT_ONCE):
        rows = known[start : start + _EXAMPLES_AT_ONCE]
        queries = examples.features[rows].astype(np.float32).reshape(-1, decoys.shape[1])
        gaps = head.distances(queries).reshape(len(rows), views, len(examples))
        is_own_class = examples.label[rows, None] == examples.label
        is_left_out = examples.photo[rows, None] == examples.photo
        is_left_out |= is_own_class & (gaps.min(axis=1) < NEAR_COPY)
        to_others = np.where(is_left_out[:, None], np.inf, gaps)
        probabilities, novelty = head.judge(queries, to_others.reshape(len(queries), len(examples)))
        part = LeftOut(
            shape_of[[classes.index(name) for name in examples.label[rows]]],
            examples.label[rows],
            cameras[rows],
            (probabilities @ np.eye(len(classes))[shape_of]).reshape(-1, views, len(classes)),
            novelty.reshape(-1, views),
        )
        parts.append(part[(is_own_class & ~is_left_out).any(axis=1)])
    return LeftOut.joined(parts)


def residual_limits(examples: Examples) -> dict[str, dict[str, float]]:
    """By camera, for each class that has many examples from it.

    One limit serves a camera, since a class alone has too few examples for a high quantile. A
    class that varies more than the others gets more room.
    """
    limits, cameras = {}, cameras_of(examples)
    for camera in sorted(set(cameras.tolist()) - {""}):
        names = sorted(set(examples.label[cameras == camera].tolist()) - {REFUSED})
        own = {name: _left_out_residuals(examples, name, cameras == camera) for name in names}
        if own := {name: values for name, values in own.items() if len(values) >= _ENOUGH_AT_HOME}:
            shared = max(np.quantile(np.concatenate([*own.values()]), _KEPT), _LEAST_RESIDUAL)
            limits[camera] = {
                name: round(_ONE_PASS * float(max(shared, np.quantile(values, _KEPT_OF_EACH))), 4)
                for name, values in own.items()
            }
    return limits


def _left_out_residuals(examples: Examples, name: str, is_wanted: Array) -> Array:
    """Consecutive shots resemble each other, so its neighbours in time are left out with each."""
    members, (_, views, width) = examples.label == name, examples.features.shape
    shot = np.cumsum(examples.photo != np.roll(examples.photo, 1))[members]
    is_neighbour = np.abs(shot[:, None] - shot) <= _NEIGHBOURS
    rows, features = is_wanted[members] & ~is_neighbour.all(axis=1), examples.features[members]
    if not rows.any():
        return np.empty(0)
    found = residuals(
        features[rows].reshape(-1, width).astype(np.float32),
        features.reshape(-1, width).astype(np.float32),
        is_neighbour[rows].repeat(views, axis=0).repeat(views, axis=1),
    )
    return np.asarray(found.reshape(-1, views).mean(axis=1))


def entropy_limit(left_out: LeftOut, novelty_limit: float, max_risk: float) -> float:
    """The highest at which few are wrong, for each camera and for the photos that have none.

    Or hundreds of easy examples from one camera would hide the errors among a few new ones.
    """
    groups = [left_out.camera == camera for camera in np.unique(left_out.camera)]
    is_wrong, allowed = left_out.predicted != left_out.truth, _RISK_AIMED_AT * max_risk
    for limit in np.linspace(MAX_ENTROPY, _STRICTEST_ENTROPY, 7):
        accepted = left_out.accepted(novelty_limit, limit)
        if all(is_wrong[accepted & g].sum() <= allowed * (accepted & g).sum() for g in groups):
            break
    return round(float(limit), 3)


def thresholds(
    left_out: LeftOut, manifest: Manifest, novelty_limit: float, score_limit: float
) -> tuple[Thresholds, ...]:
    """The same for each precision: an example's features are all that is kept of its photo."""
    per_view, novelty = manifest.passes_per_view, left_out.novelty.mean(axis=1)
    is_enough = len(left_out) >= _FEW

    def margins(views: int) -> tuple[float, float]:
        if not is_enough:
            return _USUAL_MARGINS
        return (
            margin(left_out.entropy(views) ** 0.5, left_out.entropy() ** 0.5),
            margin(left_out.novelty[:, :views].mean(axis=1), novelty),
        )

    familiar = float(np.quantile(novelty, FAMILIAR_QUANTILE)) if is_enough else novelty_limit
    familiar = max(familiar, novelty_limit - _FAMILIAR_AT_HOME)
    precisions: list[Precision] = list(manifest.tolerances)
    return tuple(
        Thresholds(
            precision=precision,
            schedule=schedule,
            novelty=novelty_limit,
            score=score_limit,
            familiar_novelty=familiar,
            expected_score=score_limit,
            score_margins=tuple(margins(passes // per_view)[0] for passes in schedule[:-1]),
            novelty_margins=tuple(margins(passes // per_view)[1] for passes in schedule[:-1]),
            score_ranges={
                name: (0.0, float(np.max(score(left_out.probabilities), initial=0.01)))
                for name, score in _SCORES.items()
            },
            certificate=UNPROVEN,
        )
        for precision in precisions
        for schedule in (early_stops(manifest.passes, per_view), (manifest.passes,))
    )


_SCORES: dict[scores.ScoreName, Callable[[Array], Array]] = {
    "entropy": lambda probabilities: scores.entropy(probabilities.mean(axis=1)),
    "mutual_information": scores.mutual_information,
    "variance": scores.variance,
}
