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
        self._accepted: Any = None
        try:
            with needing_packages("detections_3d"):
                from uq_perception.ros.perception import vision_messages
        except MissingPackageError as error:
            logger.warning("%s", error)
        else:
            self._detections_3d = vision_messages.detections_3d
            self._accepted = node.create_publisher(
                vision_messages.Detection3DArray, "detections_3d", 10
            )

    @property
    def topic(self) -> str:
        return str(self._objects.topic_name)

    def publish(self, result: ClassifiedObjectArray) -> None:
        self._objects.publish(result)
        if self._accepted and self._accepted.get_subscription_count():
            self._accepted.publish(self._detections_3d(result))
        if self._markers.get_subscription_count():
            self._markers.publish(markers(result))

    def show(self, header: Header, image: Image, detections: Sequence[Detection]) -> None:
        if self._annotated.get_subscription_count():
            picture = annotate(image, detections, stamp_ns(header))
            self._annotated.publish(messages.image_message(header, picture))

    def close(self) -> None:
        for publisher in filter(
            None, (self._objects, self._annotated, self._markers, self._accepted)
        ):
            self._node.destroy_publisher(publisher)
