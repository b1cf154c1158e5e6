"""Plays frames through both nodes, one at a time, so that none is lost."""

from collections.abc import Sequence
from typing import Any

from rclpy.executors import Executor
from rclpy.node import Node
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Image
from std_msgs.msg import Header
from uq_perception_msgs.msg import ClassifiedObjectArray, GraspDecisionArray

from uq_perception.errors import UQError
from uq_perception.io.recordings.frame import Frame
from uq_perception.ros.messages import from_bag, image_message, time_message
from uq_perception.ros.optional import needing_packages
from uq_perception.ros.runtime import spin_until
from uq_perception.ros.tools.processes import NodeProcess

OBJECTS, DECISIONS, ANNOTATED = "/objects", "/grasp_decisions", "/uq_perception/annotated"
DETECTIONS_3D = "/detections_3d"

_START_TIMEOUT = 900.0  # seconds; a first TensorRT build on a Jetson takes minutes
_ANSWER_TIMEOUT = 120.0
_RESEND_AFTER = 3.0
_CLOCK_TRIES = 20
_LOOP_NS = 10**9  # a step back in time that is less is a late frame, and not a new start


class Player(Node):  # type: ignore[misc]
    def __init__(
        self,
        executor: Executor,
        children: Sequence[NodeProcess],
        annotated: bool = False,
        detections_3d: bool = False,
    ) -> None:
        super().__init__("replay")
        executor.add_node(self)
        self._children, self._time_ns = children, 0
        self._clock_topic = self.create_publisher(Clock, "/clock", 1)
        self._inputs: dict[str, Any] = {}
        kinds = {OBJECTS: ClassifiedObjectArray, DECISIONS: GraspDecisionArray}
        if annotated:
            kinds[ANNOTATED] = Image
        if detections_3d:
            with needing_packages("detections_3d"):
                from vision_msgs.msg import Detection3DArray
            kinds[DETECTIONS_3D] = Detection3DArray
        self._heard: dict[str, list[Any]] = {topic: [] for topic in kinds}
        for topic, kind in kinds.items():
            self.create_subscription(kind, topic, self._heard[topic].append, 10)

    def play(self, frame: Frame) -> dict[str, Any]:
        """By topic: the image as it was sent, and what the nodes made of it."""
        if frame.message:
            image = from_bag(frame.message)
        else:
            header = Header(stamp=time_message(frame.time_ns), frame_id="camera")
            image = image_message(header, frame.decode())
        extras = {"camera_info": frame.info, "depth": frame.depth}
        sent = self._transforms(frame)
        sent |= {topic: from_bag(message) for topic, message in extras.items() if message}
        sent["image"] = image
        is_late = 0 < self._time_ns - frame.time_ns < _LOOP_NS
        self._time_ns = self._time_ns if is_late else frame.time_ns
        if frame.expects_depth and not frame.depth and "depth" not in self._inputs:
            self._inputs["depth"] = self.create_publisher(Image, "depth", 2)
        stand_in = self._inputs.get("depth") if frame.depth else None
        if stand_in and stand_in.msg_type is not type(sent["depth"]):  # depth is compressed
            self.destroy_publisher(self._inputs.pop("depth"))
        if sent.keys() - self._inputs.keys():
            self._connect(sent)
        answers = self._ask(sent)
        # /clock is best effort, and may trail the image; that is no fault of the frame's.
        for _ in range(_CLOCK_TRIES if image.header.stamp.sec and not is_late else 0):
            decisions = answers[DECISIONS].decisions
            if not any(d.reason in (d.REASON_STALE, d.REASON_BAD_STAMP) for d in decisions):
                break
            answers = self._ask(sent)
        return {"/image": image, **answers}

    def _transforms(self, frame: Frame) -> dict[str, Any]:
        if not frame.transforms:
            return {}
        with needing_packages("target_frame"):
            from uq_perception.ros.transforms import QOS, transforms_from_bag
        self._qos = QOS
        topics = {topic for topic, _ in frame.transforms}
        return {
            topic: transforms_from_bag([m for name, m in frame.transforms if name == topic])
            for topic in topics
        }

    def _connect(self, sent: dict[str, Any]) -> None:
        for topic in sent.keys() - self._inputs.keys():
            qos = self._qos[topic] if topic.startswith("/tf") else 2
            self._inputs[topic] = self.create_publisher(type(sent[topic]), topic, qos)

        def connected() -> bool:
            listeners = [publisher.get_subscription_count() for publisher in self._inputs.values()]
            speakers = [self.count_publishers(topic) for topic in self._heard]
            return all(listeners + speakers) and self._clock_topic.get_subscription_count() > 0

        if not spin_until(self.executor, connected, _START_TIMEOUT, self._children):
            raise UQError("the nodes did not start; run `uq-perception doctor`")
        # The camera's info must be there before the first image: the gate remembers its verdict.
        spin_until(self.executor, lambda: False, 0.3)
        for topic in sent.keys() - {"image"}:
            self._inputs[topic].publish(sent[topic])
        spin_until(self.executor, lambda: False, 0.3)

    def _ask(self, sent: dict[str, Any]) -> dict[str, Any]:
        stamp = sent["image"].header.stamp
        for heard in self._heard.values():
            heard.clear()

        def answers() -> dict[str, Any] | None:
            found = {
                topic: message
                for topic, heard in self._heard.items()
                for message in heard
                if message.header.stamp == stamp
            }
            if OBJECTS not in found or DECISIONS not in found:
                return None
            awaited = self._heard.keys() - ({ANNOTATED} if not found[OBJECTS].frame_ok else set())
            # A withdrawal carries the clock's time, which is this frame's stamp too.
            result, decided = found[OBJECTS], found[DECISIONS]
            agree = result.header == decided.header and len(result.objects) == len(
                decided.decisions
            )
            return found if agree and awaited <= found.keys() else None

        for _ in range(int(_ANSWER_TIMEOUT / _RESEND_AFTER)):
            self._clock_topic.publish(Clock(clock=time_message(self._time_ns)))
            for topic, message in sent.items():
                self._inputs[topic].publish(message)
            spin_until(self.executor, answers, _RESEND_AFTER, self._children)
            if found := answers():
                return found
        raise UQError(f"the nodes gave no answer in {_ANSWER_TIMEOUT:.0f} s")
