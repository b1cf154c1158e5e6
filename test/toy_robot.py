"""An arm without physics and scripted verdicts, to drive a pick through what physics rarely gives.

Like the youBot's, its fingers are slow and are read once a second. Every command is checked as it
is given: against the limits, from where the arm really is; and a closing, against what was seen.
"""

import functools
import itertools
import math
from dataclasses import dataclass, field

import numpy as np

from uq_perception.geometry.poses import transform
from uq_perception.robot.arm import Arm
from uq_perception.robot.gate import Gate
from uq_perception.robot.observations import Observation, ObservedFrame
from uq_perception.robot.pick import Pick, Robot
from uq_perception.robot.settings import BehaviourSettings
from uq_perception.robot.youbot import kinematics
from uq_perception.sim.controller import interpolated

SETTINGS = BehaviourSettings(gripper_stroke=0.035)
TICK = 0.1
FINGER_SPEED = 0.006  # metres a second
TABLE = -0.04
# From youbot-manipulator.cfg, and not from the code under test.
LOWER = np.array([0.010, 0.010, -5.027, 0.022, 0.111])
UPPER = np.array([5.840, 2.618, -0.016, 3.429, 5.642])


@dataclass(eq=False)
class ToyObject:
    label: str
    bearing: float
    verdicts: list = field(default_factory=lambda: [""])  # from each new pose; the last repeats
    width: float = 0.03
    reach: float = 0.25
    height: float = 0.02
    has_height: bool = True
    slippery: bool = False
    on_tray: bool = False
    said: list = field(default_factory=list)

    @property
    def position(self):
        x, y = self.reach * math.cos(self.bearing), self.reach * math.sin(self.bearing)
        return np.array([0.024 + x, y, TABLE + self.height / 2])


@functools.lru_cache(maxsize=4096)
def _tip(joints, offset):
    return (kinematics.forward(np.array(joints)) @ [0, 0, offset, 1])[:3]


class ToyRobot:
    def __init__(self, *objects, settings=SETTINGS, can_cancel=True):
        """Without `can_cancel` it is a driver of topics, which is stopped by a new trajectory."""
        self.objects, self.settings, self.held = objects, settings, None
        self.now, self.joints, self.finger = 1.0, settings.looks[0], 0.0
        self.poses, self.grasp_starts, self.closings, self.stops = [], [], [], 0
        self.blind = self.fault = lambda now: None
        self.clock_offset, self.failure, self.frame_id = 0.0, "", "camera"
        self.model_id = "first"
        self._can_cancel, self._motion, self._finger_target = can_cancel, None, 0.0
        self._reading, self._scores = (0.0, 0.0), itertools.count()
        self._cleared = []  # what the last look of this goal accepted
        self.restart()

    def restart(self):
        self.gate = Gate()
        self.robot = Robot(Arm(kinematics, lambda: self), self.gate.history)

    def pick(self, labels=(), max_objects=0, interrupt=lambda pick: None):
        pick, start = Pick(self.robot, self.settings, labels, max_objects), self.now
        while not pick.report.outcome:
            assert self.now < start + 600, "the pick does not end"
            self.advance()
            clock, looking = self.now + self.clock_offset, pick.report.state == "looking"
            if looking and not self._motion and not self.blind(self.now):
                frame = ObservedFrame(clock, self.frame_id, True, self._look(), self.model_id)
                pick.see(self.gate.decide(frame, clock, self.settings))
            pick.step(clock)
            if looking and pick.report.state == "grasping":
                self.grasp_starts.append(self.now)
            interrupt(pick)
        self._cleared = []
        return pick.report

    @property
    def tip(self):
        return _tip(tuple(self.joints.tolist()), self.settings.gripper_offset)

    @property
    def is_moving(self):
        return self._motion is not None

    def follow(self, trajectory):
        rates = (trajectory.velocities, trajectory.accelerations) if self._can_cancel else None
        times, path = interpolated(self.joints, trajectory.times, trajectory.positions, rates)
        inside = path[times >= trajectory.times[0]]
        assert ((inside > LOWER) & (inside < UPPER)).all(), "outside the limits of position"
        assert np.abs(np.gradient(path, times, axis=0)).max() < math.pi / 2, "over 90 degrees/s"
        self._motion = self.now + times, path

    def stop(self, hold):
        self.stops += 1
        self._motion = None
        if not self._can_cancel:
            self.follow(hold)

    def move_fingers(self, position, seconds):
        assert 0 <= position <= self.settings.gripper_stroke
        if position == 0:
            assert self._between() in self._cleared, "closed on what this goal has not accepted"
            self.closings.append(self.tip)
        self._finger_target = position

    def advance(self, seconds=TICK):
        for _ in range(round(seconds / TICK)):
            self.now += TICK
            fault = self.fault(self.now)
            self._move_arm(is_stuck=fault == "stuck")
            if fault != "jammed":
                self._move_fingers()
            if self.now >= self._reading[0] + 0.99:
                self._reading = self.now, self.finger
            if fault != "silent":
                names = kinematics.ARM_JOINTS + kinematics.FINGER_JOINTS
                positions = [*self.joints, *[self._reading[1]] * 2]
                stamp = self.now + self.clock_offset
                self.robot.arm.observe(stamp, dict(zip(names, positions, strict=True)))

    def _move_arm(self, is_stuck):
        if self._motion is None:
            return
        (times, path), before = self._motion, self.tip
        if not is_stuck:
            self.joints = np.array([np.interp(self.now, times, joint) for joint in path.T])
        if self.now >= times[-1]:
            self._motion = None
        is_low = max(before[2], self.tip[2]) < TABLE + 0.03
        assert not is_low or np.linalg.norm((self.tip - before)[:2]) < 0.005, "swept the table"

    def _between(self):
        lying = (thing for thing in self.objects if not thing.on_tray)
        return next((o for o in lying if np.linalg.norm(o.position - self.tip) < 0.012), None)

    def _move_fingers(self):
        step = FINGER_SPEED * TICK * (3 if self._finger_target else 1)
        self.finger += np.clip(self._finger_target - self.finger, -step, step)
        thing = self.held or self._between()
        if thing and not thing.slippery and not self._finger_target and self.closings:
            if self.finger <= thing.width / 2:
                self.finger, self.held = thing.width / 2, thing
        elif self.held and self.finger > self.held.width / 2:
            self.held.on_tray = bool(self.tip[0] < 0)
            assert self.tip[2] < 0.01, "dropped from a height"
            self.held = None

    def _look(self):
        pose = self.joints.round(2).tolist()
        self.poses += [] if pose in self.poses else [pose]
        camera = kinematics.forward(self.joints) @ transform(*self.settings.camera_mount)
        to_frame = np.linalg.inv(camera) if self.frame_id == "camera" else np.eye(4)
        seen, self._cleared = [], []
        for number, thing in enumerate(self.objects):
            if thing.on_tray:
                continue
            thing.said.append(thing.verdicts[min(self.poses.index(pose), len(thing.verdicts) - 1)])
            self._cleared += [] if thing.said[-1] else [thing]
            height = thing.height * thing.has_height
            centre = [*thing.position[:2], TABLE + height / 2]
            seen.append(
                Observation(
                    id=number + 1,
                    label=thing.label,
                    confidence=0.9,
                    entropy=0.1,
                    uncertain=bool(thing.said[-1]),
                    reasons=tuple(filter(None, thing.said[-1:])),
                    score=b"%d" % next(self._scores),
                    pose=to_frame @ transform(*centre, 0, 0, 0, 1),
                    size=(0.05, thing.width, height),
                )
            )
        return tuple(seen)
