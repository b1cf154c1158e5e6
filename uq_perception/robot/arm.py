"""Commands the arm and watches that it follows. Waits are generators: the caller has a clock.

Only joint states count as proof: drivers report success without arriving.
"""

from collections.abc import Callable, Generator, Sequence
from typing import Protocol, TypeVar

import numpy as np

from uq_perception.arrays import Array
from uq_perception.robot.following import Following
from uq_perception.robot.joints import JointLog
from uq_perception.robot.kinematics import Kinematics
from uq_perception.robot.settings import BehaviourSettings
from uq_perception.robot.trajectory import Trajectory

T = TypeVar("T")
Steps = Generator[None, None, T]

_DRIVER_PATIENCE = 3.0  # seconds
_SILENCE = 1.0  # seconds without a joint state
_FRESH = 0.2  # seconds for which a joint state says where the arm is
_GOAL_TOLERANCE, _CREEP, _FAR_OUTSIDE = 0.01, 0.0008, 0.25  # radians
_GOAL_PATIENCE = 2.0  # seconds
_FINGER_TOLERANCE, _FINGERS_STILL = 0.001, 0.0002  # metres
_FINGER_REPEAT = 1.25  # seconds; the youBot's driver repeats a reading for up to one
_FINGER_PATIENCE = 8.0  # seconds
_GAINS_HINT = ", or joint_gains or joint_integral_gains is higher than the driver's"


class ArmFaultError(Exception):
    pass


class ArmDriver(Protocol):
    """One way to command an arm. No call waits."""

    failure: str  # set when a command is refused
    has_answered: bool  # the last trajectory is under way
    uses_gains: bool  # a joint's speed is its entry in the settings' `gains` times its error

    def follow(self, trajectory: Trajectory) -> None: ...

    def stop(self, hold: Callable[[], Trajectory | None]) -> None:
        """Cancel the trajectory, or if that is refused, replace it with what `hold` then gives."""

    def move_fingers(self, position: float) -> None: ...


