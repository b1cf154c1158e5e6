"""The `grasp_behaviour` node: grasp or skip for each object, and the `pick` action."""

import time
from collections.abc import Sequence
from typing import Any

from rclpy.node import Node
from uq_perception_msgs.msg import ClassifiedObjectArray, GraspDecision, GraspDecisionArray

from uq_perception.errors import listed
from uq_perception.perception.placing import about_heights
from uq_perception.robot.gate import DecidedFrame, Gate, idle_patterns, stamp_problem
from uq_perception.robot.grips import grip_from_frame
from uq_perception.robot.reasons import ACCEPTED, BAD_STAMP, STALE
from uq_perception.robot.settings import BehaviourSettings
from uq_perception.ros.behaviour.pick_server import PickServer
from uq_perception.ros.diagnostics import Health, publish_diagnostics, steady_timer
from uq_perception.ros.parameters import Parameters
from uq_perception.ros.results import observed_frame, pose_message

_WATCH_PERIOD = 0.05  # seconds
_OTHER_CLOCK = 10.0  # seconds; a stamp this far off is not from a slow pipeline
_FROZEN_CLOCK = 5.0  # seconds of real time after which silence counts, whatever /clock does
_LAST_WORDS = 0.1  # seconds for messages to leave before the node goes


class BehaviourNode(Node):  # type: ignore[misc]
    def __init__(self, **options: Any) -> None:
        super().__init__("grasp_behaviour", **options)
        self._settings = Parameters(self, BehaviourSettings, self._locked)
        self._gate = Gate()
        self._picker = PickServer(self, self._settings)
        self._decisions = self.create_publisher(GraspDecisionArray, "grasp_decisions", 10)
        self.create_subscription(ClassifiedObjectArray, "objects", self._decide, 10)
        self._granted: tuple[float, float] | None = None  # a standing grasp's stamp and arrival
        self._classes: Sequence[str] = ()
        self._checked: tuple[object, ...] = ()
        self._setting_warnings: list[str] = []
        self._lacks: list[str] = []  # why what the last frame granted has no grasp
        self._check_settings()
        steady_timer(self, _WATCH_PERIOD, self._watch)
        publish_diagnostics(self, "behaviour", self._health)

    def destroy_node(self) -> None:
        if self.context.ok():
            self._withdraw()
            self._picker.close()
            time.sleep(_LAST_WORDS)
        super().destroy_node()

    def _locked(self, name: str) -> str | None:
        return "during a pick; cancel it first" if self._picker.is_busy else None

    def _now(self) -> float:
        return float(self.get_clock().now().nanoseconds / 1e9)

    def _decide(self, result: ClassifiedObjectArray) -> None:
        now, self._classes = self._now(), result.class_names or self._classes
        decided = self._gate.decide(
            self._picker.checked(observed_frame(result)), now, self._settings.values
        )
        decisions = [
            GraspDecision(object=found, grasp=reason == ACCEPTED, reason=reason)
            for found, reason in zip(result.objects, decided.reasons, strict=True)
        ]
        for index, decision in enumerate(decisions):
            if decision.grasp and (
                grip := grip_from_frame(decided.frame, index, self._settings.values)
            ):
                decision.has_grasp, decision.opening = True, grip[1]
                decision.grasp_pose = pose_message(grip[0])
        self._decisions.publish(GraspDecisionArray(header=result.header, decisions=decisions))
        is_granted = ACCEPTED in decided.reasons
        self._granted = (decided.frame.stamp, time.monotonic()) if is_granted else None
        self._picker.see(decided, self._classes)
        self._check_settings()
        self._explain(decided, now)

    def _watch(self) -> None:
        """A grasp that was granted must not stand once its image is too old."""
        if self._granted is None:
            return
        (stamp, arrival), settings = self._granted, self._settings.values
        frozen = time.monotonic() - arrival > _FROZEN_CLOCK + settings.max_age
        if frozen or stamp_problem(stamp, self._now(), settings):
            self._withdraw()

    def _withdraw(self) -> None:
        self._granted = None
        withdrawal = GraspDecisionArray()
        withdrawal.header.stamp = self.get_clock().now().to_msg()
        self._decisions.publish(withdrawal)

    def _check_settings(self) -> None:
        settings = self._settings.values
        if self._checked == (settings, self._classes):
            return
        self._checked, before = (settings, self._classes), self._setting_warnings
        self._setting_warnings = idle_patterns(settings, self._classes)
        for warning in self._setting_warnings:
            if warning not in before:
                self.get_logger().warning(warning)

    def _health(self) -> Health:
        self._check_settings()
        errors, warnings, facts = self._picker.health()
        return Health(errors, self._setting_warnings + self._lacks + warnings, facts)

    def _explain(self, decided: DecidedFrame, now: float) -> None:
        log, frame = self.get_logger(), decided.frame
        if decided.problem in (STALE, BAD_STAMP):
            log.warning(f"no grasp: {self._cause(frame.stamp, now)}", throttle_duration_sec=10)
        granted = [
            x for x, why in zip(frame.objects, decided.reasons, strict=True) if why == ACCEPTED
        ]
        heightless = about_heights(sorted({one.label for one in granted if one.lacks_height}))
        self._lacks = [f"{heightless}, or in class_heights"] if heightless else []
        if unplaced := sorted({one.label for one in granted if one.pose is None}):
            self._lacks.append(
                f"{listed(unplaced)} is granted without a pose (has_pose is false). A pose needs "
                "camera_info or lens, depth or table_plane, and the transform to any target_frame; "
                "`uq-perception fixed-camera` measures all three"
            )
        if self._lacks:
            log.warning("; ".join(self._lacks), throttle_duration_sec=60)

    def _cause(self, stamp: float, now: float) -> str:
        if stamp == 0:
            return "the images have no stamp; have the camera driver set header.stamp"
        if abs(now - stamp) > _OTHER_CLOCK:
            return (
                f"the images' stamps are {abs(now - stamp):.0f} s from our clock; for a bag, set "
                "use_sim_time:=true and play it with --clock"
            )
        if stamp_problem(stamp, now, self._settings.values):
            return f"an image is {now - stamp:.2f} s old; see max_age and max_future"
        return "an image came after a newer one; do two cameras share the topic?"
