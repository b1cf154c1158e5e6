"""Judges each example by the other photos, and sets the thresholds from how that goes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from uq_perception.arrays import Array, Rows
from uq_perception.bundle.manifest import Certificate, Manifest, Precision, Thresholds
from uq_perception.calibration.thresholds import MAX_ENTROPY, margin, upper_quantile
from uq_perception.data.dataset import DECOY
from uq_perception.teaching.sizes import cameras_of
from uq_perception.uncertainty import scores
from uq_perception.uncertainty.drift import FAMILIAR_QUANTILE
from uq_perception.uncertainty.examples import Examples, NearestExamples
from uq_perception.uncertainty.passes import early_stops

NEAR_COPY = 0.3  # the distance between two shots of an object that has not moved
_EXAMPLES_AT_ONCE = 256
_STRICTEST_ENTROPY = 0.15
_RISK_AIMED_AT = 0.5  # of the goal's: new scenes are harder than the other photos of a lesson
_ENOUGH_AT_HOME, _KEPT_AT_HOME = 8, 0.95  # examples of a class from one camera; their share
_MOST_ADDED = 0.2
_FEW, _USUAL_MARGINS = 20, (0.1, 0.03)  # with fewer examples, the margins of score and novelty
_UNPROVEN = Certificate(certified=False, images=0, accepted=0, wrong=0)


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
    examples: Examples, decoys: Array, classes: Sequence[str], twins: Sequence[Sequence[str]]
) -> LeftOut:
    head, views = NearestExamples(examples, decoys, classes), examples.features.shape[1]
    first = {name: classes.index(group[0]) for group in twins for name in group}
    shape_of = np.array([first.get(name, row) for row, name in enumerate(classes)])
    cameras, known = cameras_of(examples), np.flatnonzero(examples.label != DECOY)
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


def added_novelty(left_out: LeftOut, limit: float) -> dict[str, dict[str, float]]:
    """By camera and class. The limit allows for a strange camera, which a familiar one need not.

    Where many examples of a class come from one camera, a new one must lie about as near to them
    as they do to each other. That is what tells a bearing that was never taught from a nut.
    """
    added: dict[str, dict[str, float]] = {}
    for camera, name in sorted(
        set(zip(left_out.camera.tolist(), left_out.label.tolist(), strict=True))
    ):
        own = left_out.novelty[(left_out.camera == camera) & (left_out.label == name)]
        if camera and len(own) >= _ENOUGH_AT_HOME:
            room = limit - upper_quantile(own.mean(axis=1), _KEPT_AT_HOME)
            if room > 0:
                added.setdefault(camera, {})[name] = round(min(room, _MOST_ADDED), 4)
    return added


def entropy_limit(left_out: LeftOut, novelty_limit: float, max_risk: float) -> float:
    """The highest at which few are wrong. Each class counts the same, however many its photos."""
    _, group, counts = np.unique(left_out.label, return_inverse=True, return_counts=True)
    weights, is_wrong = 1 / counts[group], left_out.predicted != left_out.truth
    for limit in np.linspace(MAX_ENTROPY, _STRICTEST_ENTROPY, 10):
        accepted = weights * left_out.accepted(novelty_limit, limit)
        if accepted[is_wrong].sum() <= _RISK_AIMED_AT * max_risk * accepted.sum():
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
            certificate=_UNPROVEN,
        )
        for precision in precisions
        for schedule in (early_stops(manifest.passes, per_view), (manifest.passes,))
    )


_SCORES: dict[scores.ScoreName, Callable[[Array], Array]] = {
    "entropy": lambda probabilities: scores.entropy(probabilities.mean(axis=1)),
    "mutual_information": scores.mutual_information,
    "variance": scores.variance,
}
