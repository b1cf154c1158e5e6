"""What the joint states have said of the arm and its fingers."""

import bisect
import math
from collections import deque
from collections.abc import Mapping

import numpy as np

from uq_perception.arrays import Array
from uq_perception.robot.kinematics import Kinematics

_KEPT = 30.0  # seconds
_STEP = 0.01  # radians: a joint that turns further has moved
_STILL_FOR = 0.25  # seconds; a picture may be older than its stamp


class JointLog:
    def __init__(self, kinematics: Kinematics) -> None:
        self.fingers, self.fingers_stamp = 0.0, 0.0  # the position of each, from closed
        self.elsewhere_at = -math.inf  # when the arm was last a step or more from where it is
        self._kinematics = kinematics
        self._stamps: deque[float] = deque()
        self._positions: deque[Array] = deque()
        self._last_step: tuple[float, Array] | None = None

    def observe(self, stamp: float, positions: Mapping[str, float]) -> None:
        """Drivers send the arm, the fingers and the wheels together or apart."""
        arm = np.array([positions.get(name, np.nan) for name in self._kinematics.ARM_JOINTS])
        if np.isfinite(arm).all():
            self._add(stamp, arm)
        # A gripper with one motor may report one finger.
        fingers = [positions[name] for name in self._kinematics.FINGER_JOINTS if name in positions]
        if fingers and np.isfinite(fingers).all():
            self.fingers, self.fingers_stamp = float(np.mean(fingers)), stamp

    @property
    def stamp(self) -> float:
        return self._stamps[-1] if self._stamps else 0.0

    @property
    def span(self) -> float:
        """The seconds for which it has the arm's joints."""
        return self.stamp - self._stamps[0] if self._stamps else 0.0

    @property
    def newest(self) -> Array:
        return self._positions[-1]

    def at(self, stamp: float) -> Array | None:
        """None until a joint state from after `stamp` has come."""
        later = bisect.bisect_left(self._stamps, stamp)
        if later == len(self._stamps) or self._stamps[0] > stamp:
            return None
        if self._stamps[later] == stamp:
            return self._positions[later]
        start, end = self._stamps[later - 1], self._stamps[later]
        first, second = self._positions[later - 1], self._positions[later]
        return np.asarray(first + (second - first) * (stamp - start) / (end - start))

    def was_still(self, stamp: float, tolerance: float = _STEP / 2) -> bool:
        before, then = self.at(stamp - _STILL_FOR), self.at(stamp)
        return before is not None and then is not None and np.abs(then - before).max() < tolerance

    def since(self, stamp: float) -> tuple[Array, Array]:
        """Stamps and positions."""
        first = bisect.bisect_left(self._stamps, stamp)
        return np.array(self._stamps)[first:], np.array(self._positions)[first:]

    def _add(self, stamp: float, arm: Array) -> None:
        if stamp < self.stamp:  # the clock went back
            self.elsewhere_at, self._last_step = -math.inf, None
        while self._stamps and not stamp - _KEPT <= self._stamps[0] <= self.stamp <= stamp:
            self._stamps.popleft()
            self._positions.popleft()
        self._stamps.append(stamp)
        self._positions.append(arm)
        if self._last_step is None:
            self._last_step = stamp, arm
        elif np.abs(arm - self._last_step[1]).max() > _STEP:
            self.elsewhere_at, self._last_step = self._last_step[0], (stamp, arm)
