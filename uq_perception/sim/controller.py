"""How the arm's two trajectory controllers turn a goal into each joint's speed."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from uq_perception.arrays import Array
from uq_perception.robot.trajectory import Trajectory
from uq_perception.robot.youbot.kinematics import LOWER, UPPER, controller_gains

_NOISE = 0.001  # radians between two readings of a joint that stands still


class Controller(Protocol):
    def follow(self, trajectory: Trajectory, now: float, setpoint: Array) -> None:
        """In place of any earlier one. `setpoint` is where the motors hold the joints."""

    def cancel(self) -> None: ...

    def is_active(self, now: float) -> bool: ...

    def speeds(self, now: float, step: float, measured: Array, setpoint: Array) -> Array:
        """What it commands for the next `step` seconds."""


class _Spline:
    """Quintic segments from `before`, a position and its two rates, through a goal's points."""

    def __init__(self, before: Array, trajectory: Trajectory) -> None:
        self.knots = np.concatenate([before[None], np.stack(trajectory[1:], axis=1)])
        self.spans = np.diff(trajectory.times, prepend=0)

    def at(self, segment: int, time: float) -> Array:
        start, end, span = self.knots[segment], self.knots[segment + 1], self.spans[segment]
        if time >= span:
            return np.asarray(end[0])
        return _half(start, span, time / span) + _half(end, -span, 1 - time / span)


def _half(knot: Array, span: float, s: float) -> Array:
    """One end's share of a quintic Hermite spline, at `s` of the way to the other."""
    weights = np.array([1 + 3 * s + 6 * s**2, span * (s + 3 * s**2), span**2 * s**2 / 2])
    return np.asarray((1 - s) ** 3 * weights @ knot)


class YouBotController:
    """The youBot driver's. It never looks at the measured joints when a goal comes."""

    def __init__(self, gains: Sequence[float] = controller_gains()) -> None:
        self._gains = np.array(gains)
        self.cancel()

    def cancel(self) -> None:
        """As at start-up, the spline is then zero on every joint."""
        self._before = np.zeros((3, len(self._gains)))
        self._spline: _Spline | None = None
        self._starts = np.empty(0)

    def follow(self, trajectory: Trajectory, now: float, setpoint: Array) -> None:
        if self._spline and (segment := self._segment(now)) >= 0:
            self._before = self._spline.knots[segment + 1] * [[1], [0], [0]]
        # Each segment begins at the time when it should end.
        self._spline, self._starts = _Spline(self._before, trajectory), now + trajectory.times

    def is_active(self, now: float) -> bool:
        return bool(self._spline and now <= self._starts[-1] + self._spline.spans[-1])

    def speeds(self, now: float, step: float, measured: Array, setpoint: Array) -> Array:
        if not (self._spline and self.is_active(now)):
            return np.zeros_like(measured)  # wherever the joints are
        segment, target = self._segment(now), self._before[0]
        if segment >= 0:
            target = self._spline.at(segment, now - self._starts[segment])
        return np.asarray(self._gains * (target - measured))

    def _segment(self, now: float) -> int:
        return int(np.searchsorted(self._starts, now, "right")) - 1


class PositionController:
    """ros2_control's, on a position interface: on time, and from where the arm is held."""

    def __init__(self) -> None:
        self.cancel()

    def cancel(self) -> None:
        self._spline: _Spline | None = None
        self._ends = np.empty(0)

    def follow(self, trajectory: Trajectory, now: float, setpoint: Array) -> None:
        self._spline = _Spline(setpoint * [[1], [0], [0]], trajectory)
        self._ends = now + trajectory.times

    def is_active(self, now: float) -> bool:
        return bool(self._spline and now <= self._ends[-1])

    def speeds(self, now: float, step: float, measured: Array, setpoint: Array) -> Array:
        if not (self._spline and self.is_active(now)):
            return np.zeros_like(measured)
        segment = min(int(np.searchsorted(self._ends, now + step)), len(self._ends) - 1)
        elapsed = now + step - self._ends[segment] + self._spline.spans[segment]
        return np.asarray((self._spline.at(segment, elapsed) - setpoint) / step)


def leaves_limits(points: Array, joints: Array) -> bool:
    """An arm that calibration left on its end stops may come in from there."""
    lowest = np.where(joints > LOWER, LOWER, joints - _NOISE)
    highest = np.where(joints < UPPER, UPPER, joints + _NOISE)
    return not ((points > lowest) & (points < highest)).all()
