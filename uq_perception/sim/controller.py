"""What the youBot's controllers accept, and how they move between a trajectory's points."""

import numpy as np

from uq_perception.arrays import Array
from uq_perception.robot.youbot.kinematics import LOWER, MAX_SPEED, UPPER

_STEP = 0.01  # seconds


def interpolated(
    start: Array, times: Array, positions: Array, rates: tuple[Array, Array] | None = None
) -> tuple[Array, Array]:
    """Times and positions, finely, from rest at `start`.

    With velocities and accelerations in `rates` the points are joined by quintic splines, as both
    drivers do; without them, by straight lines.
    """
    knots, p = np.r_[0, np.maximum(times, 1e-6)], np.vstack([start, positions])
    fine = np.linspace(0, knots[-1], 2 + int(knots[-1] / _STEP))
    if rates is None:
        return fine, np.column_stack([np.interp(fine, knots, joint) for joint in p.T])
    v, a = (np.vstack([np.zeros_like(start), values]) for values in rates)
    i = np.minimum(np.searchsorted(knots, fine, "right"), len(times)) - 1
    span = (knots[i + 1] - knots[i])[:, None]
    s = (fine - knots[i])[:, None] / span
    return fine, _half(p[i], v[i] * span, a[i] * span**2, s) + _half(
        p[i + 1], -v[i + 1] * span, a[i + 1] * span**2, 1 - s
    )


def _half(position: Array, velocity: Array, acceleration: Array, s: Array) -> Array:
    """One end's share of a quintic Hermite spline, at `s` of the way to the other."""
    rest = position * (1 + 3 * s + 6 * s**2) + velocity * (s + 3 * s**2) + acceleration * s**2 / 2
    return np.asarray((1 - s) ** 3 * rest)


def violation(points: Array, times: Array, path: Array) -> str | None:
    """Why the arm must not go through `points` along the interpolated `path`."""
    if not ((points > LOWER) & (points < UPPER)).all():
        return "a position is outside the joint's limits"
    if not (np.abs(np.diff(path, axis=0)) / np.diff(times)[:, None] < MAX_SPEED).all():
        return "a joint would move at over 90 degrees a second"
    return None
