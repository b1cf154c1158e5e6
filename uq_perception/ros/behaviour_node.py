"""The `grasp_behaviour` node: grasp or skip for each object, and the `pick` action."""

import time
from typing import Any

from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from uq_perception_msgs.msg import ClassifiedObjectArray, GraspDecision, GraspDecisionArray

from uq_perception.behaviour.gate import ACCEPTED, BAD_STAMP, STALE
from uq_perception.behaviour.pick import ObservedFrame
from uq_perception.behaviour.settings import BehaviourSettings
from uq_perception.ros.parameters import Parameters
from uq_perception.ros.pick_server import PickServer
from uq_perception.sources.frame import stamp_ns

_WATCH_PERIOD = 0.05  # seconds
_OTHER_CLOCK = 10.0  # seconds; a stamp this far off is not from a slow pipeline
_FROZEN_CLOCK = 5.0  # seconds of real time after which silence counts, whatever /clock does


class BehaviourNode(Node):  # type: ignore[misc]
    def __init__(self, **options: Any) -> None:
        super().__init__("grasp_behaviour", **options)
        self._settings = Parameters(self, BehaviourSettings, self._locked)
        self._picker = PickServer(self, self._settings)
        self._decisions = self.create_publisher(GraspDecisionArray, "grasp_decisions", 10)
        self.create_subscription(ClassifiedObjectArray, "objects", self._decide, 10)
        self.create_timer(_WATCH_PERIOD, self._watch, clock=Clock(clock_type=ClockType.STEADY_TIME))
        self._granted: tuple[float, float] | None = None  # a standing grasp's stamp and arrival

    def destroy_node(self) -> None:
        self._picker.close()
        super().destroy_node()

    def _locked(self, name: str) -> str | None:
        return "during a pick; cancel it first" if self._picker.is_busy else None

    def _now(self) -> float:
        return float(self.get_clock().now().nanoseconds / 1e9)

    def _decide(self, result: ClassifiedObjectArray) -> None:
        gate, stamp, now = self._settings.values.gate, stamp_ns(result.header) / 1e9, self._now()
        distrust = gate.frame_problem(result.frame_ok, stamp, now)
        if distrust in (STALE, BAD_STAMP):
            self._explain(stamp, now)
        reasons = [distrust or gate.reason(found) for found in result.objects]
        decisions = [
            GraspDecision(object=found, grasp=reason == ACCEPTED, reason=reason)
            for found, reason in zip(result.objects, reasons, strict=True)
        ]
        self._decisions.publish(GraspDecisionArray(header=result.header, decisions=decisions))
        self._granted = (stamp, time.monotonic()) if ACCEPTED in reasons else None
        self._picker.see(ObservedFrame(stamp, result.frame_ok, result.objects), result.class_names)

    def _watch(self) -> None:
        """A grasp that was granted must not stand once its image is too old."""
        if self._granted is None:
            return
        (stamp, arrival), gate = self._granted, self._settings.values.gate
        frozen = time.monotonic() - arrival > _FROZEN_CLOCK + gate.max_age
        if frozen or gate.frame_problem(True, stamp, self._now()):
            self._granted = None
            withdrawal = GraspDecisionArray()
            withdrawal.header.stamp = self.get_clock().now().to_msg()
            self._decisions.publish(withdrawal)

    def _explain(self, stamp: float, now: float) -> None:
        if stamp == 0:
            cause = "the images have no stamp; have the camera driver set header.stamp"
        elif abs(now - stamp) > _OTHER_CLOCK:
            cause = (
                f"the images' stamps are {abs(now - stamp):.0f} s from our clock; for a bag, set "
                "use_sim_time:=true and play it with --clock"
            )
        else:
            cause = f"an image is {now - stamp:.2f} s old; see max_age and max_future"
        self.get_logger().warning(f"no grasp: {cause}", throttle_duration_sec=10)
