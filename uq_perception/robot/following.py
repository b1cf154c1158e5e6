"""How closely an arm follows its trajectories: what it may be asked, and when it has failed to.

The youBot's driver has no feed-forward. It commands each joint a speed of its gain times its error,
so a joint trails its target by 1 / gain seconds, and one that is held back is urged ever faster.
"""

from collections.abc import Sequence

import numpy as np

from uq_perception.arrays import Array
from uq_perception.robot.trajectory import POINT_PERIOD, Trajectory

_MOST_TRAILING = 0.25  # radians by which a joint may trail, at its mean speed
_PULL, _SPARE_PULL = (
    1.0,
    0.25,
)  # radians a second: a joint may be commanded this, or its peak and this
_PATH_TOLERANCE, _LONGEST_DELAY = 0.25, 0.7  # radians and seconds, where no gains are known
_TRUST_IN_GAINS = 5e-4  # as much as in a move of about 0.03 radians
_LONGEST_LAG = 1.0  # seconds


def safe_speed(gains: Sequence[float]) -> float:
    return _MOST_TRAILING * min(gains)


class Following:
    def __init__(self, gains: tuple[float, ...] | None, joints: int) -> None:
        """`gains` are None for a controller that follows on time."""
        self.gains = gains
        self._delay = POINT_PERIOD if gains else 0.0  # that driver's target is one segment late
        self._motion = np.full(joints, _TRUST_IN_GAINS)
        self._trailing = self._motion / gains if gains else np.zeros(joints)

    @property
    def lags(self) -> Array:
        """In seconds. They are measured, since an integral term or a load changes them."""
        return np.asarray((self._trailing / self._motion).clip(0, _LONGEST_LAG))

    def speed(self, wanted: float) -> float:
        return min(wanted, safe_speed(self.gains)) if self.gains else wanted

    def learn(self, trajectory: Trajectory, times: Array, joints: Array) -> None:
        """From a move that arrived: each joint's error, regressed on its speed."""
        middles, steps = (times[1:] + times[:-1]) / 2 - self._delay, np.diff(times)[:, None]
        errors = trajectory.at(middles) - (joints[1:] + joints[:-1]) / 2
        planned = trajectory.speeds_at(middles)  # which, unlike the measured speed, has no noise
        self._trailing += (planned * errors * steps).sum(axis=0)
        self._motion += (planned * np.diff(joints, axis=0)).sum(axis=0).clip(min=0)

    def has_strayed(self, trajectory: Trajectory, least: float, most: float, joints: Array) -> bool:
        """The trajectory has run for between `least` and `most` seconds."""
        if self.gains:
            pull = max(_PULL, np.abs(trajectory.velocities).max() + _SPARE_PULL)
            tolerance = pull / np.array(self.gains)
        else:
            tolerance, least = np.array(_PATH_TOLERANCE), least - _LONGEST_DELAY
        targets = trajectory.at(np.linspace(least, most, 30) - self._delay)
        return bool((np.abs(targets - joints) > tolerance).any(axis=1).all())
