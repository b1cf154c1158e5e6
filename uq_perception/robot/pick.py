"""The pick sequence: look, grasp, place, until nothing more can be picked.

The gripper closes in one place only, `_try`, on an object that the look just before has cleared.
A cancel or a fault ends the sequence for good, so no acceptance outlives either. Nor does one
outlive the model that gave it.
"""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

import numpy as np

from uq_perception.arrays import Array
from uq_perception.flag.reasons import FOREIGN
from uq_perception.robot.arm import Arm, ArmFaultError, Steps
from uq_perception.robot.gate import DecidedFrame
from uq_perception.robot.grasp import Grasp, GraspPlanner
from uq_perception.robot.grips import plan_grips
from uq_perception.robot.locator import Locator
from uq_perception.robot.lookout import Lookout, NoPerceptionError
from uq_perception.robot.observations import Observation
from uq_perception.robot.places import SAME_PLACE, Place
from uq_perception.robot.reasons import CHANGED, CROWDED, GRASP_FAILED, UNREACHABLE, UNSEEN
from uq_perception.robot.settings import BehaviourSettings
from uq_perception.robot.tray import Tray
from uq_perception.robot.watch import Watch

DONE, TRAY_FULL, CANCELLED = "done", "tray_full", "cancelled"
NO_PERCEPTION, ARM_FAULT = "no_perception", "arm_fault"
LOOKING, GRASPING, PLACING = "looking", "grasping", "placing"

_MAX_ATTEMPTS = 2  # for one object
_MAX_LOOKS = 60  # from one pose: objects that move or come and go cannot keep a goal open
_SLOWLY = 0.6  # of the joint speed, near the table and the tray
_MOST_LOWERING = 0.03  # metres by which aiming the camera may bring the fingertips down


class Robot:
    """What outlasts a goal."""

    def __init__(self, arm: Arm, tray: Tray | None = None) -> None:
        self.arm, self.locator, self.tray = arm, Locator(arm), tray or Tray()


@dataclass
class Progress:
    outcome: str = ""  # empty while the pick goes on
    message: str = ""
    state: str = LOOKING
    current: Observation | None = None
    picked: list[Observation] = field(default_factory=list)
    skipped: list[tuple[Observation, str]] = field(default_factory=list)


class _Stop(Exception):  # noqa: N818
    """Ends the sequence from any depth, with an outcome and a message."""


