"""Plays frames through both nodes, one at a time, so that none is lost."""

from collections.abc import Sequence
from typing import Any

from rclpy.executors import Executor
from rclpy.node import Node
from rosgraph_msgs.msg import Clock
from std_msgs.msg import Header
from uq_perception_msgs.msg import ClassifiedObjectArray, GraspDecisionArray

from uq_perception.errors import UQError
from uq_perception.ros.harness.processes import NodeProcess
from uq_perception.ros.messages import from_bag, image_message, time_message
from uq_perception.ros.runtime import spin_until
from uq_perception.sources.frame import Frame

_START_TIMEOUT = 900.0  # seconds; a first TensorRT build on a Jetson takes minutes
_ANSWER_TIMEOUT = 120.0
_RESEND_AFTER = 3.0
_CLOCK_TRIES = 20


class Player(Node):  # type: ignore[misc]
    def __init__(self, executor: Executor, children: Sequence[NodeProcess]) -> None:
        super().__init__("replay")
        executor.add_node(self)
        self._children = children
        self._clock_topic = self.create_publisher(Clock, "/clock", 1)
        self._camera: dict[str, Any] = {}
        self._results: list[ClassifiedObjectArray] = []
        self._decisions: list[GraspDecisionArray] = []
        self.create_subscription(ClassifiedObjectArray, "objects", self._results.append, 10)
        self.create_subscription(GraspDecisionArray, "grasp_decisions", self._decisions.append, 10)

    def play(self, frame: Frame) -> tuple[Any, ClassifiedObjectArray, GraspDecisionArray]:
        """The image as it was sent, and what each node made of it."""
        if frame.message:
            image = from_bag(frame.message)
        else:
            header = Header(stamp=time_message(frame.time_ns), frame_id="camera")
            image = image_message(header, frame.decode())
        extras = {"camera_info": frame.info, "depth": frame.depth}
        sent = {topic: from_bag(message) for topic, message in extras.items() if message}
        sent["image"] = image
        if sent.keys() - self._camera.keys():
            self._connect(sent, frame.time_ns)
        answer = self._ask(sent, frame.time_ns)
        # /clock is best effort, and may trail the image; that is no fault of the frame's.
        for _ in range(_CLOCK_TRIES if image.header.stamp.sec else 0):
            if not any(
                d.reason in (d.REASON_STALE, d.REASON_BAD_STAMP) for d in answer[1].decisions
            ):
                break
            answer = self._ask(sent, frame.time_ns)
        return image, *answer

    def _connect(self, sent: dict[str, Any], time_ns: int) -> None:
        for topic in sent.keys() - self._camera.keys():
            self._camera[topic] = self.create_publisher(type(sent[topic]), topic, 2)

        def connected() -> bool:
            listeners = [publisher.get_subscription_count() for publisher in self._camera.values()]
            speakers = [self.count_publishers(topic) for topic in ("objects", "grasp_decisions")]
            return all(listeners + speakers) and self._clock_topic.get_subscription_count() > 0

        if not spin_until(self.executor, connected, _START_TIMEOUT, self._children):
            raise UQError("the nodes did not start; run `uq-perception doctor`")
        # A first round settles discovery, and lets the camera's info arrive.
        self._ask(sent, time_ns)
        spin_until(self.executor, lambda: False, 0.3)

    def _ask(
        self, sent: dict[str, Any], time_ns: int
    ) -> tuple[ClassifiedObjectArray, GraspDecisionArray]:
        header = sent["image"].header
        self._results.clear()
        self._decisions.clear()

        def answer() -> tuple[ClassifiedObjectArray, GraspDecisionArray] | None:
            pairs = (
                (result, decided)
                for result in self._results
                for decided in self._decisions
                if result.header == decided.header == header
                and len(result.objects) == len(decided.decisions)
            )
            return next(pairs, None)

        for _ in range(int(_ANSWER_TIMEOUT / _RESEND_AFTER)):
            self._clock_topic.publish(Clock(clock=time_message(time_ns)))
            for topic, message in sent.items():
                self._camera[topic].publish(message)
            spin_until(self.executor, answer, _RESEND_AFTER, self._children)
            if found := answer():
                return found
        raise UQError(f"the nodes gave no answer in {_ANSWER_TIMEOUT:.0f} s")
