"""Serves the `pick` action. It all runs on the node's one thread, so there are no locks."""

import time
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.node import Node
from rclpy.task import Future
from std_msgs.msg import Header
from std_srvs.srv import Trigger
from uq_perception_msgs.action import Pick as PickAction
from uq_perception_msgs.msg import ClassifiedObject, GraspDecision, GraspDecisionArray

from uq_perception.errors import suggest
from uq_perception.io.files import state_file
from uq_perception.robot.arm import Arm, ArmFaultError
from uq_perception.robot.corrections import corrections
from uq_perception.robot.following import safe_speed
from uq_perception.robot.gate import DecidedFrame
from uq_perception.robot.grasp import GraspPlanner
from uq_perception.robot.observations import ObservedFrame
from uq_perception.robot.pick import CANCELLED, DONE, Pick, Robot
from uq_perception.robot.reasons import ACCEPTED
from uq_perception.robot.settings import BehaviourSettings
from uq_perception.robot.tray import Tray
from uq_perception.robot.youbot import kinematics
from uq_perception.ros.diagnostics import Health, steady_timer
from uq_perception.ros.drivers.choice import DriverChoice
from uq_perception.ros.drivers.joint_states import JointStateFeed
from uq_perception.ros.drivers.sharing import count_tours
from uq_perception.ros.optional import MissingPackageError, needing_packages
from uq_perception.ros.parameters import Parameters

_STEP_PERIOD = 0.02  # seconds
_FROZEN_CLOCK = 30.0  # seconds of real time


