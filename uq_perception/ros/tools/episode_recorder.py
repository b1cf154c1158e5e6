"""Follows a simulated episode: says what is decided, and records a video and a bag."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from rclpy.node import Node
from sensor_msgs.msg import CameraInfo, Image, JointState
from uq_perception_msgs.action import Pick
from uq_perception_msgs.msg import ClassifiedObjectArray, GraspDecisionArray

from uq_perception.geometry.box import Box
from uq_perception.io.recordings.video import VideoWriter, write_poster
from uq_perception.io.ros_images import decode_colour
from uq_perception.perception.annotate import DARK, caption
from uq_perception.ros.drivers.names import JOINT_STATES
from uq_perception.ros.results import describe
from uq_perception.ros.sim.node import CAMERA_TOPICS, SimNode
from uq_perception.ros.tools.bag_writer import BagWriter
from uq_perception.sim.flaws import CAMERA

_RECORDED = {
    CAMERA_TOPICS["image"]: Image,
    CAMERA_TOPICS["depth"]: Image,
    CAMERA_TOPICS["camera_info"]: CameraInfo,
    JOINT_STATES: JointState,
    "objects": ClassifiedObjectArray,
    "grasp_decisions": GraspDecisionArray,
}
_FRAME_PERIOD_NS, _VIDEO_RATE = 200_000_000, 15  # so the video plays three times as fast


class EpisodeRecorder(Node):  # type: ignore[misc]
    def __init__(
        self, simulator: SimNode, video: Path | None, bag: Path | None, talks: bool
    ) -> None:
        super().__init__("episode_recorder")
        self._simulator, self._talks = simulator, talks
        self._state: str | None = None  # None before the first pick
        self._said: set[str] = set()
        self._video = VideoWriter(video, _VIDEO_RATE) if video else None
        self._bag = BagWriter(bag) if bag else None
        self._poster = video  # until its picture is written
        self._wrist = np.zeros((CAMERA.height, CAMERA.width, 3), np.uint8)
        self._next_frame_ns = 0
        self.create_subscription(GraspDecisionArray, "grasp_decisions", self._on_decisions, 10)
        if video:
            self.create_subscription(Image, "uq_perception/annotated", self._on_annotated, 2)
            self.create_timer(0.005, self._film)
        for topic, kind in _RECORDED.items() if bag else ():
            source = simulator.joint_states.topic_name if kind is JointState else topic
            self.create_subscription(kind, source, partial(self._record, f"/{topic}"), 10)

    def on_feedback(self, feedback: Pick.Feedback) -> None:
        state = f"{feedback.state} {feedback.current.label}".strip()
        if state != self._state:
            self._state = state
            self._said.clear()
            self._say(state)

    def destroy_node(self) -> None:
        for writer in filter(None, (self._bag, self._video)):
            writer.close()  # type: ignore[attr-defined]
        super().destroy_node()

    @property
    def _is_looking(self) -> bool:
        return self._state == Pick.Feedback.STATE_LOOKING

    def _on_decisions(self, message: GraspDecisionArray) -> None:
        for decision in message.decisions if self._is_looking else ():
            key = f"{decision.object.id} {decision.reason}"
            worth_saying = decision.object.has_pose and decision.reason != decision.REASON_STALE
            if worth_saying and key not in self._said:
                self._said.add(key)
                self._say(f"  {describe(decision)}")

    def _say(self, text: str) -> None:
        if self._talks:
            print(f"{self._simulator.world.time:5.1f} s  {text}", flush=True)

    def _on_annotated(self, message: Image) -> None:
        if self._is_looking:
            self._wrist = decode_colour(message)
            if self._poster:
                write_poster(self._poster, self._picture())
                self._poster = None

    def _film(self) -> None:
        if self._video and self._state and self._simulator.time_ns >= self._next_frame_ns:
            self._next_frame_ns = self._simulator.time_ns + _FRAME_PERIOD_NS
            self._video.write(self._picture())

    def _picture(self) -> Any:
        picture = np.hstack([self._simulator.world.spectate(), self._wrist])
        for left, text in (
            (0, f"youBot: {self._state}"),
            (CAMERA.width, "wrist camera: last look"),
        ):
            caption(picture, text, Box(left + 8, CAMERA.height - 32, 230, 24), DARK, 0.5)
        return picture

    def _record(self, topic: str, message: Any) -> None:
        if self._bag and self._state:
            self._bag.write(topic, message, self._simulator.time_ns)
