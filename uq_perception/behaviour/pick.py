"""The pick sequence: look, grasp, place, until nothing more can be picked."""

import math
from collections import deque
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from uq_perception.arrays import Array
from uq_perception.behaviour.arm import Arm, ArmFaultError, Steps
from uq_perception.behaviour.gate import ACCEPTED, GRASP_FAILED, NO_POSE
from uq_perception.behaviour.grasp import Grasp, plan_grasp, plan_release
from uq_perception.behaviour.history import ObjectHistory, Sighting, TrackedObject
from uq_perception.behaviour.settings import BehaviourSettings
from uq_perception.behaviour.youbot import kinematics

DONE, TRAY_FULL, CANCELLED = "done", "tray_full", "cancelled"
NO_PERCEPTION, ARM_FAULT = "no_perception", "arm_fault"
LOOKING, GRASPING, PLACING = "looking", "grasping", "placing"

_FRAMES_PER_LOOK = 2
_SETTLE = 0.1  # seconds after a move, before an image counts
_MAX_ATTEMPTS = 2  # for one thing
_MAX_LOOKS = 60  # from one pose: things that move or come and go cannot keep a goal open


class ObservedFrame(NamedTuple):
    stamp: float
    frame_ok: bool
    objects: Sequence[Any]  # ClassifiedObject messages


@dataclass
class TrayState:
    """What the robot carries. It outlasts a goal."""

    slots_used: int = 0
    in_hand: tuple[Any, Grasp] | None = None


@dataclass
class Report:
    outcome: str = ""  # empty while the pick goes on
    message: str = ""
    state: str = LOOKING
    current: Any = None
    picked: list[Any] = field(default_factory=list)
    skipped: list[tuple[Any, str]] = field(default_factory=list)


class _Stop(Exception):  # noqa: N818
    """Ends the sequence from any depth, with an outcome and a message."""


