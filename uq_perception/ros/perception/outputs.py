"""The perception node's topics."""

import logging
from collections.abc import Sequence
from typing import Any

from rclpy.node import Node
from sensor_msgs.msg import Image as ImageMessage
from std_msgs.msg import Header
from uq_perception_msgs.msg import ClassifiedObjectArray
from visualization_msgs.msg import MarkerArray

from uq_perception.arrays import Image
from uq_perception.io.recordings.pairing import stamp_ns
from uq_perception.perception.annotate import annotate
from uq_perception.perception.detection import Detection
from uq_perception.ros import messages
from uq_perception.ros.optional import MissingPackageError, needing_packages
from uq_perception.ros.perception.markers import markers

logger = logging.getLogger(__name__)


class Outputs:
    """All but `objects` are made only while someone subscribes."""

    def __init__(self, node: Node) -> None:
        self._node = node
        self._objects = node.create_publisher(ClassifiedObjectArray, "objects", 10)
        self._annotated = node.create_publisher(ImageMessage, "~/annotated", 2)
        self._markers = node.create_publisher(MarkerArray, "~/markers", 2)
        self._boxes: list[tuple[Any, Any]] = []  # each publisher, with what makes its message
        try:
            with needing_packages("detections_3d"):
                from uq_perception.ros.perception import vision_messages
        except MissingPackageError as error:
            logger.warning("%s", error)
        else:
            for make in (vision_messages.detections_3d, vision_messages.obstacles_3d):
                kind, topic = vision_messages.Detection3DArray, make.__name__
                self._boxes.append((node.create_publisher(kind, topic, 10), make))

    @property
    def topic(self) -> str:
        return str(self._objects.topic_name)

    def publish(self, result: ClassifiedObjectArray) -> None:
        self._objects.publish(result)
        for publisher, make in self._boxes:
            if publisher.get_subscription_count() and (message := make(result)):
                publisher.publish(message)
        if self._markers.get_subscription_count():
            self._markers.publish(markers(result))

    def show(self, header: Header, image: Image, detections: Sequence[Detection]) -> None:
        if self._annotated.get_subscription_count():
            picture = annotate(image, detections, stamp_ns(header))
            self._annotated.publish(messages.image_message(header, picture))

    def close(self) -> None:
        for publisher in (self._objects, self._annotated, self._markers, *dict(self._boxes)):
            self._node.destroy_publisher(publisher)
