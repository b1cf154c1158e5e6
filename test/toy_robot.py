"""An ideal arm and scripted verdicts, to drive a pick through what physics rarely gives."""

import math
from dataclasses import dataclass, field
from types import SimpleNamespace

import numpy as np

from uq_perception.behaviour.arm import Arm
from uq_perception.behaviour.pick import ObservedFrame, Pick, TrayState
from uq_perception.behaviour.settings import BehaviourSettings
from uq_perception.behaviour.youbot import kinematics
from uq_perception.vision.geometry import to_quaternion

SETTINGS = BehaviourSettings(gripper_stroke=0.035)
TICK = 0.1


@dataclass
class ToyObject:
    label: str
    bearing: float
    verdicts: list = field(default_factory=lambda: [""])  # from each new pose; the last repeats
    width: float = 0.03
    reach: float = 0.25
    slippery: bool = False
    on_tray: bool = False
    said: list = field(default_factory=list)

    @property
    def position(self):
        return np.array(
            [
                0.024 + self.reach * math.cos(self.bearing),
                self.reach * math.sin(self.bearing),
                -0.03,
            ]
        )


class ToyRobot:
    def __init__(self, *objects):
        self.objects, self.held = objects, None
        self.now, self.joints, self.finger = 1.0, SETTINGS.looks[0], 0.0
        self.commands, self.poses, self.grasp_starts = [], [], []
        self.arm, self.load = Arm(self._command), TrayState()
        self.blind = self.fault = lambda now: None
        self._motions = {}

    def pick(self, labels=(), max_objects=0, cancel_when=lambda report: False):
        pick = Pick(self.arm, self.load, SETTINGS, labels, max_objects)
        while not pick.report.outcome:
            assert self.now < 600, "the pick does not end"
            self._advance()
            looking = pick.report.state == "looking"
            if looking and not self._motions and not self.blind(self.now):
                pick.see(ObservedFrame(self.now, True, self._look()))
            pick.step(self.now)
            if looking and pick.report.state == "grasping":
                self.grasp_starts.append(self.now)
            if cancel_when(pick.report):
                pick.cancel()
        return pick.report

    def _command(self, trajectory):
        assert len(trajectory.joints) == 2 or kinematics.within_limits(trajectory.positions)
        self.commands.append(trajectory)
        self._motions[len(trajectory.joints)] = self.now, trajectory

    def _advance(self):
        self.now += TICK
        for count, (start, trajectory) in list(self._motions.items()):
            if count == 2:
                self._move_fingers(trajectory.positions[-1, 0])
            elif self.fault(self.now) != "stuck":
                self.joints = trajectory.at(self.now - start)
            if self.now - start >= trajectory.times[-1]:
                del self._motions[count]
        if self.fault(self.now) != "silent":
            names = kinematics.ARM_JOINTS + kinematics.FINGER_JOINTS
            self.arm.observe(
                self.now, dict(zip(names, [*self.joints, self.finger, self.finger], strict=True))
            )

    def _move_fingers(self, target):
        tip = (kinematics.forward(self.joints) @ [0, 0, SETTINGS.gripper_offset, 1])[:3]
        if target and self.held:
            self.held.on_tray, self.held = bool(tip[0] < 0), None
        elif not target:
            between = (o for o in self.objects if np.linalg.norm(o.position - tip) < 0.005)
            self.held = self.held or next(
                (o for o in between if not (o.slippery or o.on_tray)), None
            )
        self.finger = self.held.width / 2 if self.held else target

    def _look(self):
        pose = self.joints.round(2).tolist()
        self.poses += [] if pose in self.poses else [pose]
        to_camera = np.linalg.inv(
            kinematics.forward(self.joints) @ kinematics.transform(*SETTINGS.camera_mount)
        )
        orientation = SimpleNamespace(
            **dict(zip("xyzw", to_quaternion(to_camera[:3, :3].copy()), strict=True))
        )
        seen = []
        for thing in (o for o in self.objects if not o.on_tray):
            thing.said.append(thing.verdicts[min(self.poses.index(pose), len(thing.verdicts) - 1)])
            position = SimpleNamespace(
                **dict(zip("xyz", to_camera @ [*thing.position, 1], strict=False))
            )
            seen.append(
                SimpleNamespace(
                    label=thing.label,
                    confidence=0.9,
                    entropy=0.1,
                    uncertain=bool(thing.said[-1]),
                    reasons=list(filter(None, thing.said[-1:])),
                    has_pose=True,
                    pose=SimpleNamespace(position=position, orientation=orientation),
                    size=SimpleNamespace(x=0.05, y=thing.width, z=0.02),
                )
            )
        return seen
