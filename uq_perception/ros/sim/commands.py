"""Checks commands as the hardware would, and passes them to the simulated world."""

from collections.abc import Callable, Sequence

import numpy as np
from rclpy.node import Node
from trajectory_msgs.msg import JointTrajectory

from uq_perception.arrays import Array
from uq_perception.robot.youbot.kinematics import ARM_JOINTS, FINGER_JOINTS
from uq_perception.sim.controller import interpolated, violation
from uq_perception.sim.mjcf import GRIPPER_STROKE
from uq_perception.sim.world import World


class RefusedError(Exception):
    pass


class Commands:
    def __init__(self, node: Node, world: Callable[[], World]) -> None:
        self.refusals: list[str] = []
        self._node, self._world = node, world

    def refuse(self, cause: object) -> None:
        self.refusals.append(str(cause))
        self._node.get_logger().error(f"refused a command: {cause}")

    def plan(self, message: JointTrajectory, youbot: bool = False) -> tuple[Array, Array]:
        """The youBot's driver needs full points, and takes values in joint order, not by name."""
        names, points = list(message.joint_names), message.points
        if sorted(names) != list(ARM_JOINTS) or not points:
            raise RefusedError(f"a trajectory needs points, and the joints {', '.join(ARM_JOINTS)}")
        order = list(range(len(names))) if youbot else list(map(names.index, ARM_JOINTS))
        positions, velocities, accelerations = (
            np.array([getattr(point, name) for point in points])[:, order]
            if all(len(getattr(point, name)) == len(names) for point in points)
            else None
            for name in ("positions", "velocities", "accelerations")
        )
        rates = None if velocities is None or accelerations is None else (velocities, accelerations)
        if positions is None or (youbot and rates is None):
            needed = "positions, velocities and accelerations" if youbot else "positions"
            raise RefusedError(f"every point needs five {needed}")
        times = np.array([p.time_from_start.sec + p.time_from_start.nanosec / 1e9 for p in points])
        if (np.diff(times) <= 0).any():
            raise RefusedError("the points' times must rise")
        fine, path = interpolated(self._world().targets[: len(names)], times, positions, rates)
        if cause := violation(positions, fine, path):
            raise RefusedError(cause)
        return fine, path

    def move_arm(self, times: Array, path: Array) -> None:
        self._world().follow(ARM_JOINTS, times, path)

    def stop_arm(self) -> None:
        self._world().stop(ARM_JOINTS)

    @property
    def arm_is_busy(self) -> bool:
        return self._world().is_following(ARM_JOINTS)

    @property
    def fingers_are_busy(self) -> bool:
        return self._world().is_following(FINGER_JOINTS)

    @property
    def finger_position(self) -> float:
        return float(self._world().positions[len(ARM_JOINTS) :].mean())

    def move_fingers(self, names: Sequence[str], position: float) -> None:
        if not 0 <= position <= GRIPPER_STROKE:
            raise RefusedError(f"a finger moves from 0 to {GRIPPER_STROKE} m, not to {position}")
        self._world().move_fingers(names, position)
