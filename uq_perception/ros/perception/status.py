"""The latched topic on which the perception node says what it runs."""

import time

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from uq_perception_msgs.msg import PerceptionStatus

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
_HEARTBEAT = 1.0  # seconds


class StatusTopic:
    def __init__(self, node: Node) -> None:
        self._publisher = node.create_publisher(PerceptionStatus, "~/status", LATCHED)
        self._sent: tuple[object, ...] = ()
        self._sent_at = -_HEARTBEAT

    def is_due(self, facts: tuple[object, ...]) -> bool:
        """On any change of these, and each second, by which a listener knows that we live."""
        if facts == self._sent and time.monotonic() - self._sent_at < _HEARTBEAT:
            return False
        self._sent, self._sent_at = facts, time.monotonic()
        return True

    def publish(self, status: PerceptionStatus) -> None:
        self._publisher.publish(status)
