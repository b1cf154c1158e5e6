"""The figures of one bundle on one dataset. docs/results.md defines each."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from uq_perception.arrays import Array
from uq_perception.errors import UQError, suggest
from uq_perception.evaluation import metrics
from uq_perception.evaluation.rate import Rate
from uq_perception.evaluation.trial import ImageSet, Trial, run_trial, time_per_object
from uq_perception.flag.drift import has_drifted
from uq_perception.flag.flag import Flag
from uq_perception.geometry.box import Box
from uq_perception.model.manifest import Thresholds
from uq_perception.perception.certificate import doubts_about_frames, doubts_about_setup
from uq_perception.perception.observations import NO_OBJECT
from uq_perception.perception.pipeline import Perception

Figures = dict[str, Any]

NO_CLASS, FLAGGED, NOT_FOUND = "(no known object)", "(flagged)", "(not found)"
_TABLES = ("unknown", "by_class", "confusion", "mistakes", "skipped", "missed")


class Mistake(NamedTuple):
    file: str
    box: Box
    actual: str
    said: str
    accepted: bool
    confidence: float
    reason: str  # why it is flagged
    crop: Array

    def as_dict(self) -> dict[str, object]:
        described = {key: value for key, value in self._asdict().items() if key != "crop"}
        return {**described, "box": [round(value) for value in self.box]}


@dataclass(frozen=True)
class Result:
    method: str
    passes: int
    classes: tuple[str, ...]
    flag: Flag
    thresholds: Thresholds
    known: Trial
    unknown: list[Trial]
    ms_per_object: float | None
    defect: str | None = None
    certificate_doubts: Sequence[str] = ()
    seen_images: int = 0  # those that the bundle was fitted or calibrated on
    is_teachable: bool = False

    @property
    def name(self) -> str:
        return f"{self.method}, {self.passes} pass{'es' if self.passes > 1 else ''}"

    def doubt(self, trial: Trial) -> Array:
        """The score that the flag looks at, with NaN as the greatest doubt."""
        return np.nan_to_num(trial.scores.named(self.flag.score), nan=1e9)

    @cached_property
    def figures(self) -> Figures:
        trial, known = self.known, self.known.seen.known
        right, accepted = trial.right, trial.accepted
        familiar = trial.scores.novelty <= self.thresholds.familiar_novelty
        studied = self._study_accepts(trial)
        figures: Figures = {
            "method": self.method,
            "passes": self.passes,
            "images": trial.seen.images,
            "found": Rate(int(known.sum()), trial.seen.labelled),
            "accuracy": Rate.of(right[known]),
            "coverage": Rate(int((accepted & right).sum()), trial.seen.labelled),
            "wrong_accepts": Rate.of(~right[accepted]),
            "errors_caught": Rate.of(~accepted[known & ~right]),
            "correct_flagged": Rate.of(~accepted[right]),
            "study_errors_caught": Rate.of(~studied[known & ~right]),
            "study_flagged": Rate.of(~studied[known]),
            "certified": not self.certificate_doubts,
            "images_seen_before": self.seen_images,
            "drift": has_drifted(familiar.tolist()),
            "mean_passes": float(trial.scores.passes.mean()) if len(trial.seen) else None,
            "ms_per_object": self.ms_per_object,
        }
        if known.any():
            figures |= self._probabilistic_figures()
        if self.defect:
            defective, missed = self._defects()
            figures["defects_missed"] = Rate.of((missed & accepted)[defective])
            figures["sent_to_person"] = Rate.of(~accepted)
        figures["by_class"] = self._by_class()
        figures["confusion"] = self.confusion()
        figures["mistakes"] = [mistake.as_dict() for mistake in self.mistakes()]
        figures["skipped"] = [one.as_dict() for one in self.skipped()]
        figures["missed"] = [
            {"file": file, "box": [round(value) for value in box], "actual": label}
            for file, box, label, _ in trial.seen.missed
        ]
        figures["unknown"] = {other.name: self._unknown_figures(other) for other in self.unknown}
        return figures

    @property
    def refused(self) -> Rate:
        """Over all unknown sets."""
        rates = [figures["refused"] for figures in self.figures["unknown"].values()]
        return Rate(sum(rate.count for rate in rates), sum(rate.total for rate in rates))

    def reliability(self) -> metrics.Reliability:
        known = self.known.seen.known
        confidence = np.nan_to_num(self.known.scores.confidence)
        return metrics.reliability(confidence[known], self.known.right[known])

    def inspection_curve(self) -> metrics.Curve:
        defective, missed = self._defects()
        doubt = np.where(self.flag.is_foreign(self.known.scores), np.inf, self.doubt(self.known))
        return metrics.inspection_curve(doubt, missed, int(defective.sum()))

    def confusion(self) -> dict[str, dict[str, int]]:
        """For each true class, how often each label was accepted; and FLAGGED and NOT_FOUND."""
        trial = self.known
        rows: dict[str, Counter[str]] = {name: Counter() for name in (*self.classes, NO_CLASS)}
        for truth, said, accepted in zip(
            trial.seen.truth, trial.scores.predicted, trial.accepted, strict=True
        ):
            rows[self._name_of(truth)][self.classes[said] if accepted else FLAGGED] += 1
        for label, name in enumerate(self.classes):
            rows[name][NOT_FOUND] = int((trial.seen.labels == label).sum()) - rows[name].total()
        return {name: dict(+row) for name, row in rows.items() if +row}

    @property
    def wrongly_taken(self) -> Rate:
        """Of all that it accepts, in the unknown sets too."""
        accepted = sum(int(trial.accepted.sum()) for trial in (self.known, *self.unknown))
        return Rate(len(self.mistakes()), accepted)

    def mistakes(self) -> list[Mistake]:
        """What it accepts and should not, the surest first."""
        wrong = [self._listed(self.known, self.known.accepted & ~self.known.right)]
        wrong += [self._listed(trial, trial.accepted) for trial in self.unknown]
        return sorted((one for some in wrong for one in some), key=lambda one: -one.confidence)

    def skipped(self) -> list[Mistake]:
        """The objects of its classes that it flags."""
        return self._listed(self.known, self.known.seen.known & ~self.known.accepted)

    def _listed(self, trial: Trial, chosen: Array) -> list[Mistake]:
        rows = np.flatnonzero(chosen)
        return [
            Mistake(
                trial.seen.sources[row],
                trial.seen.boxes[row],
                self._name_of(trial.seen.truth[row] if trial is self.known else NO_OBJECT),
                self.classes[trial.scores.probabilities[row].argmax()],
                bool(trial.accepted[row]),
                float(np.nan_to_num(trial.scores.probabilities[row].max())),
                "".join(verdict.reasons[:1]),
                trial.seen.crops[row],
            )
            for row, verdict in zip(
                rows.tolist(), self.flag.verdicts(trial.scores[rows]), strict=True
            )
        ]

    def _name_of(self, truth: int) -> str:
        return self.classes[truth] if truth >= 0 else NO_CLASS

    def _by_class(self) -> Figures:
        trial, figures = self.known, {}
        for label, name in enumerate(self.classes):
            labelled, is_it = int((trial.seen.labels == label).sum()), trial.seen.truth == label
            said_so = trial.accepted & (trial.scores.predicted == label)
            if labelled or said_so.any():
                figures[name] = {
                    "found": Rate(int(is_it.sum()), labelled),
                    "accuracy": Rate.of(trial.right[is_it]),
                    "coverage": Rate(int((said_so & is_it).sum()), labelled),
                    "wrong_accepts": Rate.of(~is_it[said_so]),
                }
        return figures

    def _defects(self) -> tuple[Array, Array]:
        index = self.classes.index(self.defect)
        defective = self.known.seen.truth == index
        return defective, defective & (self.known.scores.predicted != index)

    def _study_accepts(self, trial: Trial) -> Array:
        limits = self.thresholds.score_ranges["entropy"]
        return Flag.rank_histogram("entropy", *limits).accepts(trial.scores)

    def _probabilistic_figures(self) -> Figures:
        known = self.known.seen.known
        probabilities = np.nan_to_num(self.known.scores.probabilities[known])
        labels = self.known.seen.truth[known]
        doubt, wrong = self.doubt(self.known)[known], ~self.known.right[known]
        return {
            "nll": metrics.nll(probabilities, labels),
            "brier": metrics.brier(probabilities, labels),
            "ece": self.reliability().ece,
            "mce": self.reliability().mce,
            "aurc": metrics.aurc(doubt, wrong),
            "e_aurc": metrics.excess_aurc(doubt, wrong),
        }

    def _unknown_figures(self, trial: Trial) -> Figures:
        """An image counts as refused when nothing in it is accepted."""

        def refused(accepted: Array) -> Rate:
            passed = {trial.seen.sources[row] for row in np.flatnonzero(accepted)}
            return Rate(trial.seen.images - len(passed), trial.seen.images)

        figures: Figures = {
            "refused": refused(trial.accepted),
            "accepted_objects": int(trial.accepted.sum()),
            "study_refused": refused(self._study_accepts(trial)),
        }
        known = self.known.seen.known
        if known.any() and len(trial.seen):
            ours, theirs = (np.nan_to_num(t.scores.novelty, nan=1e9) for t in (self.known, trial))
            figures["auroc_novelty"] = metrics.auroc(ours[known], theirs)
            figures["auroc_score"] = metrics.auroc(self.doubt(self.known)[known], self.doubt(trial))
            figures["fpr_at_95_tpr"] = metrics.fpr_at_95_tpr(ours[known], theirs)
        return figures


def evaluate(
    perception: Perception,
    known: ImageSet,
    unknown: Sequence[ImageSet],
    defect: str | None = None,
    seen_images: int = 0,
) -> Result:
    manifest = perception.bundle.manifest
    if defect and defect not in manifest.classes:
        raise UQError(f"no class '{defect}' to be the defect; {suggest(defect, manifest.classes)}")
    trial = run_trial(perception, known)
    settings, measures = perception.settings, trial.seen.measures
    finder = settings.finder if known.scenes else "whole-frame"
    doubts = doubts_about_setup(manifest, settings, perception.engine.precision, finder)
    familiar = trial.scores.novelty <= perception.scorer.thresholds.familiar_novelty
    lacks_scale = (np.isnan(measures.diagonal) & ~measures.cut_off) | (
        trial.scores.scale_error != 0
    )
    doubts += doubts_about_frames(
        manifest,
        cameras=set(trial.seen.cameras) if known.scenes else set(),
        has_depth=trial.seen.with_depth > 0,
        scale_is_doubted=finder != "whole-frame" and 2 * lacks_scale.sum() > len(measures),
        has_drifted=has_drifted(familiar.tolist()),
    )
    return Result(
        manifest.method,
        manifest.passes,
        manifest.classes,
        perception.scorer.flag,
        perception.scorer.thresholds,
        trial,
        [run_trial(perception, images) for images in unknown],
        time_per_object(perception, trial.seen),
        defect,
        doubts,
        seen_images,
        manifest.is_teachable,
    )


def plain(figures: Any) -> Any:
    """For JSON."""
    if isinstance(figures, dict):
        return {name: plain(value) for name, value in figures.items()}
    return figures.as_dict() if isinstance(figures, Rate) else figures


def flattened(figures: Figures) -> Figures:
    """Single figures only, with each unknown set's under `set: figure`."""
    nested = figures["unknown"].items()
    extra = {f"{name}: {key}": value for name, inner in nested for key, value in inner.items()}
    return {name: value for name, value in figures.items() if name not in _TABLES} | extra
