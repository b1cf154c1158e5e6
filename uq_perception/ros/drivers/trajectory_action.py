"""The arm's half of a driver that offers FollowJointTrajectory."""

import time
import uuid
from collections.abc import Callable
from functools import partial
from typing import Any

from action_msgs.msg import GoalInfo
from action_msgs.srv import CancelGoal
from control_msgs.action import FollowJointTrajectory
from rclpy.action import ActionClient
from rclpy.duration import Duration
from rclpy.node import Node
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint
from unique_identifier_msgs.msg import UUID

from uq_perception.robot.trajectory import Trajectory
from uq_perception.robot.youbot.kinematics import ARM_JOINTS

_GOAL_DELIVERY = 0.1  # seconds


def trajectory_message(trajectory: Trajectory) -> JointTrajectory:
    """With no stamp, so that it starts at once."""
    points = [
        JointTrajectoryPoint(
            time_from_start=Duration(seconds=seconds).to_msg(),
            positions=p,
            velocities=v,
            accelerations=a,
        )
        for seconds, p, v, a in zip(*(values.tolist() for values in trajectory), strict=True)
    ]
    return JointTrajectory(joint_names=list(ARM_JOINTS), points=points)


class TrajectoryAction:
    """It never asks for a result: the youBot's proves nothing, and after a cancel never comes."""

    def __init__(self, node: Node, action: str) -> None:
        self.failure, self.has_answered, self._action = "", False, action
        self._client = ActionClient(node, FollowJointTrajectory, action)
        # A goal's handle could cancel it too, but only once the driver has answered.
        self._canceller = node.create_client(CancelGoal, f"{action}/_action/cancel_goal")
        self._goal = GoalInfo()
        self._hold: Callable[[], Trajectory | None] | None = None  # once it is told to stop

    def missing(self) -> list[str]:
        is_ready = self._client.server_is_ready() and self._canceller.service_is_ready()
        return [] if is_ready else [f"the action {self._action}"]

    def follow(self, trajectory: Trajectory) -> None:
        goal = FollowJointTrajectory.Goal(trajectory=trajectory_message(trajectory))
        self._goal = GoalInfo(goal_id=UUID(uuid=list(uuid.uuid4().bytes)))
        self._hold, self.has_answered = None, False
        sent = self._client.send_goal_async(goal, goal_uuid=self._goal.goal_id)
        sent.add_done_callback(partial(self._on_answer, self._goal))

    def stop(self, hold: Callable[[], Trajectory | None]) -> None:
        self._hold = hold
        self._cancel()

    def close(self) -> None:
        if self._hold:  # no answer will be heard now, and the cancel may have come first
            time.sleep(_GOAL_DELIVERY)
            self._cancel()
        self._client.destroy()

    def _on_answer(self, goal: GoalInfo, answer: Any) -> None:
        if not answer.result().accepted:
            self.failure = f"{self._action} rejected a trajectory; its log says why"
        elif goal is self._goal:
            self.has_answered = True
            if self._hold:  # the cancel may have overtaken the goal
                self._cancel()

    def _cancel(self) -> None:
        sent = self._canceller.call_async(CancelGoal.Request(goal_info=self._goal))
        sent.add_done_callback(partial(self._on_cancelled, self._goal))

    def _on_cancelled(self, goal: GoalInfo, answer: Any) -> None:
        """The youBot's driver can report success just as a trajectory begins, and then run it."""
        is_over = self.has_answered and not answer.result().goals_canceling
        if is_over and goal is self._goal and self._hold and (holding := self._hold()):
            self.follow(holding)