class Arm:
    def __init__(self, kinematics: Kinematics, find_driver: Callable[[], ArmDriver]) -> None:
        """`find_driver` raises ArmFaultError while there is none."""
        self.kinematics, self.now = kinematics, 0.0
        self.log = JointLog(kinematics)
        self._find_driver = find_driver
        self._driver: ArmDriver
        self._following = Following(None, len(kinematics.ARM_JOINTS))
        self._stroke = 0.0
        self._is_moving = False
        self._opening: float | None = None  # commanded, but not yet seen

    @property
    def joints(self) -> Array:
        return self.log.newest

    @property
    def lags(self) -> Array:
        return self._following.lags

    @property
    def feels_something(self) -> bool:
        """For a gripper that was told to close. One that only counts its steps never does."""
        return self.log.fingers > _FINGER_TOLERANCE

    @property
    def is_ajar(self) -> bool:
        return self.feels_something and self.log.fingers < self._stroke - _FINGER_TOLERANCE

    @property
    def unnamed_fingers(self) -> str:
        """What to do about joint states that have the arm and never its fingers; or nothing."""
        if self.log.fingers_stamp or self.log.span < _FINGER_REPEAT:
            return ""
        return (
            f"the joint_states name neither {' nor '.join(self.kinematics.FINGER_JOINTS)}; have "
            "the driver publish the fingers, by its youBotDriverGripperReadingsCycleFrequencyInHz "
            "on a youBot"
        )

    def tick(self) -> Steps[None]:
        """Wait for the next step. Silence must last two, since the clock may just be first in."""
        yield
        for _ in range(2):
            if self._is_silent():
                yield
        if self._driver.failure:
            raise ArmFaultError(self._driver.failure)
        if self._is_silent():
            silence = "no current joint_states for the arm and its fingers"
            raise ArmFaultError(self.unnamed_fingers or silence)

    def connect(self, settings: BehaviourSettings) -> Steps[None]:
        """Find the driver, and wait until what an earlier goal set in motion has come to rest."""
        deadline, self._stroke = self.now + _DRIVER_PATIENCE, settings.gripper_stroke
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
        gains = settings.gains if self._driver.uses_gains else None
        if gains != self._following.gains:
            self._following = Following(gains, len(self.joints))
        yield from self.come_to_rest()
        if self._opening is not None:  # the readings may be from before it was commanded
            self.start_opening(self._opening)
            yield from self._await_still_fingers("the gripper does not open")
            yield from self.open(self._opening)

    def come_to_rest(self) -> Steps[None]:
        self.hold()
        start = self.now
        while self.log.stamp < start + _FRESH or not self.log.was_still(self.log.stamp):
            yield from self.tick()
            if self.now > start + _DRIVER_PATIENCE:
                raise ArmFaultError("the arm does not come to rest; is something else moving it?")

    def settle(self) -> Steps[None]:
        """A lagging joint creeps up to its target, and would spoil a picture."""
        deadline = self.now + _GOAL_PATIENCE
        while self.now < deadline and not self.log.was_still(self.log.stamp, _CREEP):
            yield from self.tick()

    def usable_speed(self, wanted: float) -> float:
        return self._following.speed(wanted)

    def move(self, legs: Sequence[Sequence[Array]], speed: float) -> Steps[None]:
        """Through each leg's waypoints, slowing to rest between legs."""
        while self.now - self.log.stamp > _FRESH:  # the trajectory starts from these joints
            yield from self.tick()
        paths = self._paths(legs)
        if not paths:
            return
        trajectory = Trajectory.along(paths, self.usable_speed(speed), self.lags)
        sent = answered = max(self.now, self.log.stamp)
        self._is_moving, has_answered = True, False
        self._driver.follow(trajectory)
        while self._is_moving:
            yield from self.tick()
            if not has_answered:
                answered, has_answered = max(self.now, self.log.stamp), self._driver.has_answered
            least, most = self.log.stamp - answered, self.log.stamp - sent
            is_there = np.abs(paths[-1][-1] - self.joints).max() < _GOAL_TOLERANCE
            if is_there and most >= trajectory.duration:
                self._is_moving = False
            elif self.now > sent + trajectory.duration + _GOAL_PATIENCE or (
                self._following.has_strayed(trajectory, least, most, self.joints)
            ):
                hint = _GAINS_HINT if self._driver.uses_gains else ""
                raise ArmFaultError(f"the arm does not follow its trajectory; it is blocked{hint}")
        stamps, joints = self.log.since(sent)
        self._following.learn(trajectory, stamps - sent, joints)

    def hold(self) -> None:
        """Stop where it is. The gripper is left alone, so that nothing is dropped."""
        if self._is_moving:
            self._is_moving = False
            self._driver.stop(self._holding)

    def start_opening(self, position: float) -> None:
        """Each finger to `position`. The next `connect` waits for it, if nothing else has."""
        self._opening = min(position, self._stroke)  # the driver refuses even a rounding error more
        self._driver.move_fingers(self._opening)

    def open(self, position: float) -> Steps[None]:
        start = self.now
        self.start_opening(position)
        while abs(self.log.fingers - min(position, self._stroke)) > _FINGER_TOLERANCE:
            if self.now > start + _FINGER_PATIENCE:
                raise ArmFaultError("the gripper does not open; check gripper_stroke")
            yield from self.tick()
        self._opening = None

    def close(self) -> Steps[None]:
        """Until the fingers stop, on an object or on each other."""
        before = self.log.fingers
        self._driver.move_fingers(0.0)
        yield from self._await_still_fingers("the gripper does not stop closing")
        if before - self.log.fingers < _FINGERS_STILL:
            raise ArmFaultError("the gripper does not close")

    def _holding(self) -> Trajectory | None:
        """A target at old joints would pull the arm back at any speed."""
        is_fresh = abs(self.now - self.log.stamp) < _FRESH
        return Trajectory.holding(self.joints) if is_fresh and not self._is_moving else None

    def _paths(self, legs: Sequence[Sequence[Array]]) -> list[Array]:
        """From the measured joints, even where calibration has left them on the end stops."""
        start, paths = self.joints, []
        if np.abs(self.kinematics.clipped(start) - start).max() > _FAR_OUTSIDE:
            raise ArmFaultError("the joints are far outside their limits; calibrate the arm")
        for leg in legs:
            path = np.array([start, *map(self.kinematics.clipped, leg)])
            if np.abs(path - start).max() >= _GOAL_TOLERANCE:
                paths.append(path)
                start = path[-1]
        return paths

    def _await_still_fingers(self, complaint: str) -> Steps[None]:
        """Until a value has outlasted the driver's repeats, so that two readings agree."""
        start, position, since = self.now, self.log.fingers, self.now + _FINGER_REPEAT
        while self.log.fingers_stamp < since + _FINGER_REPEAT:
            if self.now > start + _FINGER_PATIENCE:
                raise ArmFaultError(complaint)
            yield from self.tick()
            if abs(self.log.fingers - position) > _FINGERS_STILL:
                position, since = self.log.fingers, self.log.fingers_stamp

    def _is_silent(self) -> bool:
        stamps = self.log.fingers_stamp, self.log.stamp
        return any(not stamp or abs(self.now - stamp) > _SILENCE for stamp in stamps)
