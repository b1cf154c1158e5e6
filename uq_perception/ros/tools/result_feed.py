"""Puts a perception node's results together with the camera's frames that they are about."""

import json
import time
from collections.abc import Mapping

from rclpy.node import Node
from uq_perception_msgs.msg import ClassifiedObjectArray

from uq_perception.geometry.camera import Plane
from uq_perception.io.recordings.frame import Frame
from uq_perception.io.recordings.live import LiveFrames
from uq_perception.io.recordings.pairing import stamp_ns
from uq_perception.ros.camera import CameraFeed
from uq_perception.ros.results import detection_of
from uq_perception.ui.source import SeenFrame

_WIRING = ("process", "topic", "depth_topic", "camera_info_topic", "objects_topic", "table_plane")
_STALE_AFTER = 5.0  # seconds


class ResultFeed:
    def __init__(self, node: Node, wiring: Mapping[str, str]) -> None:
        self._node, self.wiring = node, wiring
        topics = {name: wiring[f"{name}_topic"] for name in ("depth", "camera_info")}
        self._camera = CameraFeed(
            node, {"image": wiring["topic"], **topics}, frames=LiveFrames(looks_back=True)
        )
        plane = json.loads(wiring["table_plane"])
        self._plane = Plane.of(*plane) if plane else None
        self._newest: tuple[float, Frame, ClassifiedObjectArray] | None = None
        self._shot: SeenFrame | None = None
        self._results = node.create_subscription(
            ClassifiedObjectArray, wiring["objects_topic"], self._hear, 1
        )

    @staticmethod
    def wiring_of(facts: Mapping[str, str]) -> dict[str, str] | None:
        """From the node's diagnostics. None while it is not active."""
        return {name: facts[name] for name in _WIRING} if facts.keys() >= {*_WIRING} else None

    def newest(self) -> SeenFrame | None:
        """An old picture with its old acceptances must not pass for a live one."""
        if self._newest is None or time.monotonic() - self._newest[0] > _STALE_AFTER:
            return None
        _, frame, result = self._newest
        if not (self._shot and self._shot.frame is frame):
            found = list(map(detection_of, result.objects))
            self._shot = SeenFrame(frame, found, result.model_id, result.frame_error, self._plane)
        return self._shot

    def refresh(self) -> None:
        self._camera.refresh()

    def close(self) -> None:
        self._camera.close()
        self._node.destroy_subscription(self._results)

    def _hear(self, result: ClassifiedObjectArray) -> None:
        if frame := self._camera.frames.stamped(stamp_ns(result.header)):
            self._newest = time.monotonic(), frame, result
