"""Commands the arm and watches that it follows. Waits are generators: the caller has a clock.

Only joint states count as proof: drivers report success without arriving.
"""

from collections import deque
from collections.abc import Callable, Generator, Mapping, Sequence
from typing import Protocol, TypeVar

import numpy as np

from uq_perception.arrays import Array
from uq_perception.robot.kinematics import Kinematics
from uq_perception.robot.trajectory import POINT_PERIOD, Trajectory

T = TypeVar("T")
Steps = Generator[None, None, T]

_HISTORY = 1000  # joint states
_DRIVER_PATIENCE = 3.0  # seconds
_SILENCE = 1.0  # seconds without a joint state
_FRESH = 0.2  # seconds for which a joint state says where the arm is
_LAG = 0.7  # seconds by which the arm may trail its trajectory
_PATH_TOLERANCE, _GOAL_TOLERANCE = 0.25, 0.01  # radians
_GOAL_PATIENCE = 2.0  # seconds
_HOLD_SPEED = 1.0  # radians a second
_FINGER_SPEED = 0.05  # metres a second
_FINGER_TOLERANCE, _FINGERS_STILL = 0.001, 0.0002  # metres
_FINGER_REPEAT = 1.25  # seconds; the youBot's driver repeats a reading for up to one
_FINGER_PATIENCE = 8.0  # seconds


class ArmFaultError(Exception):
    pass


class ArmDriver(Protocol):
    """One way to command an arm. No call waits."""

    failure: str  # set when a command is refused

    def follow(self, trajectory: Trajectory) -> None: ...

    def stop(self, hold: Trajectory) -> None:
        """Cancel the trajectory, or where that cannot be done, replace it with `hold`."""

    def move_fingers(self, position: float, seconds: float) -> None: ...


