"""Plays a table in one process, with no ROS: the clock waits for perception, so a run repeats.

The pipeline, the gate and the pick sequence are those of the nodes.
"""

from collections.abc import Sequence
from contextlib import closing

import numpy as np

from uq_perception.geometry.tabletop import TableReading
from uq_perception.io.ros_images import in_metres
from uq_perception.perception.detection import SCORE_FIELDS, Detection
from uq_perception.perception.pipeline import Perception
from uq_perception.perception.stream import Stream
from uq_perception.robot.arm import Arm
from uq_perception.robot.gate import Gate
from uq_perception.robot.observations import Observation, ObservedFrame
from uq_perception.robot.pick import LOOKING, TRAY_FULL, Pick, Robot
from uq_perception.robot.settings import BehaviourSettings
from uq_perception.robot.trajectory import Trajectory
from uq_perception.robot.youbot import kinematics
from uq_perception.sim.controller import interpolated, violation
from uq_perception.sim.episode import Episode, Played
from uq_perception.sim.mjcf import CAMERA
from uq_perception.sim.world import JOINTS, World

_TICK, _START = 0.04, 1.0  # seconds
_SETTLE, _PERCEPTION_TIME = 0.15, 0.2  # seconds after a move; and from a picture to its result


class _Driver:
    def __init__(self, world: World) -> None:
        self.failure, self._world = "", world

    def follow(self, trajectory: Trajectory) -> None:
        times, points, *rates = trajectory
        start = self._world.targets[: len(kinematics.ARM_JOINTS)]
        fine, path = interpolated(start, times, points, (rates[0], rates[1]))
        self.failure = violation(points, fine, path) or ""
        if not self.failure:
            self._world.follow(kinematics.ARM_JOINTS, fine, path)

    def stop(self, hold: Trajectory) -> None:
        self._world.stop(kinematics.ARM_JOINTS)

    def move_fingers(self, position: float, seconds: float) -> None:
        self._world.move_fingers(kinematics.FINGER_JOINTS, position)


def play(
    table: Episode, labels: Sequence[str], perception: Perception, settings: BehaviourSettings
) -> Played:
    """A full tray is unloaded, and the goal is sent again."""
    with closing(World(table)) as world:
        gate, stream, driver = Gate(), Stream(perception), _Driver(world)
        robot = Robot(Arm(kinematics, lambda: driver), gate.history)
        while True:
            pick = Pick(robot, settings, labels)
            _run(pick, robot.arm, world, stream, gate, settings)
            if (report := pick.report).outcome != TRAY_FULL:
                skipped = [(found.label, reason) for found, reason in report.skipped]
                return Played(world.score(), report.outcome, report.message, skipped)
            world.unload_tray()
            robot.tray.slots_used = 0


def _run(
    pick: Pick, arm: Arm, world: World, stream: Stream, gate: Gate, settings: BehaviourSettings
) -> None:
    on_its_way, last_moved = None, _START + world.time
    while not pick.report.outcome:
        world.advance(_TICK)
        now = _START + world.time
        arm.observe(now, dict(zip(JOINTS, world.positions.tolist(), strict=True)))
        if on_its_way and now >= on_its_way.stamp + _PERCEPTION_TIME:
            pick.see(gate.decide(on_its_way, now, settings))
            on_its_way = None
        pick.step(now)
        if world.is_commanded or pick.report.state != LOOKING:
            last_moved = now
        elif not on_its_way and now >= last_moved + _SETTLE and not pick.report.outcome:
            on_its_way = _perceived(world, stream, now)


def _perceived(world: World, stream: Stream, stamp: float) -> ObservedFrame:
    image, depth = world.photograph()
    stream.tracker.note_time(round(stamp * 1e9))
    found = stream.process(image, TableReading.of(image, CAMERA, in_metres(depth)), reuse=True)
    return ObservedFrame(stamp, "camera", True, tuple(map(_observation, found)))


def _observation(found: Detection) -> Observation:
    place, scores = found.placement, [getattr(found, name) for name in SCORE_FIELDS]
    return Observation(
        found.id,
        found.label,
        found.confidence,
        found.entropy,
        found.uncertain,
        found.reasons,
        np.array([*scores, *found.probabilities]).tobytes(),
        np.vstack([np.c_[place.rotation, place.position], [0, 0, 0, 1]]) if place else None,
        place.size if place else (0.0, 0.0, 0.0),
        found,
    )
