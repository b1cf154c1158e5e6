"""Metrics of many predictions. Probabilities are objects x classes; a score rises with doubt."""

from typing import NamedTuple

import numpy as np
from sklearn import metrics

from uq_perception.arrays import Array
from uq_perception.flag.scores import cross_entropy, scaled

CALIBRATION_BINS = 15
RANK_BINS = 100


class Curve(NamedTuple):
    x: Array
    y: Array


class Reliability(NamedTuple):
    """Of each confidence bin that is not empty."""

    confidence: Array
    accuracy: Array
    share: Array

    @property
    def ece(self) -> float:
        return float(np.abs(self.accuracy - self.confidence) @ self.share)

    @property
    def mce(self) -> float:
        return float(np.abs(self.accuracy - self.confidence).max())


def nll(probabilities: Array, labels: Array) -> float:
    return float(cross_entropy(probabilities, labels).mean())


def brier(probabilities: Array, labels: Array) -> float:
    """Summed over all classes, so from 0 to 2."""
    truth = np.eye(probabilities.shape[1])[labels]
    return float(metrics.mean_squared_error(truth, probabilities) * probabilities.shape[1])


def reliability(confidence: Array, correct: Array) -> Reliability:
    bins = np.minimum((confidence * CALIBRATION_BINS).astype(int), CALIBRATION_BINS - 1)
    counts = np.bincount(bins)
    filled = counts > 0
    stated, observed = (
        np.bincount(bins, w)[filled] / counts[filled] for w in (confidence, correct)
    )
    return Reliability(stated, observed, counts[filled] / len(bins))


def risk_coverage(score: Array, wrong: Array) -> Curve:
    """The share wrong among the surest objects, against their share of all."""
    taken = np.arange(1, len(score) + 1)
    return Curve(taken / len(score), np.cumsum(wrong[np.argsort(score, kind="stable")]) / taken)


def aurc(score: Array, wrong: Array) -> float:
    """The mean risk over all coverages (Geifman et al., 2019)."""
    return float(risk_coverage(score, wrong).y.mean())


def excess_aurc(score: Array, wrong: Array) -> float:
    """AURC less that of the best possible order."""
    return aurc(score, wrong) - aurc(wrong.astype(float), wrong)


def rank_histogram(score: Array, low: float, high: float) -> Array:
    """Counts in 100 bins of the score, scaled by a reference set's range."""
    return np.histogram(scaled(score, low, high), RANK_BINS, (0, 1))[0]


def auroc(known: Array, unknown: Array) -> float:
    return float(metrics.roc_auc_score(*_labelled(known, unknown)))


def fpr_at_95_tpr(known: Array, unknown: Array) -> float:
    """The share of unknowns let through where 95% of known objects are."""
    is_unknown, score = _labelled(known, unknown)
    false_rate, true_rate, _ = metrics.roc_curve(~is_unknown, -score, drop_intermediate=False)
    return float(false_rate[np.searchsorted(true_rate, 0.95)])


def rejection_curve(known: Array, wrong: Array, unknown: Array) -> Curve:
    """Accuracy against the share rejected, of a mix in which every unknown is an error."""
    errors = np.concatenate([wrong, np.ones(len(unknown), bool)])
    coverage, risk = risk_coverage(np.concatenate([known, unknown]), errors)
    return Curve(1 - coverage[::-1], 1 - risk[::-1])


def inspection_curve(score: Array, missed: Array, defects: int) -> Curve:
    """The share of defects passed as good, against the share of all parts sent to a person."""
    caught = np.concatenate([[0], np.cumsum(missed[np.argsort(-score, kind="stable")])])
    return Curve(np.arange(len(score) + 1) / len(score), (missed.sum() - caught) / max(defects, 1))


def _labelled(known: Array, unknown: Array) -> tuple[Array, Array]:
    score = np.concatenate([known, unknown])
    return np.arange(len(score)) >= len(known), score
