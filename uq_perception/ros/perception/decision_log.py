"""The node's record of its objects, which also hears what became of them in a pick."""

from pathlib import Path

from rclpy.node import Node
from uq_perception_msgs.msg import GraspDecisionArray

from uq_perception.errors import counted
from uq_perception.io.decision_log import LogFile
from uq_perception.io.recordings.pairing import nanoseconds
from uq_perception.perception.record import PICKED, Record
from uq_perception.ros.perception.parameters import PerceptionParameters


class DecisionLog:
    def __init__(self, node: Node, values: PerceptionParameters) -> None:
        self.record = Record(LogFile(Path(values.decision_log), values.decision_log_mb * 1e6))
        self._node = node
        self._outcomes = node.create_subscription(
            GraspDecisionArray, "pick_outcomes", self._hear, 10
        )

    @property
    def problem(self) -> str:
        lost = self.record.lost
        return self.record.problem or f"decision_log lacks {counted(lost, 'object')}" * bool(lost)

    def close(self) -> None:
        self._node.destroy_subscription(self._outcomes)
        self.record.close()

    def _hear(self, outcomes: GraspDecisionArray) -> None:
        for one in outcomes.decisions:
            outcome = PICKED if one.grasp else one.reason
            self.record.note_outcome(one.object.id, nanoseconds(one.object.scored_at), outcome)
