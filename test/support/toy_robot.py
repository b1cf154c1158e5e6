"""An arm without physics and scripted verdicts, to drive a pick through what physics rarely gives.

It has the youBot's trajectory controller, and slow fingers that are read once a second. It asserts
at each step what must always hold: of the speed that the controller commands, of the joints'
limits, and of where the fingers close and open.
"""

import functools
import itertools
import math
from dataclasses import dataclass, field

import numpy as np

from uq_perception.geometry.box import Box
from uq_perception.geometry.camera import Plane
from uq_perception.geometry.footprints import Footprint, Overview, moved, view_of
from uq_perception.geometry.poses import transform
from uq_perception.robot.arm import Arm
from uq_perception.robot.gate import Gate
from uq_perception.robot.observations import Observation, ObservedFrame
from uq_perception.robot.pick import Pick, Robot
from uq_perception.robot.settings import BehaviourSettings
from uq_perception.robot.tray import Tray
from uq_perception.robot.youbot import kinematics
from uq_perception.sim.controller import PositionController, YouBotController
from uq_perception.sim.mjcf import CAMERA, CAMERA_MOUNT

SETTINGS = BehaviourSettings(gripper_stroke=0.035, camera_mount=CAMERA_MOUNT)
TICK, FRAME_PERIOD = 0.05, 0.2
FINGER_SPEED = 0.006  # metres a second
TABLE = -0.04
WHOLE_TABLE = np.array([[0, -1, TABLE], [1, -1, TABLE], [1, 1, TABLE], [0, 1, TABLE]])
# From youbot-manipulator.cfg, and not from the code under test.
LOWER = np.array([0.010, 0.010, -5.027, 0.022, 0.111])
UPPER = np.array([5.840, 2.618, -0.016, 3.429, 5.642])
STOCK_GAINS = (2, 4, 10, 10, 12)  # P + 2 I


def changed(**settings):
    return BehaviourSettings(**SETTINGS.model_dump() | settings)


def rectangle(x, y, length, width, height=0.0):
    corners = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * (length / 2, width / 2) + (x, y)
    return Footprint(np.c_[corners, np.full(4, TABLE)], height)


@dataclass(eq=False)
class ToyObject:
    """It lies along the arm's x axis. The verdict "unseen" hides it."""

    label: str
    bearing: float
    verdicts: list = field(default_factory=lambda: [""])  # from each new pose; the last repeats
    width: float = 0.03
    length: float = 0.05
    reach: float = 0.25
    height: float = 0.02
    aside: float = 0.0
    has_height: bool = True
    slippery: bool = False
    on_tray: bool = False
    said: list = field(default_factory=list)

    @property
    def position(self):
        x, y = self.reach * math.cos(self.bearing), self.reach * math.sin(self.bearing)
        return np.array([0.024 + x, y + self.aside, TABLE + self.height / 2])


@functools.lru_cache(maxsize=4096)
def _hand(joints):
    return kinematics.forward(np.array(joints))


