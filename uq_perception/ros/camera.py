"""Subscribes to a camera, whichever transport it offers, and says what is wrong with it."""

import time
from collections.abc import Callable, Mapping
from typing import Any

from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from uq_perception.geometry.agreement import ALIGN_DEPTH
from uq_perception.geometry.rig import NO_RIG, Rig
from uq_perception.io.camera_info import info_for
from uq_perception.io.recordings.live import LiveFrames
from uq_perception.io.recordings.topics import spellings

_RAW, _COMPRESSED = (
    {"sensor_msgs/msg/Image": Image},
    {"sensor_msgs/msg/CompressedImage": CompressedImage},
)
_TRANSPORTS = {"raw": _RAW, "compressed": _COMPRESSED, "auto": _RAW | _COMPRESSED}


class _Input:
    """One subscription, which moves to whichever form of its topic is published."""

    def __init__(
        self,
        node: Node,
        topics: list[str],
        kinds: Mapping[str, Any],
        hear: Callable[[Any], None],
        qos: QoSProfile,
    ) -> None:
        self._node, self._topics, self._kinds, self._hear, self._qos = (
            node,
            topics,
            kinds,
            hear,
            qos,
        )
        self._subscription = node.create_subscription(
            next(iter(kinds.values())), topics[0], hear, qos
        )

    @property
    def topic(self) -> str:
        return str(self._subscription.topic_name)

    def refresh(self) -> bool:
        """Whether there is a publisher."""
        for topic in self._topics:
            for publisher in self._node.get_publishers_info_by_topic(topic):
                if kind := self._kinds.get(publisher.topic_type):
                    if (topic, kind) != (self.topic, self._subscription.msg_type):
                        self.close()
                        self._subscription = self._node.create_subscription(
                            kind, topic, self._hear, self._qos
                        )
                    return True
        return False

    def silence_cause(self, cure: str) -> str | None:
        """Why nothing can come, if that can be told from the graph."""
        publishers = self._node.get_publishers_info_by_topic(self.topic)
        if not publishers:
            return f"nothing publishes {self.topic}; {cure}"
        if not any(publisher.topic_type in self._kinds for publisher in publishers):
            return f"{self.topic} carries {publishers[0].topic_type}; {cure}"
        offered = {publisher.qos_profile.reliability for publisher in publishers}
        if offered == {ReliabilityPolicy.BEST_EFFORT} != {self._qos.reliability}:
            return f"incompatible QoS: {self.topic} is best effort; set reliability to best_effort"
        return None

    def close(self) -> None:
        self._node.destroy_subscription(self._subscription)


class CameraFeed:
    """Call `refresh` now and then: publishers come and go."""

    def __init__(
        self,
        node: Node,
        topics: Mapping[str, str] | None = None,
        transport: str = "auto",
        reliable: bool = False,
        finder: str = "learned",
        frames: LiveFrames | None = None,
    ) -> None:
        self.frames = frames = frames or LiveFrames(needs_detections=finder == "external")
        frames.expects_depth = finder == "depth"
        self._node = node
        policy = ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT
        qos = QoSProfile(depth=2, reliability=policy)

        def names(name: str, *suffixes: str) -> list[str]:
            topic = node.resolve_topic_name((topics or {}).get(name, name))
            return [base + suffix for base in spellings(topic) for suffix in suffixes or ("",)]

        images = names("image", "", "/compressed")
        if transport == "compressed" and not images[0].endswith("/compressed"):
            images = names("image", "/compressed", "")
        self._image = _Input(node, images, _TRANSPORTS[transport], frames.put_image, qos)
        depths = names("depth", "", "/compressedDepth", "/compressed")
        if transport == "compressed" and not depths[0].endswith("/compressedDepth"):
            depths = names("depth", "/compressedDepth", "", "/compressed")
        self._depth = _Input(node, depths, _TRANSPORTS["auto"], frames.put_depth, qos)
        info = {"sensor_msgs/msg/CameraInfo": CameraInfo}
        self._info = _Input(node, names("camera_info"), info, self._hear_info, qos)
        self._detections = None
        if finder == "external":
            from vision_msgs.msg import Detection2DArray

            boxes = {"vision_msgs/msg/Detection2DArray": Detection2DArray}
            self._detections = _Input(node, names("detections"), boxes, frames.put_detections, qos)
        self.refresh()

    @property
    def topic(self) -> str:
        return self._image.topic

    @property
    def companion_topics(self) -> dict[str, str]:
        return {"depth": self._depth.topic, "camera_info": self._info.topic}

    def refresh(self) -> None:
        self._image.refresh()
        self._info.refresh()
        self.frames.expects_depth |= self._depth.refresh()

    def problem(self, silence_timeout: float) -> str | None:
        """Why no frame comes."""
        now = time.monotonic()
        if (silence := now - self.frames.last_arrival) >= silence_timeout:
            return self._image.silence_cause("start the camera, or remap `image`") or (
                f"no image on {self.topic} for {silence:.0f} s, though it has a publisher"
            )
        if self._detections and now - self.frames.last_paired >= silence_timeout:
            return self._detections.silence_cause("start your detector, or remap `detections`") or (
                f"nothing on {self._detections.topic} has the stamp of a recent image; have the "
                "detector copy its image's header"
            )
        return None

    def pose_problems(self, seen: str, rig: Rig = NO_RIG) -> list[str]:
        """Why there are no poses, with the topic and the cure. `seen` is the last frame's cause."""
        problems = []
        if self.frames.info is None and not rig.lens:
            cure = "remap `camera_info` to the colour camera's, or measure it with `fixed-camera`"
            cause = self._info.silence_cause(cure)
            problems.append(cause or f"no camera_info on {self._info.topic} yet")
        cause = self._depth.silence_cause(
            f"{ALIGN_DEPTH}, or measure table_plane with `fixed-camera`"
        )
        if cause and (self.frames.expects_depth or not rig.plane):
            problems.append(cause)
        if seen and not problems:
            problems.append(f"{self._depth.topic} and {self._info.topic}: {seen}")
        return problems

    @property
    def offers_poses(self) -> bool:
        """False for a plain colour camera, of which nobody expects them."""
        if self.frames.expects_depth or self.frames.info is not None:
            return True
        topics = self._node.get_topic_names_and_types()
        return any("depth" in name and self._node.count_publishers(name) for name, _ in topics)

    def _hear_info(self, info: CameraInfo) -> None:
        self.frames.put_info(info_for(self.topic, info))

    def close(self) -> None:
        self.frames.close()
        for source in filter(None, (self._image, self._depth, self._info, self._detections)):
            source.close()
