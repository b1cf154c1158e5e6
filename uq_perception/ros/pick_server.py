"""Serves the `pick` action. It all runs on the node's one thread, so there are no locks."""

import time
from collections.abc import Sequence
from typing import Any

from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.clock import Clock, ClockType
from rclpy.duration import Duration
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.task import Future
from sensor_msgs.msg import JointState
from std_srvs.srv import Trigger
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint
from uq_perception_msgs.action import Pick as PickAction
from uq_perception_msgs.msg import ClassifiedObject, GraspDecision

from uq_perception.behaviour.arm import Arm, Trajectory
from uq_perception.behaviour.gate import ACCEPTED
from uq_perception.behaviour.pick import CANCELLED, DONE, ObservedFrame, Pick, TrayState
from uq_perception.behaviour.settings import BehaviourSettings
from uq_perception.behaviour.youbot.kinematics import ARM_JOINTS, FINGER_JOINTS
from uq_perception.errors import suggest
from uq_perception.ros.parameters import Parameters
from uq_perception.sources.frame import stamp_ns

COMMAND_TOPICS = {
    ARM_JOINTS: "arm_1/arm_controller/joint_trajectory",
    FINGER_JOINTS: "arm_1/gripper_controller/joint_trajectory",
}
_STEP_PERIOD = 0.02  # seconds
_FROZEN_CLOCK = 30.0  # seconds of real time


class PickServer:
    def __init__(self, node: Node, parameters: Parameters[BehaviourSettings]) -> None:
        self._node, self._parameters = node, parameters
        self._arm, self._load = Arm(self._send), TrayState()
        self._classes: Sequence[str] = ()
        self._pick: Pick | None = None
        self.is_busy = False
        self._commands = {
            joints: node.create_publisher(JointTrajectory, topic, 10)
            for joints, topic in COMMAND_TOPICS.items()
        }
        qos = QoSProfile(depth=5, reliability=ReliabilityPolicy.BEST_EFFORT)
        node.create_subscription(JointState, "joint_states", self._on_joints, qos)
        node.create_service(Trigger, "~/empty_tray", self._empty_tray)
        steady = Clock(clock_type=ClockType.STEADY_TIME)
        self._timer = node.create_timer(_STEP_PERIOD, self._step, clock=steady)
        self._timer.cancel()
        self._server = ActionServer(
            node,
            PickAction,
            "pick",
            self._execute,
            goal_callback=self._consider,
            cancel_callback=lambda _goal: CancelResponse.ACCEPT,
        )

    def see(self, view: ObservedFrame, classes: Sequence[str]) -> None:
        self._classes = classes
        if self._pick:
            self._pick.see(view)

    def close(self) -> None:
        """A node that is stopped mid-pick leaves the arm holding."""
        if self._pick and self._node.context.ok():
            self._pick.cancel()
            time.sleep(0.1)  # for the command to leave
        self._server.destroy()

    def _consider(self, goal: PickAction.Goal) -> GoalResponse:
        unknown_names = [
            label for label in goal.labels if self._classes and label not in self._classes
        ]
        if not self._parameters.values.move_arm:
            cause = "moving the arm is off; set move_arm:=true"
        elif self.is_busy:
            cause = "another pick is under way; cancel it first"
        elif unknown_names:
            cause = f"no class '{unknown_names[0]}'; {suggest(unknown_names[0], self._classes)}"
        else:
            self.is_busy = True
            return GoalResponse.ACCEPT
        self._node.get_logger().warning(f"rejected a pick: {cause}")
        return GoalResponse.REJECT

    async def _execute(self, handle: Any) -> PickAction.Result:
        goal, settings = handle.request, self._parameters.values
        self._pick = pick = Pick(self._arm, self._load, settings, goal.labels, goal.max_objects)
        self._handle, self._finished = handle, Future()
        self._told: tuple[object, ...] = ()
        self._last_tick = (0.0, time.monotonic())
        self._timer.reset()
        await self._finished
        report = pick.report
        self._node.get_logger().info(f"pick: {report.message} ({len(report.picked)} picked)")
        {DONE: handle.succeed, CANCELLED: handle.canceled}.get(report.outcome, handle.abort)()
        self.is_busy = False
        return PickAction.Result(
            picked=[GraspDecision(object=o, grasp=True, reason=ACCEPTED) for o in report.picked],
            skipped=[GraspDecision(object=o, reason=reason) for o, reason in report.skipped],
            outcome=report.outcome,
            message=report.message,
        )

    def _step(self) -> None:
        if self._pick is None:
            return
        now, report = self._node.get_clock().now().nanoseconds / 1e9, self._pick.report
        if now != self._last_tick[0]:
            self._last_tick = now, time.monotonic()
        if self._handle.is_cancel_requested:
            self._pick.cancel()
        elif time.monotonic() - self._last_tick[1] > _FROZEN_CLOCK:
            self._pick.fault("the clock stands still; with use_sim_time, /clock must be published")
        self._pick.step(now)
        news = report.state, report.current, len(report.picked)
        if report.outcome:
            self._pick = None
            self._timer.cancel()
            self._finished.set_result(None)
        elif news != self._told:
            self._told = news
            current = report.current or ClassifiedObject()
            feedback = PickAction.Feedback(state=news[0], current=current, picked_count=news[2])
            self._handle.publish_feedback(feedback)

    def _on_joints(self, state: JointState) -> None:
        positions = dict(zip(state.name, state.position, strict=False))
        self._arm.observe(stamp_ns(state.header) / 1e9, positions)

    def _send(self, trajectory: Trajectory) -> None:
        points = [
            JointTrajectoryPoint(positions=positions, time_from_start=Duration(seconds=at).to_msg())
            for at, positions in zip(
                trajectory.times.tolist(), trajectory.positions.tolist(), strict=True
            )
        ]
        message = JointTrajectory(joint_names=list(trajectory.joints), points=points)
        self._commands[trajectory.joints].publish(message)

    def _empty_tray(
        self, _request: Trigger.Request, response: Trigger.Response
    ) -> Trigger.Response:
        response.success = not self.is_busy
        if response.success:
            self._load.slots_used = 0
        else:
            response.message = "a pick is under way; cancel it first"
        return response
