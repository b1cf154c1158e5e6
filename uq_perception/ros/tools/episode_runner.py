"""Runs episodes: sets the table, asks the behaviour node to pick, and scores the world."""

from collections.abc import Callable, Sequence
from typing import Any

from rclpy.action import ActionClient
from rclpy.executors import Executor
from rclpy.node import Node
from std_srvs.srv import Trigger
from uq_perception_msgs.action import Pick
from uq_perception_msgs.msg import GraspDecisionArray

from uq_perception.errors import UQError
from uq_perception.fitting.lessons.link import NO_LESSONS
from uq_perception.ros.runtime import spin_until
from uq_perception.ros.sim.node import CAMERA_TOPICS, SimNode
from uq_perception.ros.tools.processes import NodeProcess
from uq_perception.sim.episode import Episode, Played
from uq_perception.sim.mjcf import GRIPPER_STROKE

_START_TIMEOUT, _CALL_TIMEOUT, _EPISODE_TIMEOUT = 900.0, 30.0, 900.0  # seconds


def start_perception(parameters: dict[str, object]) -> NodeProcess:
    ours = {"lessons": NO_LESSONS, **parameters, "use_sim_time": True, "silence_timeout": 30}
    return NodeProcess("perception", ours, CAMERA_TOPICS)


def start_behaviour(parameters: dict[str, object] | None = None) -> NodeProcess:
    usual = {"use_sim_time": True, "move_arm": True, "gripper_stroke": GRIPPER_STROKE}
    return NodeProcess("behaviour", usual | (parameters or {}))


class EpisodeRunner(Node):  # type: ignore[misc]
    def __init__(
        self, executor: Executor, simulator: SimNode, children: Sequence[NodeProcess]
    ) -> None:
        super().__init__("episode_runner")
        executor.add_node(self)
        self.children, self._simulator = children, simulator
        self.on_feedback: Callable[[Pick.Feedback], None] = lambda _: None
        self._pick = ActionClient(self, Pick, "pick")
        self._empty_tray = self.create_client(Trigger, "grasp_behaviour/empty_tray")
        self._heard = False
        self.create_subscription(GraspDecisionArray, "grasp_decisions", self._hear, 1)

    def play(self, episode: Episode, labels: Sequence[str]) -> Played:
        """A full tray is unloaded, and the goal is sent again."""
        result = self.outcome(self.start(episode, labels))
        while result.outcome == result.OUTCOME_TRAY_FULL:
            self._simulator.world.unload_tray()
            self._wait(self._empty_tray.call_async(Trigger.Request()), _CALL_TIMEOUT)
            result = self.outcome(self.send(labels))
        skipped = [(decision.object.label, decision.reason) for decision in result.skipped]
        return Played(self._simulator.world.score(), result.outcome, result.message, skipped)

    def start(self, episode: Episode, labels: Sequence[str]) -> Any:
        """The accepted goal's handle."""

        def ready() -> bool:
            return (
                self._heard and self._pick.server_is_ready() and self._empty_tray.service_is_ready()
            )

        if not spin_until(self.executor, ready, _START_TIMEOUT, self.children):
            raise UQError("the nodes did not start; run `uq-perception doctor`")
        self._simulator.begin(episode)
        self._wait(self._empty_tray.call_async(Trigger.Request()), _CALL_TIMEOUT)
        return self.send(labels)

    def send(self, labels: Sequence[str], max_objects: int = 0) -> Any:
        goal = Pick.Goal(labels=list(labels), max_objects=max_objects)
        sent = self._pick.send_goal_async(goal, lambda news: self.on_feedback(news.feedback))
        handle = self._wait(sent, _CALL_TIMEOUT)
        if not handle.accepted:
            raise UQError("the behaviour node rejected the goal; its log above says why")
        return handle

    def outcome(self, handle: Any) -> Pick.Result:
        return self._wait(handle.get_result_async(), _EPISODE_TIMEOUT).result

    def destroy_node(self) -> None:
        self._pick.destroy()
        super().destroy_node()

    def _hear(self, _decisions: GraspDecisionArray) -> None:
        self._heard = True

    def _wait(self, future: Any, timeout: float) -> Any:
        if not spin_until(self.executor, future.done, timeout, self.children):
            raise UQError(f"the behaviour node gave no answer in {timeout:.0f} s")
        return future.result()
