"""Subscribes to a camera, whichever transport it offers, and says what is wrong with it."""

import time
from typing import Any

from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from uq_perception.sources.live import LiveFrames

_TYPES = {"sensor_msgs/msg/Image": Image, "sensor_msgs/msg/CompressedImage": CompressedImage}


class CameraFeed:
    """Call `refresh` now and then: publishers come and go."""

    def __init__(
        self,
        node: Node,
        topic: str = "image",
        transport: str = "auto",
        reliable: bool = False,
        needs_depth: bool = False,
    ) -> None:
        self.frames = LiveFrames()
        self._node, self._transport, self._needs_depth = node, transport, needs_depth
        policy = ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT
        self._qos = QoSProfile(depth=2, reliability=policy)
        self._base = node.resolve_topic_name(topic)
        self._image: Any = None
        self._depth = node.create_subscription(Image, "depth", self.frames.put_depth, self._qos)
        self._info = node.create_subscription(
            CameraInfo, "camera_info", self.frames.put_info, self._qos
        )
        self.refresh()

    @property
    def topic(self) -> str:
        return str(self._image.topic_name)

    def refresh(self) -> None:
        has_depth = self._node.count_publishers(self._depth.topic_name) > 0
        self.frames.expects_depth = has_depth or self._needs_depth
        offer = self._best_offer()
        if offer is None and self._image is None:
            offer = (self._base, Image)
            if self._transport == "compressed":
                offer = (f"{self._base.removesuffix('/compressed')}/compressed", CompressedImage)
        if offer and (self._image is None or offer != (self.topic, self._image.msg_type)):
            if self._image:
                self._node.destroy_subscription(self._image)
            topic, kind = offer
            self._image = self._node.create_subscription(
                kind, topic, self.frames.put_image, self._qos
            )

    def problem(self, silence_timeout: float) -> str | None:
        silence = time.monotonic() - self.frames.last_arrival
        if silence < silence_timeout:
            return None
        publishers = self._node.get_publishers_info_by_topic(self.topic)
        if not publishers:
            return f"nothing publishes {self.topic}; start the camera, or remap `image`"
        if not any(publisher.topic_type in _TYPES for publisher in publishers):
            return f"{self.topic} carries {publishers[0].topic_type}, not images; remap `image`"
        offered = {publisher.qos_profile.reliability for publisher in publishers}
        if offered == {ReliabilityPolicy.BEST_EFFORT} != {self._qos.reliability}:
            return f"incompatible QoS: {self.topic} is best effort; set reliability to best_effort"
        return f"no image on {self.topic} for {silence:.0f} s, though it has a publisher"

    def close(self) -> None:
        self.frames.close()
        for subscription in (self._image, self._depth, self._info):
            self._node.destroy_subscription(subscription)

    def _best_offer(self) -> tuple[str, Any] | None:
        wanted = {"raw": [Image], "compressed": [CompressedImage]}.get(
            self._transport, _TYPES.values()
        )
        for topic in (self._base, f"{self._base}/compressed"):
            for publisher in self._node.get_publishers_info_by_topic(topic):
                if _TYPES.get(publisher.topic_type) in wanted:
                    return topic, _TYPES[publisher.topic_type]
        return None
