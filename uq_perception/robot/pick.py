"""The pick sequence: look, grasp, place, until nothing more can be picked.

The gripper closes in one place only, `_try`, on an object that the look just before has cleared.
A cancel or a fault ends the sequence for good, so no acceptance outlives either. Nor does one
outlive the model that gave it.
"""

import math
from collections import deque
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from uq_perception.arrays import Array
from uq_perception.geometry.transforms import TooEarlyError, TransformError, TransformTree
from uq_perception.robot.arm import Arm, ArmFaultError, Steps
from uq_perception.robot.gate import DecidedFrame
from uq_perception.robot.grasp import Grasp, GraspPlanner
from uq_perception.robot.history import FRAME_VOTES, ObjectHistory, Sighting, TrackedObject
from uq_perception.robot.locator import to_arm_frame
from uq_perception.robot.observations import Observation
from uq_perception.robot.reasons import (
    ACCEPTED,
    CROWDED,
    FLAGGED_BEFORE,
    GRASP_FAILED,
    NO_POSE,
    NOT_REQUESTED,
)
from uq_perception.robot.settings import BehaviourSettings
from uq_perception.robot.tray import TrayState, usable_slots

DONE, TRAY_FULL, CANCELLED = "done", "tray_full", "cancelled"
NO_PERCEPTION, ARM_FAULT = "no_perception", "arm_fault"
LOOKING, GRASPING, PLACING = "looking", "grasping", "placing"

_FRAMES_PER_LOOK = 2
_SETTLE = 0.1  # seconds after a move, before an image counts
_TRANSFORM_PATIENCE = 1.0  # seconds after an image's stamp
_MAX_ATTEMPTS = 2  # for one object
_MAX_LOOKS = 60  # from one pose: objects that move or come and go cannot keep a goal open
_SLOWLY = 0.6  # of the joint speed, near the table and the tray


@dataclass(frozen=True)
class Robot:
    """What outlasts a goal."""

    arm: Arm
    history: ObjectHistory  # the gate's
    transforms: TransformTree = field(default_factory=TransformTree)
    tray: TrayState = field(default_factory=TrayState)


