"""A finite-sample bound on the share of accepted objects that is wrong.

Learn-then-Test (Angelopoulos et al., 2021) with fixed-sequence testing: thresholds are tried in
an order fixed beforehand, each with an exact binomial test, and the first failure ends the search.
With probability `confidence`, every threshold that passed has a risk of at most `max_risk`.
"""

import math
from collections.abc import Callable

from scipy.special import bdtr, bdtri

from uq_perception.arrays import Array

_MAX_GROWTH = 100.0


def binomial_cdf(count: int, trials: int, rate: float) -> float:
    """P(X <= count)."""
    return 1.0 if count >= trials else float(bdtr(count, trials, rate))


def upper_bound(count: int, trials: int, confidence: float) -> float:
    """The highest rate that these counts leave possible (Clopper and Pearson, 1934)."""
    return 1.0 if count >= trials else float(bdtri(count, trials, 1 - confidence))


def is_certified(wrong: int, accepted: int, max_risk: float, confidence: float) -> bool:
    return binomial_cdf(wrong, accepted, max_risk) <= 1 - confidence


def accepted_needed(wrong: int, max_risk: float, confidence: float) -> int:
    """The fewest accepted objects among which `wrong` errors still pass."""
    low, high = wrong, wrong + 1
    while not is_certified(wrong, high, max_risk, confidence):
        low, high = high, 2 * high
    while high - low > 1:
        middle = (low + high) // 2
        passes = is_certified(wrong, middle, max_risk, confidence)
        low, high = (low, middle) if passes else (middle, high)
    return high


def certify(
    accepted_at: Callable[[float], Array],
    wrong: Array,
    candidates: Array,
    max_risk: float,
    confidence: float,
) -> float | None:
    """The last of `candidates` before the first that fails. None if that is the first of all.

    `accepted_at` says which objects a threshold accepts. The candidates must not depend on them.
    """
    threshold = None
    for candidate in candidates:
        accepted = accepted_at(float(candidate))
        if not is_certified(int(wrong[accepted].sum()), int(accepted.sum()), max_risk, confidence):
            break
        threshold = float(candidate)
    return threshold


def growth_needed(wrong: int, accepted: int, max_risk: float, confidence: float) -> float | None:
    """By what factor the data must grow to pass at its present error rate; None if none will do."""
    if not accepted or wrong / accepted >= max_risk:
        return None
    if not wrong:
        return accepted_needed(0, max_risk, confidence) / accepted
    factor = 1.0
    while factor < _MAX_GROWTH:
        factor *= 1.05
        if is_certified(math.ceil(wrong * factor), int(accepted * factor), max_risk, confidence):
            return factor
    return None
