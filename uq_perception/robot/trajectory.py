"""Joint trajectories that start and end at rest."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from uq_perception.arrays import Array

POINT_PERIOD = 0.1  # seconds


class Trajectory(NamedTuple):
    """All but `times` are points x joints."""

    times: Array  # from its start
    positions: Array
    velocities: Array
    accelerations: Array

    @classmethod
    def resting(cls, joints: Array, seconds: float) -> "Trajectory":
        """At `joints`, and still, after `seconds`."""
        return cls(np.array([seconds]), joints[None], *np.zeros((2, 1, len(joints))))

    @classmethod
    def eased(cls, path: Array, speed: float) -> "Trajectory":
        """Along a path with no sharp corner. The peak speed is half as much again as `speed`."""
        steps = np.abs(np.diff(path, axis=0)).max(axis=1)
        duration = max(steps.sum() / speed, 3 * POINT_PERIOD)
        share = np.linspace(0, 1, 1 + int(np.ceil(duration / POINT_PERIOD)))[1:]
        progress, knots = share**2 * (3 - 2 * share), np.r_[0, np.cumsum(steps)] / steps.sum()

        def at(places: Array) -> Array:
            return np.column_stack([np.interp(places, knots, joint) for joint in path.T])

        slope = (at(progress + 1e-4) - at(progress - 1e-4)) / 2e-4
        velocity, acceleration = 6 * share * (1 - share), (6 - 12 * share) * (share < 1)
        return cls(
            share * duration,
            at(progress),
            slope * velocity[:, None] / duration,
            slope * acceleration[:, None] / duration**2,
        )

    @classmethod
    def joined(cls, legs: Sequence["Trajectory"]) -> "Trajectory":
        starts = np.cumsum([0, *(leg.times[-1] for leg in legs[:-1])])
        shifted = [leg._replace(times=leg.times + s) for leg, s in zip(legs, starts, strict=True)]
        return cls(*map(np.concatenate, zip(*shifted, strict=True)))

    def at(self, time: float) -> Array:
        return np.array([np.interp(time, self.times, joint) for joint in self.positions.T])