@dataclass
class Report:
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
        self.report = Report()
        self._robot, self._arm, self._tray, self._settings = robot, robot.arm, robot.tray, settings
        self._kinematics = robot.arm.kinematics
        self._planner = GraspPlanner(self._kinematics, settings)
        self._slots, _ = usable_slots(self._planner)
        self._labels, self._max_objects = labels, max_objects
        self._frames: deque[DecidedFrame] = deque(maxlen=16)
        self._without_pose: Sequence[Observation] = ()
        self._transform_problem = ""
        self._closing: Grasp | None = None
        self._model_of_looks = self._newest_model = ""
        self._steps = self._run()
        self._last_step = -math.inf
        robot.history.forget_places()

    def see(self, decided: DecidedFrame) -> None:
        self._newest_model = decided.frame.model_id
        if not decided.problem:
            self._frames.append(decided)

    def step(self, now: float) -> None:
        if self.report.outcome:
            return
        if now < self._last_step:
            self.fault("the clock jumped back, so the arm's state cannot be trusted")
            return
        self._arm.now = self._last_step = now
        try:
            next(self._steps)
        except _Stop as stop:
            self._end(*stop.args)
        except ArmFaultError as fault:
            self.fault(str(fault))

    def cancel(self) -> None:
        self._end(CANCELLED, "cancelled; the arm holds its position")

    def fault(self, cause: str) -> None:
        self._end(ARM_FAULT, cause)

    def _end(self, outcome: str, message: str) -> None:
        if self.report.outcome:
            return
        self._arm.hold()
        if self._closing:  # the object still lies on the table, so letting go drops nothing
            self._arm.start_opening(self._closing.finger_position)
        self.report.outcome = outcome
        self.report.message = "; ".join(filter(None, (message, self._transform_problem)))
        left = [(t.refusal or t.latest, t.reason) for t in self._robot.history.on_table]
        self.report.skipped = [(seen.observation, why) for seen, why in left if why != ACCEPTED]
        if not left and not self.report.picked:  # or else these were only cut by the frame's edge
            self.report.skipped = [(found, NO_POSE) for found in self._without_pose]

    def _run(self) -> Steps[None]:
        yield from self._prepare()
        try:
            if self._tray.in_hand:  # from a goal that was cut short
                yield from self._place(*self._tray.in_hand)
            for pose in self._settings.looks:
                for _ in range(_MAX_LOOKS):
                    if not (yield from self._work_from(pose)):
                        break
            raise _Stop(DONE, "nothing more can be picked")
        except _Stop:
            stroke = self._settings.gripper_stroke
            if not self._tray.in_hand and self._arm.is_ajar(stroke):
                yield from self._arm.open(stroke)  # so that a restarted node sees that it is empty
            raise

    def _prepare(self) -> Steps[None]:
        yield from self._arm.connect(self._settings.gripper_stroke)
        if not self._tray.gripper_known and self._arm.is_ajar(self._settings.gripper_stroke):
            raise ArmFaultError(
                "the gripper is neither shut nor fully open, so it may hold something unknown; "
                "empty it and the tray, and call ~/empty_tray"
            )
        self._tray.gripper_known = True
        yield from self._move(self._planner.ascent(self._arm.joints), slowly=True)

    def _work_from(self, pose: Array) -> Steps[bool]:
        """One look, and a pick or a closer look if it calls for either. False if not."""
        seen = yield from self._look(pose)
        for tracked in seen:
            if tracked.is_cleared and (yield from self._try(tracked)):
                return True
        turns = self._settings.second_looks
        doubtful = [t for t in seen if t.is_worth_another_look and t.second_looks < len(turns)]
        if doubtful:
            yield from self._look_again(doubtful[0], pose)
        return bool(doubtful)

    def _look_again(self, tracked: TrackedObject, pose: Array) -> Steps[None]:
        for turn in self._settings.second_looks[tracked.second_looks :]:
            if tracked not in self._robot.history.on_table:  # picked, or seen by an earlier model
                return
            tracked.second_looks += 1
            bearing = self._kinematics.bearing_of(tracked.latest.position) + turn
            seen = yield from self._look(self._kinematics.facing(pose, bearing))
            if tracked in seen and tracked.is_cleared:
                yield from self._try(tracked)
            if not tracked.is_worth_another_look:
                return

    def _look(self, pose: Array) -> Steps[list[TrackedObject]]:
        """The objects that every frame of this look showed."""
        self.report.state, self.report.current = LOOKING, None
        yield from self._move([pose])
        after, max_looks = self._arm.now + _SETTLE, 1 + len(self._settings.second_looks)
        frames: list[list[TrackedObject]] = []
        while len(frames) < _FRAMES_PER_LOOK or (
            # Frames from before the look get their chance to be outvoted.
            len(frames) < FRAME_VOTES and any(t.latest.reason == FLAGGED_BEFORE for t in frames[-1])
        ):
            decided = yield from self._next_frame(after)
            if decided.frame.model_id != self._model_of_looks:
                self._model_of_looks, frames = decided.frame.model_id, []
                self._robot.history.forget_places()
            sightings = yield from self._sightings(decided)
            frames.append(self._robot.history.note_look(sightings, pose, max_looks))
            after = decided.frame.stamp
        return [tracked for tracked in frames[-1] if all(tracked in frame for frame in frames)]

    def _next_frame(self, after: float) -> Steps[DecidedFrame]:
        deadline = self._arm.now + self._settings.perception_timeout
        while self._arm.now <= deadline:
            while self._frames:
                if (decided := self._frames.popleft()).frame.stamp > after:
                    return decided
            yield from self._arm.tick()
        raise _Stop(NO_PERCEPTION, "no fresh result came on `objects`; is perception up?")

    def _sightings(self, decided: DecidedFrame) -> Steps[list[Sighting]]:
        frame = decided.frame
        while True:
            try:
                to_arm = to_arm_frame(frame, self._arm, self._robot.transforms, self._settings)
                break
            except TransformError as error:
                is_overdue = self._arm.now > frame.stamp + _TRANSFORM_PATIENCE
                if is_overdue or not isinstance(error, TooEarlyError):
                    self._without_pose, self._transform_problem = frame.objects, str(error)
                    return []
            yield from self._arm.tick()
        self._without_pose = [o for o in frame.objects if o.pose is None] or self._without_pose
        sightings = []
        for found, reason in zip(frame.objects, decided.reasons, strict=True):
            if found.pose is not None:
                pose = to_arm @ found.pose
                is_wanted = not self._labels or found.label in self._labels
                why = NOT_REQUESTED if reason == ACCEPTED and not is_wanted else reason
                yaw = math.atan2(pose[1, 0], pose[0, 0])
                sightings.append(Sighting(found, why, pose[:3, 3], yaw))
        return sightings

    def _try(self, tracked: TrackedObject) -> Steps[bool]:
        """Whether the arm has moved."""
        others = [other.latest for other in self._robot.history.on_table if other is not tracked]
        grasp, found = self._planner.grasp(tracked.latest, others), tracked.latest.observation
        if isinstance(grasp, str):
            tracked.is_crowded = grasp == CROWDED
            if not tracked.is_crowded:
                tracked.refuse(grasp)
            return False
        self._release_path(grasp)  # before there is anything to put down
        self.report.state, self.report.current = GRASPING, found
        tracked.attempts += 1
        yield from self._arm.open(grasp.finger_position)
        yield from self._move(grasp.descent[:1])
        yield from self._move(grasp.descent[1:], slowly=True)
        if self._newest_model != self._model_of_looks:
            yield from self._move(grasp.descent[-2::-1], slowly=True)
            return True
        self._closing = grasp
        yield from self._arm.close()
        self._closing, self._tray.in_hand = None, (found, grasp)
        yield from self._move(grasp.descent[-2::-1], slowly=True)
        delivered = yield from self._place(found, grasp, tracked)
        if not delivered and tracked.attempts >= _MAX_ATTEMPTS:
            tracked.refuse(GRASP_FAILED)
        return True

    def _place(
        self, found: Observation, grasp: Grasp, tracked: TrackedObject | None = None
    ) -> Steps[bool]:
        """False if the gripper turns out to be empty."""
        descent = self._release_path(grasp)
        if self._arm.holds_something:
            self.report.state, self.report.current = PLACING, found
            yield from self._swing(descent[0], then=[descent[0]])
            yield from self._move(descent[1:], slowly=True)
        delivered = self._arm.holds_something
        self._tray.in_hand = None
        if delivered:
            self._tray.slots_used += 1
            self.report.picked.append(found)
            if tracked:
                self._robot.history.note_picked(tracked)
            yield from self._arm.open(grasp.finger_position)
        if self.report.state == PLACING:
            yield from self._move(descent[-2::-1], slowly=True)
            yield from self._swing(self._settings.looks[0])
        if 0 < self._max_objects <= len(self.report.picked):
            raise _Stop(DONE, "as many objects are picked as were asked for")
        return delivered

    def _release_path(self, grasp: Grasp) -> list[Array]:
        used = self._tray.slots_used
        if used >= len(self._slots):
            raise _Stop(TRAY_FULL, "the tray is full; empty it and call ~/empty_tray")
        descent = self._planner.release(self._slots[used], grasp.height)
        if descent is None:
            raise ArmFaultError("the next tray slot is out of reach; correct tray_slots")
        return descent

    def _swing(self, towards: Array, then: Sequence[Array] = ()) -> Steps[None]:
        """Up, and then around: clear of whatever stands between."""
        ends = (self._arm.joints, towards)
        legs = [[self._kinematics.tucked(end, self._settings.carry)] for end in ends]
        yield from self._arm.move([*legs, then], self._settings.joint_speed)

    def _move(self, waypoints: Sequence[Array], slowly: bool = False) -> Steps[None]:
        speed = self._settings.joint_speed * (_SLOWLY if slowly else 1)
        yield from self._arm.move([waypoints], speed)
