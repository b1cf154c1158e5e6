"""Chooses among the drivers by what is on the graph."""

from typing import Protocol

from rclpy.action import get_action_server_names_and_types_by_node
from rclpy.node import Node

from uq_perception.robot.arm import ArmDriver, ArmFaultError
from uq_perception.robot.settings import DRIVERS, BehaviourSettings
from uq_perception.ros.drivers.names import ARM_ACTION, GRIPPER_ACTION, GRIPPER_POSITIONS
from uq_perception.ros.optional import MissingPackageError, needing_packages

_GRIPPER_TYPES = ("GripperCommand", "ParallelGripperCommand")


class RosDriver(ArmDriver, Protocol):
    def missing(self) -> list[str]:
        """What it needs that is not on the graph."""

    def close(self) -> None: ...


class DriverChoice:
    def __init__(self, node: Node) -> None:
        self.chosen = ""
        self._node = node
        self._made: dict[tuple[object, ...], RosDriver] = {}

    def find(self, settings: BehaviourSettings) -> RosDriver:
        """The first that is all there."""
        lacks = []
        for name in [name for name in DRIVERS if settings.driver in ("auto", name)]:
            try:
                with needing_packages(f"the {name} driver"):
                    driver = self._youbot() if name == "youbot" else self._ros2_control(settings)
            except MissingPackageError as error:
                if name == "youbot" and self._node.count_subscribers(GRIPPER_POSITIONS):
                    raise ArmFaultError(str(error)) from None
                lacks.append(str(error))
                continue
            if missing := driver.missing() if driver else ["a gripper's action"]:
                lacks.append(f"{name} lacks {' and '.join(missing)}")
                continue
            if name != self.chosen:
                self._node.get_logger().info(f"commanding the arm through the {name} driver")
            self.chosen = name
            assert driver
            return driver
        self.chosen = ""
        raise ArmFaultError(f"no arm driver, with its joint_states, is running: {'; '.join(lacks)}")

    def close(self) -> None:
        for driver in self._made.values():
            driver.close()

    def _youbot(self) -> RosDriver:
        from uq_perception.ros.drivers.youbot import YouBotDriver

        if () not in self._made:
            self._made[()] = YouBotDriver(self._node)
        return self._made[()]

    def _ros2_control(self, settings: BehaviourSettings) -> RosDriver | None:
        """None until the gripper's action is there, since a client of the wrong type would stay."""
        from uq_perception.ros.drivers.ros2_control import Ros2ControlDriver

        served = self._served()
        arms = [name for name, kind in served.items() if kind == "FollowJointTrajectory"]
        grippers = [name for name, kind in served.items() if kind in _GRIPPER_TYPES]
        # Among several we do not guess.
        arm = settings.arm_action or (arms[0] if len(arms) == 1 else ARM_ACTION)
        gripper = settings.gripper_action or (grippers[0] if len(grippers) == 1 else GRIPPER_ACTION)
        if (gripper := self._node.resolve_topic_name(gripper)) not in grippers:
            return None
        options = arm, gripper, served[gripper], settings.gripper_effort
        if options not in self._made:
            self._made[options] = Ros2ControlDriver(self._node, *options)
        return self._made[options]

    def _served(self) -> dict[str, str]:
        """The type in control_msgs of each action on the graph."""
        served: dict[str, str] = {}
        for name, namespace in self._node.get_node_names_and_namespaces():
            try:
                actions = get_action_server_names_and_types_by_node(self._node, name, namespace)
            except RuntimeError:  # the node has just left
                continue
            served |= {a: kinds[0].removeprefix("control_msgs/action/") for a, kinds in actions}
        return served
