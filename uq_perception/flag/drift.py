"""Notices that the camera no longer sees what the bundle was calibrated on.

Decoys raise novelty too, so the test is not that many objects look strange, but that too few
look familiar. At calibration three quarters did; a quarter is expected even if two of three
objects are decoys.
"""

from collections import deque
from collections.abc import Iterable, Sequence

from uq_perception.flag.risk import binomial_cdf

FAMILIAR_QUANTILE = 0.75
WINDOW = 60  # objects
_LEAST_FAMILIAR_SHARE = 0.25
_SIGNIFICANCE = 0.01


def has_drifted(familiar: Sequence[bool]) -> bool:
    return binomial_cdf(sum(familiar), len(familiar), _LEAST_FAMILIAR_SHARE) < _SIGNIFICANCE


class DriftMonitor:
    def __init__(self, familiar_novelty: float) -> None:
        self._limit = familiar_novelty
        self._recent: deque[bool] = deque(maxlen=WINDOW)

    def observe(self, novelties: Iterable[float]) -> None:
        """Give each object once, however long it stays in view."""
        self._recent.extend(bool(novelty <= self._limit) for novelty in novelties)

    @property
    def drifted(self) -> bool:
        return has_drifted(self._recent)

    def __str__(self) -> str:
        return f"{sum(self._recent)} of the last {len(self._recent)} objects look familiar"
