"""Fills a transform tree from /tf and /tf_static."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from geometry_msgs.msg import TransformStamped
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from tf2_msgs.msg import TFMessage

from uq_perception.arrays import Array
from uq_perception.geometry.poses import to_quaternion
from uq_perception.geometry.transforms import TransformError, TransformTree
from uq_perception.io.recordings.pairing import stamp_ns
from uq_perception.ros.messages import time_message

QOS = {
    "/tf": QoSProfile(depth=100),
    "/tf_static": QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL),
}


class TransformListener:
    def __init__(self, node: Node, tree: TransformTree) -> None:
        self._node, self._tree = node, tree
        self._subscriptions = [
            node.create_subscription(TFMessage, topic, partial(self._hear, topic), qos)
            for topic, qos in QOS.items()
        ]

    def close(self) -> None:
        for subscription in self._subscriptions:
            self._node.destroy_subscription(subscription)

    def _hear(self, topic: str, message: TFMessage) -> None:
        for link in message.transforms:
            p, q = link.transform.translation, link.transform.rotation
            try:
                self._tree.add(
                    link.header.frame_id,
                    link.child_frame_id,
                    stamp_ns(link.header) / 1e9,
                    (p.x, p.y, p.z, q.x, q.y, q.z, q.w),
                    is_static=topic == "/tf_static",
                )
            except TransformError as error:
                self._node.get_logger().warning(f"{topic}: {error}", throttle_duration_sec=30)


class TransformBroadcaster:
    def __init__(self, node: Node, topic: str = "/tf") -> None:
        self._node, self._publisher = node, node.create_publisher(TFMessage, topic, QOS[topic])

    def close(self) -> None:
        self._node.destroy_publisher(self._publisher)

    def send(self, parent: str, child: str, time_ns: int, pose: Array) -> None:
        link = TransformStamped(child_frame_id=child)
        link.header.stamp, link.header.frame_id = time_message(time_ns), parent
        p, q = link.transform.translation, link.transform.rotation
        (p.x, p.y, p.z), (q.x, q.y, q.z, q.w) = pose[:3, 3].tolist(), to_quaternion(pose[:3, :3])
        self._publisher.publish(TFMessage(transforms=[link]))


def transforms_from_bag(messages: Sequence[Any]) -> TFMessage:
    """All the transforms of a bag's TFMessages, in one of rclpy's."""
    joined = TFMessage()
    for link in (link for message in messages for link in message.transforms):
        copy = TransformStamped(child_frame_id=link.child_frame_id)
        copy.header.stamp, copy.header.frame_id = (
            time_message(stamp_ns(link.header)),
            link.header.frame_id,
        )
        for part, axes in (("translation", "xyz"), ("rotation", "xyzw")):
            for axis in axes:
                value = getattr(getattr(link.transform, part), axis)
                setattr(getattr(copy.transform, part), axis, value)
        joined.transforms.append(copy)
    return joined