class Arm:
    def __init__(self, kinematics: Kinematics, find_driver: Callable[[], ArmDriver]) -> None:
        """`find_driver` raises ArmFaultError while there is none."""
        self.kinematics, self.now = kinematics, 0.0
        self.finger_position = 0.0  # of each finger, from closed
        self._find_driver = find_driver
        self._driver: ArmDriver
        self._history: deque[tuple[float, Array]] = deque(maxlen=_HISTORY)
        self._fingers_stamp = 0.0
        self._motion: tuple[float, Trajectory] | None = None  # under way, and since when
        self._opening: float | None = None  # commanded, but not yet seen

    def observe(self, stamp: float, positions: Mapping[str, float]) -> None:
        """Drivers send the arm, the fingers and the wheels together or apart."""
        arm = np.array([positions.get(name, np.nan) for name in self.kinematics.ARM_JOINTS])
        if np.isfinite(arm).all():
            if self._history and stamp < self._history[-1][0]:
                self._history.clear()
            self._history.append((stamp, arm))
        # A gripper with one motor may report one finger.
        fingers = [positions[name] for name in self.kinematics.FINGER_JOINTS if name in positions]
        if fingers and np.isfinite(fingers).all():
            self.finger_position, self._fingers_stamp = float(np.mean(fingers)), stamp

    @property
    def joints(self) -> Array:
        return self._history[-1][1]

    @property
    def holds_something(self) -> bool:
        """For a gripper that was told to close."""
        return self.finger_position > _FINGER_TOLERANCE

    def is_ajar(self, stroke: float) -> bool:
        return self.holds_something and self.finger_position < stroke - _FINGER_TOLERANCE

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
            if self._is_silent():
                yield
        if self._driver.failure:
            raise ArmFaultError(self._driver.failure)
        if self._is_silent():
            raise ArmFaultError("no current joint_states for the arm and its fingers")

    def connect(self, stroke: float) -> Steps[None]:
        """Find the driver, and wait until what an earlier goal set in motion has come to rest."""
        deadline = self.now + _DRIVER_PATIENCE
        while True:
            try:
                self._driver = self._find_driver()
                self._driver.failure = ""
                yield from self.tick()
                break
            except ArmFaultError:
                if self.now > deadline:
                    raise
            yield
        before, since = self.joints, self.now
        while self._history[-1][0] < since + _FRESH:
            yield from self.tick()
            if np.abs(self.joints - before).max() > _GOAL_TOLERANCE / 2:
                before, since = self.joints, self._history[-1][0]
            if self.now > deadline + _GOAL_PATIENCE:
                raise ArmFaultError("the arm does not come to rest; is something else moving it?")
        if self._opening is not None:  # the readings may be from before it was commanded
            self.start_opening(min(self._opening, stroke))
            yield from self._await_still_fingers("the gripper does not open")
            yield from self.open(self._opening)

    def move(self, legs: Sequence[Sequence[Array]], speed: float) -> Steps[None]:
        """Through each leg's waypoints, coming to rest between legs."""
        trajectory = self._plan(legs, speed)
        if trajectory is None:
            return
        start, (times, positions, *_) = self.now, trajectory
        self._motion = start, trajectory
        self._driver.follow(trajectory)
        while self._motion:
            yield from self.tick()
            elapsed = self._history[-1][0] - start
            errors = np.abs(positions - self.joints).max(axis=1)
            recent = (times >= min(elapsed - _LAG, times[-1])) & (times <= elapsed + _LAG)
            off_path = recent.any() and errors[recent].min() > _PATH_TOLERANCE
            if elapsed >= times[-1] and errors[-1] < _GOAL_TOLERANCE:
                self._motion = None
            elif off_path or self.now > start + times[-1] + _GOAL_PATIENCE:
                raise ArmFaultError("the arm does not follow its trajectory")

    def hold(self) -> None:
        """Stop where it is. The gripper is left alone, so that nothing is dropped."""
        if self._motion is None:
            return
        (start, trajectory), self._motion = self._motion, None
        is_fresh = abs(self.now - self._history[-1][0]) < _FRESH
        target = self.kinematics.clipped(
            self.joints if is_fresh else trajectory.at(self.now - start)
        )
        # Wherever on its path the arm really is, there is time to get from there to the target.
        farthest = np.abs(np.vstack([trajectory.positions, self.joints]) - target).max()
        seconds = max(farthest / _HOLD_SPEED, 3 * POINT_PERIOD)
        self._driver.stop(Trajectory.resting(target, seconds))

    def start_opening(self, position: float) -> None:
        """Each finger to `position`. The next `connect` waits for it, if nothing else has."""
        self._opening = position
        self._move_fingers(position)

    def open(self, position: float) -> Steps[None]:
        start = self.now
        self.start_opening(position)
        while abs(self.finger_position - position) > _FINGER_TOLERANCE:
            if self.now > start + _FINGER_PATIENCE:
                raise ArmFaultError("the gripper does not open; check gripper_stroke")
            yield from self.tick()
        self._opening = None

    def close(self) -> Steps[None]:
        """Until the fingers stop, on an object or on each other."""
        before = self.finger_position
        self._move_fingers(0.0)
        yield from self._await_still_fingers("the gripper does not stop closing")
        if before - self.finger_position < _FINGERS_STILL:
            raise ArmFaultError("the gripper does not close")

    def _plan(self, legs: Sequence[Sequence[Array]], speed: float) -> Trajectory | None:
        start = self.kinematics.clipped(self.joints)
        outside = float(np.abs(start - self.joints).max())
        if outside > _PATH_TOLERANCE:
            raise ArmFaultError("the joints are far outside their limits; calibrate the arm")
        parts = []
        for leg in legs:
            path = np.array([start, *map(self.kinematics.clipped, leg)])
            if np.abs(path - start).max() >= _GOAL_TOLERANCE:
                parts.append(Trajectory.eased(path, speed))
                start = path[-1]
        if parts and outside:  # as after calibration, which leaves the arm on its end stops
            seconds = max(2 * outside / speed, POINT_PERIOD)
            parts.insert(0, Trajectory.resting(self.kinematics.clipped(self.joints), seconds))
        return Trajectory.joined(parts) if parts else None

    def _await_still_fingers(self, complaint: str) -> Steps[None]:
        """Until a value has outlasted the driver's repeats, so that two readings agree."""
        start, position, since = self.now, self.finger_position, self.now + _FINGER_REPEAT
        while self._fingers_stamp < since + _FINGER_REPEAT:
            if self.now > start + _FINGER_PATIENCE:
                raise ArmFaultError(complaint)
            yield from self.tick()
            if abs(self.finger_position - position) > _FINGERS_STILL:
                position, since = self.finger_position, self._fingers_stamp

    def _move_fingers(self, position: float) -> None:
        # The reading may be old, so allow for the longer of the ways from it and from closed.
        distance = max(abs(self.finger_position - position), position)
        self._driver.move_fingers(position, max(distance / _FINGER_SPEED, POINT_PERIOD))

    def _is_silent(self) -> bool:
        stamps = self._fingers_stamp, self._history[-1][0] if self._history else 0.0
        return any(not stamp or abs(self.now - stamp) > _SILENCE for stamp in stamps)