class Pick:
    """Give it every decided frame with `see`, and call `step` often, until there is an outcome."""

    def __init__(
        self,
        robot: Robot,
        settings: BehaviourSettings,
        labels: Collection[str] = (),
        max_objects: int = 0,
    ) -> None:
        self.progress = Progress()
        self._arm, self._locator, self._tray = robot.arm, robot.locator, robot.tray
        self._settings, self._max_objects = settings, max_objects
        self._kinematics = robot.arm.kinematics
        self._planner = GraspPlanner(self._kinematics, settings)
        self._lookout = Lookout(robot.arm, robot.locator, settings, labels)
        self._just_seen: list[Place] | None = None  # by a look that can serve as the next one too
        self._watch: Watch | None = None
        self._closing: Grasp | None = None
        self._steps = self._run()
        self._last_step = -math.inf

    @property
    def is_watching(self) -> bool:
        """Whether the arm is reaching for an object that the camera can still see."""
        return bool(self._watch and self._watch.has_sight)

    def see(self, decided: DecidedFrame) -> None:
        self._lookout.see(decided)

    def step(self, now: float) -> None:
        if self.progress.outcome:
            return
        if now < self._last_step:
            self.fault("the clock jumped back, so the arm's state cannot be trusted")
            return
        self._arm.now = self._last_step = now
        try:
            next(self._steps)
        except _Stop as stop:
            self._end(*stop.args)
        except NoPerceptionError as error:
            self._end(NO_PERCEPTION, str(error))
        except ArmFaultError as fault:
            self.fault(str(fault))

    def cancel(self) -> None:
        self._end(CANCELLED, "cancelled; the arm holds its position")

    def fault(self, cause: str) -> None:
        self._end(ARM_FAULT, cause)

    def _end(self, outcome: str, message: str) -> None:
        if self.progress.outcome:
            return
        self._arm.hold()
        if self._closing:  # the object still lies on the table, so letting go drops nothing
            self._arm.start_opening(self._closing.finger_position)
        self.progress.outcome, self.progress.message = outcome, message
        self.progress.skipped = self._lookout.skipped(has_picked=bool(self.progress.picked))

    def _run(self) -> Steps[None]:
        yield from self._arm.connect(self._settings)
        self._tray.check(self._arm.is_ajar)
        yield from self._lookout.await_camera()
        yield from self._move(self._planner.ascent(self._arm.joints), slowly=True)
        if self._tray.in_hand:  # from a goal that was cut short
            yield from self._deliver(*self._tray.in_hand)
            self._stop_if_enough()
        for pose in self._settings.looks:
            for _ in range(_MAX_LOOKS):
                if not (yield from self._work_from(pose)):
                    break
        raise _Stop(DONE, "nothing more can be picked")

    def _work_from(self, pose: Array) -> Steps[bool]:
        """One look, and a pick or a closer look if it calls for either. False if not."""
        seen = yield from self._look(pose)
        for place in seen:
            if place.is_cleared and (yield from self._try(place)):
                return True
        for place in seen:
            if self._next_look(place, pose) is not None:
                yield from self._look_again(place, pose)
                return True
        return False

    def _next_look(self, place: Place, pose: Array) -> Array | None:
        """The joints for another look at a doubtful object, or at the table around it."""
        position, turns = place.latest.position, self._settings.second_looks
        if place not in self._lookout.places:  # picked, or seen by an earlier model
            return None
        if self._locator.mount is None:  # a fixed camera would only see the arm in the way
            return None
        if place.is_cleared and place.hindrance == UNSEEN and not place.was_aimed_at:
            facing = self._kinematics.facing(pose, self._kinematics.bearing_of(position))
            aimed = self._kinematics.aimed(facing, self._locator.mount, position)
            lowering = self._planner.fingertips(facing)[2] - self._planner.fingertips(aimed)[2]
            return aimed if lowering < _MOST_LOWERING else facing
        if place.is_worth_another_look and place.second_looks < len(turns):
            bearing = self._kinematics.bearing_of(position) + turns[place.second_looks]
            return self._kinematics.facing(pose, bearing)
        return None

    def _look_again(self, place: Place, pose: Array) -> Steps[None]:
        while (joints := self._next_look(place, pose)) is not None:
            if place.is_cleared:
                place.was_aimed_at = True
            else:
                place.second_looks += 1
            if place in (yield from self._look(joints)) and place.is_cleared:
                yield from self._try(place)

    def _look(self, pose: Array) -> Steps[list[Place]]:
        self.progress.state, self.progress.current = LOOKING, None
        if self._just_seen is not None and np.array_equal(pose, self._lookout.pose):
            seen, self._just_seen = self._just_seen, None
            return seen
        self._just_seen = None
        yield from self._move([pose])
        yield from self._arm.settle()
        return (yield from self._lookout.look(pose))

    def _plan(self, place: Place) -> Grasp | None:
        grips, place.hindrance = plan_grips(place.latest, self._lookout.table, self._settings), ""
        if grips in (CROWDED, UNSEEN):
            place.hindrance = str(grips)
        elif isinstance(grips, str):
            place.refuse(grips)
        elif grasp := self._planner.grasp(grips):
            return grasp
        else:
            place.refuse(UNREACHABLE)
        return None

    def _try(self, place: Place) -> Steps[bool]:
        """Whether anything has moved."""
        grasp, self._just_seen = self._plan(place), None
        if grasp is None:
            return False
        self._release_path(grasp)  # before there is anything to put down
        self.progress.state, self.progress.current = GRASPING, place.latest
        place.attempts += 1
        if not (yield from self._reach_unless_stopped(place, grasp)):
            self._note_failure(place, CHANGED)
            return True
        self._tray.write(is_gripping=True)
        self._closing = grasp
        yield from self._arm.close()
        self._closing, self._tray.in_hand = None, (place.latest, grasp)
        if self._is_empty_handed:
            yield from self._let_go(grasp, grasp.descent)
            self._note_failure(place, GRASP_FAILED)
            return True
        yield from self._move(grasp.descent[-2::-1], slowly=True)
        was_felt, count = self._arm.feels_something, len(self.progress.picked)
        yield from self._deliver(place.latest, grasp)
        if len(self.progress.picked) > count:
            self._lookout.note_picked(place)
            if not was_felt:
                yield from self._check_it_is_gone(place)
        else:
            self._note_failure(place, GRASP_FAILED)
        self._stop_if_enough()
        return True

    def _reach_unless_stopped(self, place: Place, grasp: Grasp) -> Steps[bool]:
        self._watch = Watch(place, grasp, self._lookout, self._arm, self._locator, self._planner)
        for _ in self._reach(grasp):
            yield
            if self._watch.objects():
                self._watch = None
                yield from self._arm.come_to_rest()
                yield from self._move(self._planner.ascent(self._arm.joints), slowly=True)
                return False
        self._watch = None
        return True

    def _reach(self, grasp: Grasp) -> Steps[None]:
        if not self._settings.gripper_feedback:
            # A count of steps is wrong once the fingers have stalled. Their end stop sets it right.
            yield from self._arm.open(self._settings.gripper_stroke)
        yield from self._arm.open(grasp.finger_position)
        yield from self._move(grasp.descent[:1])
        yield from self._move(grasp.descent[1:], slowly=True)

    @property
    def _is_empty_handed(self) -> bool:
        return self._settings.gripper_feedback and not self._arm.feels_something

    def _deliver(self, found: Observation, grasp: Grasp) -> Steps[None]:
        """Even a gripper that reads empty opens only over the tray, in case it is wrong."""
        descent = self._release_path(grasp)
        self.progress.state, self.progress.current = PLACING, found
        yield from self._swing(descent[0], then=[descent[0]])
        yield from self._move(descent[1:], slowly=True)
        self._tray.slots_used += 1
        self._tray.write(is_gripping=True)
        if not self._is_empty_handed:
            self.progress.picked.append(found)
        yield from self._let_go(grasp, descent)
        yield from self._swing(self._lookout.pose)

    def _let_go(self, grasp: Grasp, descent: Sequence[Array]) -> Steps[None]:
        """At the foot of a descent, and then back up it."""
        self._tray.in_hand = None
        yield from self._arm.open(grasp.finger_position)
        self._tray.write(is_gripping=False)
        yield from self._move(descent[-2::-1], slowly=True)
        self._arm.start_opening(self._settings.gripper_stroke)

    def _check_it_is_gone(self, picked: Place) -> Steps[None]:
        """The camera tells what the fingers could not."""
        self._just_seen = yield from self._look(self._lookout.pose)
        for place in self._just_seen:
            is_same = place.latest.label == picked.latest.label and place.verdict not in FOREIGN
            if is_same and place.latest.distance_to(picked.latest) < SAME_PLACE:
                self.progress.picked.pop()
                place.attempts = picked.attempts
                self._note_failure(place, GRASP_FAILED)
                return

    def _note_failure(self, place: Place, reason: str) -> None:
        if place.attempts >= _MAX_ATTEMPTS:
            place.refuse(reason)

    def _stop_if_enough(self) -> None:
        if 0 < self._max_objects <= len(self.progress.picked):
            raise _Stop(DONE, "as many objects are picked as were asked for")

    def _release_path(self, grasp: Grasp) -> list[Array]:
        used, slots = self._tray.slots_used, self._settings.slots
        if used >= len(slots):
            raise _Stop(TRAY_FULL, "the tray is full; empty it and call ~/empty_tray")
        descent = self._planner.release(slots[used], grasp.grip.height)
        if descent is None:
            raise ArmFaultError("the next tray slot is out of reach; correct tray_slots")
        return descent

    def _swing(self, towards: Array, then: Sequence[Array] = ()) -> Steps[None]:
        """Up, and then around: clear of whatever stands between."""
        ends = (self._arm.joints, towards)
        legs = [[self._kinematics.tucked(end, self._settings.carry)] for end in ends]
        yield from self._arm.move([*legs, then], self._settings.joint_speed)

    def _move(self, waypoints: Sequence[Array], slowly: bool = False) -> Steps[None]:
        speed = self._arm.usable_speed(self._settings.joint_speed) * (_SLOWLY if slowly else 1)
        yield from self._arm.move([waypoints], speed)