class ToyRobot:
    def __init__(
        self, *objects, settings=SETTINGS, gains=STOCK_GAINS, counts_steps=True, file=None
    ):
        """With no `gains`, its controller is ros2_control's."""
        self.objects, self.settings, self.held = list(objects), settings, None
        self.now, self.joints, self.finger = 1.0, settings.looks[0], 0.0
        self.poses, self.grasp_starts, self.closings, self.releases = [], [], [], []
        self.stops, self.top_speed, self.trail = 0, 0.0, []
        self.blind = self.fault = lambda now: None
        self.clock_offset, self.failure, self.frame_id, self.model_id = 0.0, "", "camera", "first"
        self.has_answered, self.uses_gains = True, bool(gains)
        self.sees_all, self.unclaimed, self.fixed_camera = True, [], None
        self.alter = lambda frame: frame
        self._controller = YouBotController(gains) if gains else PositionController()
        self._counts_steps, self._file = counts_steps, file
        self._finger_target = self._steps = self._speed = 0.0
        self._last_frame = self._last_moved = 0.0
        self._reading, self._scores = (0.0, 0.0), itertools.count()
        self._cleared = []  # what the last frame of this goal accepted
        self.restart()

    def restart(self):
        self.gate = Gate()
        self.robot = Robot(Arm(kinematics, lambda: self), Tray(self._file))

    def pick(self, labels=(), max_objects=0, interrupt=lambda pick: None):
        pick, start = Pick(self.robot, self.settings, labels, max_objects), self.now
        while not pick.progress.outcome:
            assert self.now < start + 900, "the pick does not end"
            self.advance()
            clock, looking = self.now + self.clock_offset, pick.progress.state == "looking"
            is_due = self.now > self._last_frame + FRAME_PERIOD - TICK / 2 and not self.blind(
                self.now
            )
            if is_due and (
                (looking and self.now > self._last_moved + 2.5 * TICK) or pick.is_watching
            ):
                self._last_frame = self.now
                pick.see(self.gate.decide(self.alter(self._frame(clock)), clock, self.settings))
            pick.step(clock)
            if looking and pick.progress.state == "grasping":
                self.grasp_starts.append(self.now)
            interrupt(pick)
        self._cleared = []
        return pick.progress

    @property
    def hand(self):
        return _hand(tuple(self.joints.tolist()))

    @property
    def tip(self):
        return (self.hand @ [0, 0, self.settings.gripper_offset, 1])[:3]

    @property
    def is_moving(self):
        return self._speed > 0.01

    def follow(self, trajectory):
        self._controller.follow(trajectory, self.now, self.joints)
        self._last_moved = self.now + 0.3  # it sets off gently

    def stop(self, hold):
        self.stops += 1
        self._controller.cancel()

    def move_fingers(self, position):
        assert 0 <= position <= self.settings.gripper_stroke
        if position == 0:
            assert self._between() in self._cleared, "closed on what this goal has not accepted"
            self.closings.append(self.tip)
        self._finger_target = position

    def advance(self, seconds=TICK):
        for _ in range(round(seconds / TICK)):
            fault = self.fault(self.now)
            self._move_arm(is_stuck=fault == "stuck")
            self.now += TICK
            self._last_moved = max(self._last_moved, self.now * self.is_moving)
            if fault != "jammed":
                self._move_fingers()
            if self.now >= self._reading[0] + 0.99:
                self._reading = self.now, self._steps if self._counts_steps else self.finger
            if fault != "silent":
                names = kinematics.ARM_JOINTS + kinematics.FINGER_JOINTS
                positions = dict(zip(names, [*self.joints, *[self._reading[1]] * 2], strict=True))
                self.robot.arm.log.observe(self.now + self.clock_offset, positions)

    def _move_arm(self, is_stuck):
        self._speed, start, before, step = 0.0, self.joints, self.tip, TICK / 3
        if not self._controller.is_active(self.now):
            return
        for part in range(3):
            speeds = self._controller.speeds(self.now + part * step, step, self.joints, self.joints)
            self._speed = max(self._speed, np.abs(speeds).max())
            self.joints = self.joints + speeds * step * (not is_stuck)
        # A blocked position controller has no speed of its own: its target just runs on.
        self.top_speed = max(self.top_speed, self._speed * (self.uses_gains or not is_stuck))
        assert self.top_speed < math.pi / 2, "a joint is commanded over 90 degrees a second"
        lowest, highest = np.minimum(start, LOWER) - 1e-4, np.maximum(start, UPPER) + 1e-4
        assert ((self.joints > lowest) & (self.joints < highest)).all(), "outside the limits"
        self.trail.append(self.tip)
        is_low = max(before[2], self.tip[2]) < TABLE + 0.03
        assert not is_low or np.linalg.norm((self.tip - before)[:2]) < 0.0025, "swept the table"

    def _between(self):
        lying = (thing for thing in self.objects if not thing.on_tray)
        return next(
            (o for o in lying if (abs(o.position - self.tip) < (o.length / 3, 0.012, 0.012)).all()),
            None,
        )

    def _move_fingers(self):
        most = FINGER_SPEED * TICK * (3 if self._finger_target else 1)
        self._steps += min(max(self._finger_target - self._steps, -most), most)
        is_closing = not self._finger_target and self.closings
        thing = self.held or (self._between() if is_closing else None)
        if thing and not thing.slippery and self._steps <= thing.width / 2:
            self.finger, self.held = thing.width / 2, thing
            return
        if self.held:
            self.held.on_tray = bool(self.tip[0] < 0)
            self.releases.append(self.tip)
            assert self.tip[2] < 0.01, "dropped from a height"
        self.finger, self.held = self._steps, None

    def _frame(self, stamp):
        camera = (
            self.hand @ transform(*CAMERA_MOUNT) if self.fixed_camera is None else self.fixed_camera
        )
        view = WHOLE_TABLE
        if not self.sees_all:
            view = moved(view_of(CAMERA, Plane.of(*camera[2, :3], camera[2, 3] - TABLE)), camera)
        overview = Overview(view, tuple(self.unclaimed))
        frame = ObservedFrame(
            stamp, self.frame_id, True, self._look(), self.model_id, overview, camera, stamp
        )
        return frame.moved(np.linalg.inv(camera)) if self.frame_id == "camera" else frame

    def _look(self):
        gaps = [np.abs(self.joints - pose).max() for pose in self.poses]
        is_resting = self.now > self._last_moved + 2.5 * TICK
        if is_resting and min(gaps, default=1) > 0.02:
            self.poses.append(self.joints)
            gaps.append(0)
        seen, self._cleared = [], []
        for number, thing in enumerate(self.objects):
            if thing.on_tray:
                continue
            if is_resting or len(thing.verdicts) == 1 or not thing.said:
                thing.said.append(thing.verdicts[min(np.argmin(gaps), len(thing.verdicts) - 1)])
            verdict, (x, y, _) = thing.said[-1], thing.position
            self._cleared += [] if verdict else [thing]
            height = thing.height * thing.has_height
            pose = transform(x, y, TABLE + height / 2, 0, 0, 0, 1)
            found = Observation(
                *(number + 1, thing.label, 0.9, 0.1, bool(verdict), (verdict,) * bool(verdict)),
                scored_at=next(self._scores),
                pose=None if verdict == "cut_off" else pose,
                size=(thing.length, thing.width, height),
                footprint=rectangle(x, y, thing.length, thing.width, height),
                box=Box.around(x, y, thing.length, thing.width).scaled(1000),
            )
            seen += [found] * (verdict != "unseen")
        return tuple(seen)
