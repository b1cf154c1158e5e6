"""Checks commands as the hardware would, and passes them to the simulated world."""

from collections.abc import Callable, Sequence

import numpy as np
from rclpy.node import Node
from trajectory_msgs.msg import JointTrajectory

from uq_perception.arrays import Array
from uq_perception.io.recordings.pairing import nanoseconds
from uq_perception.robot.trajectory import Trajectory
from uq_perception.robot.youbot.kinematics import ARM_JOINTS, MAX_SPEED
from uq_perception.sim.controller import leaves_limits
from uq_perception.sim.mjcf import GRIPPER_STROKE
from uq_perception.sim.world import World


class RefusedError(Exception):
    pass


class Commands:
    def __init__(self, node: Node, world: Callable[[], World]) -> None:
        self.refusals: list[str] = []
        self._node, self._world = node, world

    @property
    def world(self) -> World:
        return self._world()

    def refuse(self, cause: object) -> None:
        self.refusals.append(str(cause))
        self._node.get_logger().error(f"refused a command: {cause}")

    def check_speed(self) -> None:
        """No real driver does this: its arm would lunge."""
        if self.world.top_speed > MAX_SPEED:
            self.refuse(f"a joint was commanded {self.world.top_speed:.1f} rad/s, and is stopped")
            self.world.controller.cancel()
            self.world.top_speed = 0.0

    def move_arm(self, message: JointTrajectory, youbot: bool) -> None:
        """The youBot's driver needs full points, and takes values in joint order, not by name."""
        names, points = list(message.joint_names), message.points
        if sorted(names) != list(ARM_JOINTS) or not points:
            raise RefusedError(f"a trajectory needs points, and the joints {', '.join(ARM_JOINTS)}")
        order = list(range(len(names))) if youbot else list(map(names.index, ARM_JOINTS))
        columns: list[Array] = []
        for field in ("positions", "velocities", "accelerations"):
            rows = [getattr(point, field) for point in points]
            is_optional = not youbot and field != "positions" and not any(rows)
            if not is_optional and any(len(row) != len(names) for row in rows):
                raise RefusedError(f"every point needs five {field}")
            columns.append(np.zeros_like(columns[0]) if is_optional else np.array(rows)[:, order])
        times = np.array([nanoseconds(point.time_from_start) / 1e9 for point in points])
        if (np.diff(times) <= 0).any():
            raise RefusedError("the points' times must rise")
        if leaves_limits(columns[0], self.world.arm_joints):
            raise RefusedError("a position is outside the joint's limits")
        self.world.follow(Trajectory(times, *columns))

    def move_fingers(self, names: Sequence[str], position: float) -> None:
        if not 0 <= position <= GRIPPER_STROKE:
            raise RefusedError(f"a finger moves from 0 to {GRIPPER_STROKE} m, not to {position}")
        self.world.move_fingers(names, position)
