"""Joint trajectories that start where the arm is, and end at rest."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from uq_perception.arrays import Array

POINT_PERIOD = 0.1  # seconds
PEAK = 1.5  # the fastest joint's top speed, over its mean

_FINER = 5  # samples for each point
_SHORTEST = 0.5  # seconds for a leg
_ARRIVED = 0.005  # radians
_LINGERING = 2.0  # seconds


class Trajectory(NamedTuple):
    """All but `times` are points x joints.

    The first point is at time 0 exactly, or the youBot's driver would start from the end of its
    last spline, which after a cancel is the folded pose. The last point repeats the one before,
    since that driver stops when the time is over, wherever the joints are.
    """

    times: Array
    positions: Array
    velocities: Array
    accelerations: Array

    @classmethod
    def holding(cls, joints: Array) -> "Trajectory":
        return cls(
            np.array([0, _LINGERING]), np.array([joints] * 2), *np.zeros((2, 2, len(joints)))
        )

    @classmethod
    def along(cls, legs: Sequence[Array], speed: float, lags: Array) -> "Trajectory":
        """Each leg is a path with no sharp corner, from the end of the one before.

        `lags` are the seconds by which each joint trails its target.
        """
        step = POINT_PERIOD / _FINER
        planned = np.vstack([legs[0][:1], *(_eased(leg, speed, step) for leg in legs)])
        fine = _in_step(planned, lags, step)
        fine = np.vstack([fine, *[fine[-1]] * (_FINER + (1 - len(fine)) % _FINER)])
        velocities = np.gradient(fine, step, axis=0)
        accelerations = np.gradient(velocities, step, axis=0)
        velocities[0] = accelerations[0] = 0
        points = [*range(0, len(fine), _FINER), -1]
        times = np.arange(len(points) - 1) * POINT_PERIOD
        rows = (values[points] for values in (fine, velocities, accelerations))
        return cls(np.r_[times, times[-1] + _LINGERING], *rows)

    @property
    def duration(self) -> float:
        """Until it should have arrived."""
        return float(self.times[-2])

    def at(self, times: Array) -> Array:
        return _resampled(times, self.times, self.positions)

    def speeds_at(self, times: Array) -> Array:
        return _resampled(times, self.times, self.velocities)


def _eased(path: Array, speed: float, step: float) -> Array:
    distances = np.r_[0, np.cumsum(np.abs(np.diff(path, axis=0)).max(axis=1))]
    count = int(np.ceil(max(distances[-1] / speed, _SHORTEST) / step))
    share = np.linspace(0, 1, count + 1)[1:]
    return _resampled(share**2 * (3 - 2 * share) * distances[-1], distances, path)


def _in_step(planned: Array, lags: Array, step: float) -> Array:
    """Targets under which every joint trails the plan as the slowest does.

    Otherwise a descent that is planned straight bows out by a centimetre or two. Each target is a
    mean of earlier planned positions, so even with wrong lags no joint overshoots or speeds.
    """
    slowest = max(float(lags.max()), step / 10)
    trailing, goal, targets = planned[0], planned[-1], []
    for index, point in enumerate(itertools.chain(planned, itertools.repeat(goal))):
        trailing = point + (trailing - point) * np.exp(-step / slowest)
        if index >= len(planned) and np.abs(trailing - goal).max() < _ARRIVED:
            break
        targets.append(trailing + lags / slowest * (point - trailing))
    return np.vstack([targets, np.linspace(targets[-1], goal, 1 + _FINER)[1:]])


def _resampled(wanted: Array, known: Array, values: Array) -> Array:
    return np.column_stack([np.interp(wanted, known, joint) for joint in values.T])
