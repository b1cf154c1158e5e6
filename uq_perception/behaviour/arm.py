"""Commands the arm and watches that it follows. Waits are generators: the caller has a clock."""

from collections import deque
from collections.abc import Callable, Generator, Mapping, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from uq_perception.arrays import Array
from uq_perception.behaviour.youbot.kinematics import ARM_JOINTS, FINGER_JOINTS

T = TypeVar("T")
Steps = Generator[None, None, T]

_HISTORY = 1000  # joint states
_SILENCE = 1.0  # seconds without one
_LAG = 0.7  # seconds by which the arm may trail its trajectory
_PATH_TOLERANCE, _GOAL_TOLERANCE = 0.25, 0.01  # radians
_GOAL_PATIENCE = 2.0  # seconds
_POINT_PERIOD = 0.1  # seconds
_FINGER_SPEED = 0.05  # metres a second
_FINGER_TOLERANCE = 0.001
_FINGER_PATIENCE = 4.0  # seconds
_FINGERS_STILL, _FINGERS_STILL_FOR = 0.0002, 0.15


class Trajectory(NamedTuple):
    joints: tuple[str, ...]
    times: Array  # from its start
    positions: Array  # times x joints

    def at(self, time: float) -> Array:
        return np.array([np.interp(time, self.times, column) for column in self.positions.T])


class ArmFaultError(Exception):
    pass


class Arm:
    def __init__(self, send: Callable[[Trajectory], None]) -> None:
        self.now = 0.0
        self.fingers: Array | None = None
        self._send = send
        self._history: deque[tuple[float, Array]] = deque(maxlen=_HISTORY)
        self._fingers_stamp = 0.0

    def observe(self, stamp: float, positions: Mapping[str, float]) -> None:
        """Drivers send the arm, the fingers and the wheels together or apart."""
        arm, fingers = (
            np.array([positions.get(name, np.nan) for name in names])
            for names in (ARM_JOINTS, FINGER_JOINTS)
        )
        if np.isfinite(arm).all():
            if self._history and stamp < self._history[-1][0]:
                self._history.clear()
            self._history.append((stamp, arm))
        if np.isfinite(fingers).all():
            self.fingers, self._fingers_stamp = fingers, stamp

    @property
    def joints(self) -> Array:
        return self._history[-1][1]

    def joints_at(self, stamp: float) -> Array | None:
        """None until a joint state from after `stamp` has come."""
        later = None
        for time, joints in reversed(self._history):
            if time == stamp:
                return joints
            if time < stamp:
                if later is None:
                    return None
                return np.asarray(joints + (later[1] - joints) * (stamp - time) / (later[0] - time))
            later = time, joints
        return None

    def tick(self) -> Steps[None]:
        """Wait for the next step. Silence must last two, since the clock may just be first in."""
        yield
        for _ in range(2):
            if not self._is_silent():
                return
            yield
        if self._is_silent():
            raise ArmFaultError("no current joint_states for the arm and both fingers")

    def await_driver(self) -> Steps[None]:
        deadline = self.now + _SILENCE
        while self._is_silent() and self.now < deadline:
            yield
        yield from self.tick()

    def move(self, waypoints: Sequence[Array], speed: float) -> Steps[None]:
        """Through the waypoints, easing in and out."""
        path = np.array([self.joints, *waypoints])
        distances = np.concatenate([[0], np.cumsum(np.abs(np.diff(path, axis=0)).max(axis=1))])
        if distances[-1] < _GOAL_TOLERANCE:
            return
        duration = max(distances[-1] / speed, 3 * _POINT_PERIOD)
        share = np.linspace(0, 1, 1 + int(np.ceil(duration / _POINT_PERIOD)))
        route = Trajectory(ARM_JOINTS, distances / distances[-1], path)
        positions = np.array([route.at(eased) for eased in share**2 * (3 - 2 * share)])
        times = share * duration
        self._send(Trajectory(ARM_JOINTS, times[1:], positions[1:]))
        start = self.now
        while True:
            yield from self.tick()
            elapsed = self._history[-1][0] - start
            errors = np.abs(positions - self.joints).max(axis=1)
            if elapsed >= duration and errors[-1] < _GOAL_TOLERANCE:
                return
            recent = (times >= min(elapsed - _LAG, duration)) & (times <= elapsed + _LAG)
            off_path = recent.any() and errors[recent].min() > _PATH_TOLERANCE
            if off_path or self.now > start + duration + _GOAL_PATIENCE:
                raise ArmFaultError("the arm does not follow its trajectory")

    def open(self, position: float) -> Steps[None]:
        """Each finger to `position`."""
        start = self._command_fingers(position)
        while abs(self.finger_position - position) > _FINGER_TOLERANCE:
            if self.now > start + _FINGER_PATIENCE:
                raise ArmFaultError("the gripper does not open")
            yield from self.tick()

    def close(self) -> Steps[None]:
        """Until the fingers stop, on an object or on each other."""
        before, start = self.finger_position, self._command_fingers(0.0)
        position, since = before, start
        while self.holds_something:
            yield from self.tick()
            if abs(self.finger_position - position) > _FINGERS_STILL:
                position, since = self.finger_position, self._fingers_stamp
            elif position != before and self._fingers_stamp > since + _FINGERS_STILL_FOR:
                return
            if self.now > start + _FINGER_PATIENCE:
                raise ArmFaultError("the gripper does not close; if it holds something, empty it")

    def hold(self) -> None:
        """Stop where it is. The gripper is left alone, so that nothing is dropped."""
        if self._history:
            self._send(Trajectory(ARM_JOINTS, np.array([_POINT_PERIOD]), self.joints[None]))

    @property
    def finger_position(self) -> float:
        assert self.fingers is not None
        return float(self.fingers.mean())

    @property
    def holds_something(self) -> bool:
        return self.finger_position > _FINGER_TOLERANCE

    def _command_fingers(self, position: float) -> float:
        duration = max(abs(self.finger_position - position) / _FINGER_SPEED, _POINT_PERIOD)
        self._send(Trajectory(FINGER_JOINTS, np.array([duration]), np.full((1, 2), position)))
        return self.now

    def _is_silent(self) -> bool:
        stamps = self._fingers_stamp, self._history[-1][0] if self._history else 0.0
        return self.fingers is None or any(not s or abs(self.now - s) > _SILENCE for s in stamps)
