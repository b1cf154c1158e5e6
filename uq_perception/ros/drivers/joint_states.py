"""Finds the topic that carries the arm's joint states, and listens to it."""

import time
from functools import partial

from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import JointState

from uq_perception.io.recordings.pairing import stamp_ns
from uq_perception.robot.arm import Arm
from uq_perception.ros.drivers.names import JOINT_STATES, YOUBOT_JOINT_STATES

_GIVE_UP_AFTER = 1.0  # seconds of silence, before another topic may take over


class JointStateFeed:
    """One topic at a time. The driver's own comes first: a node that repeats it makes it late."""

    def __init__(self, node: Node, arm: Arm) -> None:
        self.topic = ""
        self._node, self._arm, self._last_heard = node, arm, 0.0
        self._by_preference: list[str] = []
        usual = node.resolve_topic_name(JOINT_STATES)
        self._is_remapped = usual != node.resolve_topic_name(JOINT_STATES, only_expand=True)
        for name in [JOINT_STATES] if self._is_remapped else [YOUBOT_JOINT_STATES, JOINT_STATES]:
            self._listen(name)

    def search(self) -> None:
        """While none of the usual topics has the arm, try those with a name like theirs."""
        if self._is_remapped or time.monotonic() - self._last_heard < _GIVE_UP_AFTER:
            return
        for name, kinds in self._node.get_topic_names_and_types():
            is_states = "sensor_msgs/msg/JointState" in kinds and name.endswith(JOINT_STATES)
            if is_states and name not in self._by_preference:
                self._listen(name)

    def _listen(self, name: str) -> None:
        topic = self._node.resolve_topic_name(name)
        self._by_preference.append(topic)
        hear = partial(self._hear, topic)
        self._node.create_subscription(JointState, name, hear, qos_profile_sensor_data)

    def _hear(self, topic: str, state: JointState) -> None:
        positions = dict(zip(state.name, state.position, strict=False))
        if not positions.keys() >= set(self._arm.kinematics.ARM_JOINTS):
            self._arm.log.observe(
                stamp_ns(state.header) / 1e9, positions
            )  # the fingers, sent apart
            return
        rank, is_silent = (
            self._by_preference.index,
            time.monotonic() - self._last_heard > _GIVE_UP_AFTER,
        )
        if topic != self.topic and (not self.topic or is_silent or rank(topic) < rank(self.topic)):
            self.topic = topic
            self._node.get_logger().info(f"reading the arm's joints from {topic}")
        if topic == self.topic:
            self._last_heard = time.monotonic()
            self._arm.log.observe(stamp_ns(state.header) / 1e9, positions)
