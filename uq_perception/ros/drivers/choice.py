"""Chooses among the drivers by what is on the graph."""

from typing import Protocol

from rclpy.action import get_action_server_names_and_types_by_node
from rclpy.node import Node

from uq_perception.robot.arm import ArmDriver, ArmFaultError
from uq_perception.robot.settings import BehaviourSettings
from uq_perception.ros.drivers.names import ARM_ACTION, GRIPPER_ACTION, GRIPPER_POSITIONS
from uq_perception.ros.drivers.topics import TopicsDriver
from uq_perception.ros.optional import MissingPackageError, needing_packages

DRIVERS = ("youbot", "ros2_control", "topics")  # in the order in which `auto` tries them


class RosDriver(ArmDriver, Protocol):
    def missing(self) -> list[str]:
        """What it needs that is not on the graph."""

    def close(self) -> None: ...


class DriverChoice:
    def __init__(self, node: Node) -> None:
        self.chosen = ""
        self._node = node
        self._made: dict[tuple[object, ...], RosDriver] = {("topics",): TopicsDriver(node)}

    def find(self, settings: BehaviourSettings) -> RosDriver:
        """The first that is all there."""
        lacks = []
        for name in DRIVERS if settings.driver == "auto" else (settings.driver,):
            try:
                driver = self._driver(name, settings)
            except MissingPackageError as error:
                if name == "youbot" and self._node.count_subscribers(GRIPPER_POSITIONS):
                    raise ArmFaultError(str(error)) from None
                lacks.append(str(error))
                continue
            if missing := driver.missing():
                lacks.append(f"{name} lacks {' and '.join(missing)}")
                continue
            if name != self.chosen:
                self._node.get_logger().info(f"commanding the arm through the {name} driver")
            self.chosen = name
            return driver
        self.chosen = ""
        raise ArmFaultError(f"no arm driver, with its joint_states, is running: {'; '.join(lacks)}")

    def close(self) -> None:
        for driver in self._made.values():
            driver.close()

    def _driver(self, name: str, settings: BehaviourSettings) -> RosDriver:
        key: tuple[object, ...] = (name,)
        with needing_packages(f"the {name} driver"):
            if name == "youbot" and key not in self._made:
                from uq_perception.ros.drivers.youbot import YouBotDriver

                self._made[key] = YouBotDriver(self._node)
            elif name == "ros2_control":
                from uq_perception.ros.drivers.ros2_control import Ros2ControlDriver

                key = options = (
                    settings.arm_action or self._only("FollowJointTrajectory", ARM_ACTION),
                    settings.gripper_action or self._only("GripperCommand", GRIPPER_ACTION),
                    settings.gripper_effort,
                )
                if key not in self._made:
                    self._made[key] = Ros2ControlDriver(self._node, *options)
        return self._made[key]

    def _only(self, kind: str, usual: str) -> str:
        """The graph's action of this kind. Among several we do not guess."""
        served = set()
        for name, namespace in self._node.get_node_names_and_namespaces():
            try:
                actions = get_action_server_names_and_types_by_node(self._node, name, namespace)
            except RuntimeError:  # the node has just left
                continue
            served |= {a for a, kinds in actions if f"control_msgs/action/{kind}" in kinds}
        return served.pop() if len(served) == 1 else usual
