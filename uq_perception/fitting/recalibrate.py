"""Fits the four recalibrations of Guo et al. (2017). Two of them need scikit-learn."""

import numpy as np

from uq_perception.arrays import Array
from uq_perception.engine.backend import require
from uq_perception.flag.recalibration import Recalibration, RecalibrationName, log_odds
from uq_perception.flag.scores import cross_entropy

_BINS = 15
_FIX = "pip install scikit-learn"


def fit_recalibration(
    name: RecalibrationName, probabilities: Array, labels: Array
) -> Recalibration:
    """`probabilities` is objects x classes."""
    if name == "temperature":
        return _temperature(probabilities, labels)
    # One curve for all classes: a few dozen objects cannot fit one each.
    stated = probabilities.ravel().astype(np.float64)
    happened = (np.arange(probabilities.shape[1]) == labels[:, None]).ravel()
    if name == "platt":
        model = require("sklearn.linear_model", _FIX).LogisticRegression()
        model.fit(log_odds(stated)[:, None], happened)
        return Recalibration(name=name, slope=model.coef_.item(), intercept=model.intercept_.item())
    if name == "isotonic":
        curve = require("sklearn.isotonic", _FIX).IsotonicRegression().fit(stated, happened)
        knots, values = curve.X_thresholds_, curve.y_thresholds_
    else:
        knots = np.arange(_BINS) / _BINS
        bins = np.searchsorted(knots, stated, "right") - 1
        counts = np.bincount(bins, minlength=_BINS)
        frequencies = np.bincount(bins, happened, _BINS) / np.maximum(counts, 1)
        values = np.where(counts > 0, frequencies, knots + 0.5 / _BINS)
    return Recalibration(name=name, knots=knots.tolist(), values=values.tolist())


def _temperature(probabilities: Array, labels: Array) -> Recalibration:
    """Bounded, since a set with no errors would drive the temperature to zero."""
    tried = [Recalibration(name="temperature", slope=s) for s in np.geomspace(0.2, 3, 200).tolist()]
    return min(tried, key=lambda one: cross_entropy(one.apply(probabilities), labels).mean())