class Pick:
    """Give it every result with `see`, and call `step` often, until `report.outcome` is set."""

    def __init__(
        self,
        arm: Arm,
        load: TrayState,
        settings: BehaviourSettings,
        labels: Collection[str] = (),
        max_objects: int = 0,
    ) -> None:
        self.report = Report()
        self._arm, self._load, self._settings, self._gate = arm, load, settings, settings.gate
        self._labels, self._max_objects = labels, max_objects
        self._history = ObjectHistory(max_looks=1 + len(settings.second_looks))
        self._mount = kinematics.transform(*settings.camera_mount)
        self._views: deque[ObservedFrame] = deque(maxlen=16)
        self._without_pose: Sequence[Any] = ()
        self._steps = self._run()
        self._last_step = -math.inf

    def see(self, view: ObservedFrame) -> None:
        self._views.append(view)

    def step(self, now: float) -> None:
        if self.report.outcome:
            return
        if now < self._last_step:
            self.fault("the clock jumped back, so the arm's state cannot be trusted")
            return
        self._arm.now = self._last_step = now
        try:
            next(self._steps)
        except StopIteration:
            self._end(DONE, "nothing more can be picked")
        except _Stop as stop:
            self._end(*stop.args)
        except ArmFaultError as fault:
            self.fault(str(fault))

    def cancel(self) -> None:
        if not self.report.outcome:
            self._end(CANCELLED, "cancelled; the arm holds its position")

    def fault(self, cause: str) -> None:
        self._end(ARM_FAULT, cause)

    def _end(self, outcome: str, message: str) -> None:
        if outcome not in (DONE, TRAY_FULL):
            self._arm.hold()
        self.report.outcome, self.report.message = outcome, message
        left = [(t.refusal or t.latest, t.reason) for t in self._history.things]
        self.report.skipped = [(seen.message, why) for seen, why in left if why != ACCEPTED]
        if not left and not self.report.picked:  # or else these were only cut by the frame's edge
            self.report.skipped = [(found, NO_POSE) for found in self._without_pose]

    def _run(self) -> Steps[None]:
        yield from self._arm.await_driver()
        if self._load.in_hand:  # from a goal that was cut short
            yield from self._place(*self._load.in_hand)
        elif self._arm.holds_something:
            yield from self._arm.close()
            if self._arm.holds_something:
                raise ArmFaultError("the gripper holds something unknown; empty it")
        for pose in self._settings.looks:
            for _ in range(_MAX_LOOKS):
                if not (yield from self._work_from(pose)):
                    break

    def _work_from(self, pose: Array) -> Steps[bool]:
        """One look, and a pick or a closer look if it calls for either. False if not."""
        things = yield from self._look(pose)
        for thing in things:
            if thing.is_cleared and (yield from self._try(thing)):
                return True
        turns = self._settings.second_looks
        doubtful = [t for t in things if t.is_worth_another_look and t.second_looks < len(turns)]
        if doubtful:
            yield from self._look_again(doubtful[0], pose)
        return bool(doubtful)

    def _look_again(self, thing: TrackedObject, pose: Array) -> Steps[None]:
        for turn in self._settings.second_looks[thing.second_looks :]:
            thing.second_looks += 1
            turned = kinematics.facing(pose, kinematics.bearing_of(thing.latest.position) + turn)
            seen = yield from self._look(turned)
            if thing in seen and thing.is_cleared:
                yield from self._try(thing)
            if not thing.is_worth_another_look:
                return

    def _look(self, pose: Array) -> Steps[list[TrackedObject]]:
        """The things that every frame of this look showed."""
        self.report.state, self.report.current = LOOKING, None
        yield from self._move([pose])
        after = self._arm.now + _SETTLE
        frames: list[list[TrackedObject]] = []
        deadline = after + self._settings.perception_timeout
        while len(frames) < _FRAMES_PER_LOOK:
            if self._arm.now > deadline:
                raise _Stop(NO_PERCEPTION, "no fresh result came on `objects`; is perception up?")
            yield from self._arm.tick()
            while self._views:
                view = self._views[0]
                if view.stamp > after and not self._gate.frame_problem(
                    view.frame_ok, view.stamp, self._arm.now
                ):
                    joints = self._arm.joints_at(view.stamp)
                    if joints is None:
                        break
                    frames.append(self._history.note(self._sightings(view, joints), pose))
                    after = view.stamp
                self._views.popleft()
        return [thing for thing in frames[-1] if all(thing in frame for frame in frames)]

    def _sightings(self, view: ObservedFrame, joints: Array) -> list[Sighting]:
        camera = kinematics.forward(joints) @ self._mount
        self._without_pose = [o for o in view.objects if not o.has_pose] or self._without_pose
        sightings = []
        for found in view.objects:
            p, q, size = found.pose.position, found.pose.orientation, found.size
            numbers = p.x, p.y, p.z, q.x, q.y, q.z, q.w
            if found.has_pose and np.isfinite([*numbers, size.y, size.z]).all():
                pose = camera @ kinematics.transform(*numbers)
                reason = self._gate.reason(found, self._labels)
                sightings.append(
                    Sighting(found, reason, pose[:3, 3], math.atan2(pose[1, 0], pose[0, 0]))
                )
        return sightings

    def _try(self, thing: TrackedObject) -> Steps[bool]:
        """Whether the arm has moved."""
        grasp, message = plan_grasp(thing.latest, self._settings), thing.latest.message
        if isinstance(grasp, str):
            thing.refuse(grasp)
            return False
        self._release_path(grasp)  # before there is anything to put down
        self.report.state, self.report.current = GRASPING, message
        thing.attempts += 1
        yield from self._arm.open(grasp.finger_position)
        yield from self._move(grasp.descent[:1])
        yield from self._move(grasp.descent[1:], slowly=True)
        yield from self._arm.close()
        self._load.in_hand = message, grasp
        yield from self._move(grasp.descent[-2::-1], slowly=True)
        if not (yield from self._place(message, grasp, thing)) and thing.attempts >= _MAX_ATTEMPTS:
            thing.refuse(GRASP_FAILED)
        return True

    def _place(self, message: Any, grasp: Grasp, thing: TrackedObject | None = None) -> Steps[bool]:
        """False if the gripper turns out to be empty."""
        descent = self._release_path(grasp)
        if self._arm.holds_something:
            self.report.state, self.report.current = PLACING, message
            yield from self._move([*self._swing(descent[0]), descent[0]])
            yield from self._move(descent[1:], slowly=True)
        delivered = self._arm.holds_something
        self._load.in_hand = None
        if delivered:
            self._load.slots_used += 1
            self.report.picked.append(message)
            if thing:
                self._history.things.remove(thing)
            yield from self._arm.open(grasp.finger_position)
        if self.report.state == PLACING:
            yield from self._move(descent[-2::-1], slowly=True)
            yield from self._move(self._swing(self._settings.looks[0]))
        if 0 < self._max_objects <= len(self.report.picked):
            raise _Stop(DONE, "as many objects are picked as were asked for")
        return delivered

    def _release_path(self, grasp: Grasp) -> list[Array]:
        slots, used = self._settings.slots, self._load.slots_used
        if used >= len(slots):
            raise _Stop(TRAY_FULL, "the tray is full; empty it and call ~/empty_tray")
        descent = plan_release(slots[used], grasp.height, self._settings)
        if descent is None:
            raise ArmFaultError(f"tray slot {used + 1} is out of reach; correct tray_slots")
        return descent

    def _swing(self, towards: Array) -> list[Array]:
        """Up, and then around: clear of whatever stands between."""
        carry = self._settings.carry_pose[1:4]
        return [np.array([end[0], *carry, end[4]]) for end in (self._arm.joints, towards)]

    def _move(self, waypoints: Sequence[Array], slowly: bool = False) -> Steps[None]:
        yield from self._arm.move(waypoints, self._settings.joint_speed * (0.6 if slowly else 1))