class PickServer:
    def __init__(self, node: Node, parameters: Parameters[BehaviourSettings]) -> None:
        self.is_busy = False
        self._node, self._parameters = node, parameters
        self._drivers = DriverChoice(node)
        arm = Arm(kinematics, lambda: self._drivers.find(parameters.values))
        self._robot = Robot(arm, Tray(_tray_file(node)))
        self._joint_states = JointStateFeed(node, arm)
        self._transform_warnings: list[str] | None = None  # None before we listen
        self._logged: list[str] = []
        self._classes: Sequence[str] = ()
        self._pick: Pick | None = None
        self._outcomes = node.create_publisher(GraspDecisionArray, "pick_outcomes", 10)
        node.create_service(Trigger, "~/empty_tray", self._empty_tray)
        self._timer = steady_timer(node, _STEP_PERIOD, self._step)
        self._timer.cancel()
        self._server = ActionServer(
            node,
            PickAction,
            "pick",
            self._execute,
            goal_callback=self._consider,
            cancel_callback=lambda _goal: CancelResponse.ACCEPT,
        )
        if parameters.values.move_arm:
            self._look_for_the_robot()

    def see(self, decided: DecidedFrame, classes: Sequence[str]) -> None:
        self._classes = classes
        if self._pick:
            self._pick.see(decided)

    def checked(self, frame: ObservedFrame) -> ObservedFrame:
        """Only the joint states can show that a camera without noise has frozen."""
        return replace(frame, ok=False) if self._robot.locator.is_frozen(frame) else frame

    def health(self) -> Health:
        if not self._parameters.values.move_arm:
            return Health([], [], {"driver": "none: move_arm is off"})
        missing = [] if self.is_busy else self._look_for_the_robot()
        facts = {
            "driver": self._drivers.chosen,
            "joint_states": self._joint_states.topic,
            "tray_slots_used": self._robot.tray.slots_used,
            "joint_lags": self._robot.arm.lags.round(2).tolist(),
        }
        warnings = self._speed_warnings() + (self._transform_warnings or [])
        return Health(_corrections(self._parameters.values) + missing, warnings, facts)

    def close(self) -> None:
        """A node that is stopped mid-pick leaves the arm holding."""
        if self._pick:
            self._pick.cancel()
        self._drivers.close()
        self._server.destroy()

    def _look_for_the_robot(self) -> list[str]:
        """What is missing. /tf is busy, so a node that moves no arm does not listen to it."""
        if self._transform_warnings is None:
            self._transform_warnings = []
            try:
                with needing_packages("placing poses through /tf"):
                    from uq_perception.ros.transforms import TransformListener
                TransformListener(self._node, self._robot.locator.transforms)
            except MissingPackageError as error:
                self._transform_warnings = [str(error)]
                self._node.get_logger().warning(str(error))
        self._joint_states.search()
        try:
            self._drivers.find(self._parameters.values)
        except ArmFaultError as error:
            return [str(error)]
        finally:
            self._log_once(_corrections(self._parameters.values) + self._speed_warnings())
        if not self._joint_states.topic:
            return ["no joint_states topic has the arm's joints"]
        return [cure] if (cure := self._robot.arm.unnamed_fingers) else []

    def _speed_warnings(self) -> list[str]:
        settings = self._parameters.values
        safe = safe_speed(settings.gains)
        if self._drivers.chosen != "youbot" or settings.joint_speed <= safe:
            return []
        return [
            f"joint_speed is held to {safe:g}, since a driver with joint_gains of "
            f"{list(settings.joint_gains)} cannot follow {settings.joint_speed:g}; if "
            "trajectory_controller_P is higher in your youbot-manipulator.cfg, state it there"
        ]

    def _log_once(self, warnings: list[str]) -> None:
        for warning in warnings:
            if warning not in self._logged:
                self._node.get_logger().warning(warning)
        self._logged = warnings

    def _consider(self, goal: PickAction.Goal) -> GoalResponse:
        misspelt = [label for label in goal.labels if self._classes and label not in self._classes]
        if not self._parameters.values.move_arm:
            cause = "moving the arm is off; set move_arm:=true"
        elif self.is_busy:
            cause = "another pick is under way; cancel it first"
        elif count_tours(self._node):
            cause = "`show` or `hand-eye` is moving the arm; wait until it ends"
        elif wrong := _corrections(self._parameters.values):
            cause = "; ".join(wrong)
        elif misspelt:
            cause = f"no class '{misspelt[0]}'; {suggest(misspelt[0], self._classes)}"
        else:
            self._look_for_the_robot()
            self.is_busy = True
            return GoalResponse.ACCEPT
        self._node.get_logger().warning(f"rejected a pick: {cause}")
        return GoalResponse.REJECT

    async def _execute(self, handle: Any) -> PickAction.Result:
        goal, settings = handle.request, self._parameters.values
        self._pick = pick = Pick(self._robot, settings, goal.labels, goal.max_objects)
        self._handle, self._finished = handle, Future()
        self._told: tuple[object, ...] = ()
        self._last_tick = (0.0, time.monotonic())
        self._timer.reset()
        await self._finished
        progress = pick.progress
        self._node.get_logger().info(f"pick: {progress.message} ({len(progress.picked)} picked)")
        {DONE: handle.succeed, CANCELLED: handle.canceled}.get(progress.outcome, handle.abort)()
        self.is_busy = False
        picked = [
            GraspDecision(object=x.message, grasp=True, reason=ACCEPTED) for x in progress.picked
        ]
        skipped = [GraspDecision(object=x.message, reason=why) for x, why in progress.skipped]
        header = Header(stamp=self._node.get_clock().now().to_msg())
        self._outcomes.publish(GraspDecisionArray(header=header, decisions=picked + skipped))
        return PickAction.Result(
            picked=picked,
            skipped=skipped,
            outcome=progress.outcome,
            message=progress.message,
        )

    def _step(self) -> None:
        if self._pick is None:
            return
        now, progress = self._node.get_clock().now().nanoseconds / 1e9, self._pick.progress
        if now != self._last_tick[0]:
            self._last_tick = now, time.monotonic()
        if self._handle.is_cancel_requested:
            self._pick.cancel()
        elif time.monotonic() - self._last_tick[1] > _FROZEN_CLOCK:
            self._pick.fault("the clock stands still; with use_sim_time, /clock must be published")
        self._pick.step(now)
        news = progress.state, progress.current, len(progress.picked)
        if progress.outcome:
            self._pick = None
            self._timer.cancel()
            self._finished.set_result(None)
        elif news != self._told:
            self._told = news
            current = progress.current.message if progress.current else ClassifiedObject()
            feedback = PickAction.Feedback(state=news[0], current=current, picked_count=news[2])
            self._handle.publish_feedback(feedback)

    def _empty_tray(
        self, _request: Trigger.Request, response: Trigger.Response
    ) -> Trigger.Response:
        if self.is_busy:
            response.message = "a pick is under way; cancel it first"
            return response
        try:
            self._robot.tray.empty()
            response.success = True
        except ArmFaultError as error:
            response.message = str(error)
        return response


@lru_cache(maxsize=1)
def _corrections(settings: BehaviourSettings) -> list[str]:
    return corrections(GraspPlanner(kinematics, settings))


def _tray_file(node: Node) -> Path:
    """One for each robot, and never the same for a simulated one as for a real one."""
    clock = "simulated" if node.get_parameter("use_sim_time").value else "real"
    name = node.get_fully_qualified_name()
    return state_file(f"tray.{clock}.{node.context.get_domain_id()}{name}.json")
