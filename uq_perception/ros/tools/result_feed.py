"""Puts a perception node's results together with the camera's frames that they are about."""

import time
from typing import NamedTuple

from rclpy.node import Node
from uq_perception_msgs.msg import ClassifiedObjectArray, PerceptionStatus

from uq_perception.geometry.rig import Rig
from uq_perception.io.recordings.frame import Frame
from uq_perception.io.recordings.live import LiveFrames
from uq_perception.io.recordings.pairing import stamp_ns
from uq_perception.ros.camera import CameraFeed
from uq_perception.ros.results import detection_of
from uq_perception.ui.source import SeenFrame

_STALE_AFTER = 3.0  # seconds


class Wiring(NamedTuple):
    image: str
    depth: str
    camera_info: str
    objects: str
    table_plane: tuple[float, ...]
    lens: tuple[float, ...]

    @classmethod
    def of(cls, status: PerceptionStatus) -> "Wiring":
        topics = status.image_topic, status.depth_topic, status.camera_info_topic
        return cls(*topics, status.objects_topic, tuple(status.table_plane), tuple(status.lens))


class ResultFeed:
    def __init__(self, node: Node, wiring: Wiring) -> None:
        self._node, self.wiring = node, wiring
        self._camera = CameraFeed(node, wiring._asdict(), frames=LiveFrames(looks_back=True))
        self._rig = Rig.of(wiring.table_plane, wiring.lens)
        self._newest: tuple[float, Frame, ClassifiedObjectArray] | None = None
        self._shot: SeenFrame | None = None
        self._started_at = time.monotonic()
        self._results = node.create_subscription(
            ClassifiedObjectArray, wiring.objects, self._hear, 1
        )

    @property
    def silence(self) -> float:
        """Seconds since the last result."""
        return time.monotonic() - (self._newest[0] if self._newest else self._started_at)

    def newest(self) -> SeenFrame | None:
        """An old picture with its old acceptances must not pass for a live one."""
        if self._newest is None or self.silence > _STALE_AFTER:
            return None
        heard_at, frame, result = self._newest
        if not (self._shot and self._shot.frame is frame):
            found = list(map(detection_of, result.objects))
            self._shot = SeenFrame(
                frame, found, result.model_id, result.frame_error, self._rig, heard_at
            )
        return self._shot

    def refresh(self) -> None:
        self._camera.refresh()

    def close(self) -> None:
        self._camera.close()
        self._node.destroy_subscription(self._results)

    def _hear(self, result: ClassifiedObjectArray) -> None:
        if frame := self._camera.frames.stamped(stamp_ns(result.header)):
            self._newest = time.monotonic(), frame, result
