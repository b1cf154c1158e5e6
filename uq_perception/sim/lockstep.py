"""Plays a table in one process, with no ROS: the clock waits for perception, so a run repeats.

The pipeline, the gate and the pick sequence are those of the nodes.
"""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace

import numpy as np

from uq_perception.arrays import Array
from uq_perception.errors import FrameError
from uq_perception.geometry.agreement import TableReading
from uq_perception.io.ros_images import in_metres
from uq_perception.perception.detection import overview_of
from uq_perception.perception.pipeline import Perception
from uq_perception.perception.stream import Stream
from uq_perception.robot.arm import Arm
from uq_perception.robot.gate import Gate
from uq_perception.robot.observations import Observation, ObservedFrame
from uq_perception.robot.pick import LOOKING, TRAY_FULL, Pick, Robot
from uq_perception.robot.settings import BehaviourSettings
from uq_perception.robot.trajectory import Trajectory
from uq_perception.robot.youbot import kinematics
from uq_perception.sim.controller import YouBotController, leaves_limits
from uq_perception.sim.episode import Episode, Played
from uq_perception.sim.world import JOINTS, World

_TICK, _START = 0.04, 1.0  # seconds
_SETTLE, _PERCEPTION_TIME = 0.15, 0.2  # seconds after a move; and from a picture to its result


class _Driver:
    """The youBot's: it reports the steps that the fingers' motors have counted."""

    has_answered = uses_gains = True

    def __init__(self, world: World) -> None:
        self.failure, self._world = "", world

    def follow(self, trajectory: Trajectory) -> None:
        if leaves_limits(trajectory.positions, self._world.arm_joints):
            self.failure = "a position is outside the joint's limits"
        else:
            self._world.follow(trajectory)

    def stop(self, hold: Callable[[], Trajectory | None]) -> None:
        self._world.controller.cancel()

    def move_fingers(self, position: float) -> None:
        self._world.move_fingers(kinematics.FINGER_JOINTS, position)

    def joint_states(self) -> dict[str, float]:
        if self._world.top_speed > kinematics.MAX_SPEED:
            self.failure = f"a joint was commanded {self._world.top_speed:.1f} rad/s"
        return dict(zip(JOINTS, [*self._world.arm_joints, *self._world.finger_steps], strict=True))


def play(
    table: Episode,
    labels: Sequence[str],
    perception: Perception,
    settings: BehaviourSettings,
    camera_pose: Array | None = None,
) -> Played:
    """A full tray is unloaded, and the goal is sent again. `camera_pose` is a fixed camera's."""
    with closing(World(table, YouBotController(settings.gains))) as world:
        if camera_pose is not None:
            world.teleport(settings.looks[0])  # out of its view
        gate, stream, driver = Gate(), Stream(perception), _Driver(world)
        robot = Robot(Arm(kinematics, lambda: driver))
        while True:
            pick, on_its_way, last_moved = Pick(robot, settings, labels), None, world.time
            while not pick.progress.outcome:
                world.advance(_TICK)
                now = _START + world.time
                robot.arm.log.observe(now, driver.joint_states())
                if on_its_way and now >= on_its_way.stamp + _PERCEPTION_TIME:
                    pick.see(gate.decide(on_its_way, now, settings))
                    on_its_way = None
                pick.step(now)
                if not world.arm_is_still or pick.progress.state != LOOKING:
                    last_moved = world.time
                # Other pictures would take time to draw, and the pick would pass over them.
                if not on_its_way and (pick.is_watching or world.time >= last_moved + _SETTLE):
                    on_its_way = _perceived(world, stream, now)
                    if camera_pose is not None:
                        on_its_way = replace(
                            on_its_way.moved(camera_pose), frame_id=settings.arm_frame
                        )
            if (progress := pick.progress).outcome != TRAY_FULL:
                skipped = [(found.label, reason) for found, reason in progress.skipped]
                return Played(world.score(), progress.outcome, progress.message, skipped)
            world.unload_tray()
            robot.tray.empty()


def _perceived(world: World, stream: Stream, stamp: float) -> ObservedFrame:
    image, depth = world.photograph()
    stream.tracker.note_time(round(stamp * 1e9))
    rig, metres = stream.perception.settings.rig, None if depth is None else in_metres(depth)
    reading = TableReading.of(image, rig.lens or world.episode.camera, metres, rig.plane)
    try:
        found = stream.process(image, reading, reuse=True)
    except FrameError:
        return ObservedFrame(stamp, "camera", False, (), camera=np.eye(4))
    objects, overview = tuple(map(Observation.of, found)), overview_of(reading.table, found)
    return ObservedFrame(stamp, "camera", True, objects, overview=overview, camera=np.eye(4))
