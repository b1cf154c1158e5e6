"""Keeps a pick and a command's tour of looks from moving one arm at once."""

from action_msgs.msg import GoalStatus, GoalStatusArray
from rclpy.node import Node
from rclpy.qos import qos_profile_action_status_default

TOUR_NODE = "uq_perception_tour"

_PICK_STATUS = "/pick/_action/status"
_UNDER_WAY = (GoalStatus.STATUS_ACCEPTED, GoalStatus.STATUS_EXECUTING, GoalStatus.STATUS_CANCELING)


def count_tours(node: Node) -> int:
    return node.get_node_names().count(TOUR_NODE)


class PickStatus:
    """Of the `pick` action in one namespace."""

    def __init__(self, node: Node, namespace: str) -> None:
        self._node, self._is_under_way = node, False
        self._topic = namespace.rstrip("/") + _PICK_STATUS
        qos = qos_profile_action_status_default
        node.create_subscription(GoalStatusArray, self._topic, self._hear, qos)

    @classmethod
    def of_all(cls, node: Node) -> list["PickStatus"]:
        """The root's, and those of the other namespaces that have one by now."""
        topics = {
            name for name, _ in node.get_topic_names_and_types() if name.endswith(_PICK_STATUS)
        }
        return [cls(node, topic.removesuffix(_PICK_STATUS)) for topic in topics | {_PICK_STATUS}]

    @property
    def is_under_way(self) -> bool:
        """A node that was killed never says that its goal has ended."""
        return self._is_under_way and self._node.count_publishers(self._topic) > 0

    def _hear(self, message: GoalStatusArray) -> None:
        self._is_under_way = any(goal.status in _UNDER_WAY for goal in message.status_list)
