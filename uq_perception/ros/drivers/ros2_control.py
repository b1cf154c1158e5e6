"""ros2_control's trajectory controller and gripper controller."""

from typing import Any

from control_msgs.action import GripperCommand
from rclpy.action import ActionClient
from rclpy.node import Node

from uq_perception.ros.drivers.trajectory_action import TrajectoryAction


class Ros2ControlDriver(TrajectoryAction):
    def __init__(self, node: Node, arm_action: str, gripper_action: str, effort: float) -> None:
        super().__init__(node, arm_action)
        self._gripper_action, self._effort = gripper_action, effort
        self._gripper = ActionClient(node, GripperCommand, gripper_action)

    def missing(self) -> list[str]:
        gripper = [] if self._gripper.server_is_ready() else [f"the action {self._gripper_action}"]
        return super().missing() + gripper

    def move_fingers(self, position: float, seconds: float) -> None:
        """Its result is no use: by default, stalling on an object counts as a failure."""
        goal = GripperCommand.Goal()
        goal.command.position, goal.command.max_effort = position, self._effort
        self._gripper.send_goal_async(goal).add_done_callback(self._on_gripper_answer)

    def close(self) -> None:
        super().close()
        self._gripper.destroy()

    def _on_gripper_answer(self, answer: Any) -> None:
        if not answer.result().accepted:
            self.failure = f"{self._gripper_action} rejected a command; its log says why"
