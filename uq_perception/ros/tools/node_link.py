"""The web page's link to a running perception node. It shows what the node says of itself."""

import threading
import time
from pathlib import Path
from typing import Any

from rclpy.node import Node
from uq_perception_msgs.msg import PerceptionStatus
from uq_perception_msgs.srv import UseLessons

from uq_perception.errors import UQError
from uq_perception.fitting.lessons.link import link_lessons, linked_lessons
from uq_perception.ros.diagnostics import steady_timer
from uq_perception.ros.perception.status import LATCHED
from uq_perception.ros.tools.result_feed import ResultFeed, Wiring
from uq_perception.ui.source import Remark, Running, SeenFrame

_TICK = 0.1  # seconds, as are the others
_GONE_AFTER = 3.5  # with no status, which comes each second
_UNWATCHED_AFTER = 3.0  # with no request from a page
_PATIENCE = 30.0  # for the node to learn a folder


class NodeLink(Node):  # type: ignore[misc]
    """The page's threads read it. Only the executor's thread subscribes."""

    length = None

    def __init__(self, node_name: str) -> None:
        super().__init__("uq_perception_ui")
        self._name = "/" + node_name.strip("/")
        self._status = PerceptionStatus()
        self._heard_at = self._watched_at = -_PATIENCE
        self._feed: ResultFeed | None = None
        self.create_subscription(PerceptionStatus, f"{self._name}/status", self._hear, LATCHED)
        self._lessons = self.create_client(UseLessons, f"{self._name}/use_lessons")
        steady_timer(self, _TICK, self._follow_viewers)

    @property
    def is_up(self) -> bool:
        return time.monotonic() - self._heard_at < _GONE_AFTER

    @property
    def crop_folder(self) -> Path | None:
        return Path(folder) if (folder := self._status.crop_folder) else None

    @property
    def lessons_folder(self) -> Path | None:
        """The one that it follows, or will once it is back."""
        if not self._status.model_id:
            return linked_lessons(self._name)
        return Path(folder) if (folder := self._status.lessons) else None

    def shot(self, index: int) -> SeenFrame | None:
        self._watched_at, feed = time.monotonic(), self._feed
        return feed.newest() if feed and self.is_up else None

    def running(self) -> Running | None:
        status = self._status
        if not (self.is_up and status.model_id):
            return None
        names = "caution", "rule", "score", "threshold", "adaptive"
        flagging = {name: getattr(status, name) for name in names} | {"region": (*status.region,)}
        return Running(
            status.model,
            status.model_id,
            self.lessons_folder,
            flagging,
            status.lessons_problem,
            status.lessons_revision,
        )

    def follow(self, folder: Path) -> None:
        if (other := self.lessons_folder) == folder:
            return
        if other:
            raise UQError(f"the robot follows the lessons in {other}; start `ui` on that folder")
        if not (self.is_up and self._status.model_id and self._lessons.service_is_ready()):
            link_lessons(self._name, folder)
            return
        answered, answer = (
            threading.Event(),
            self._lessons.call_async(UseLessons.Request(folder=str(folder))),
        )
        answer.add_done_callback(lambda _: answered.set())
        if not answered.wait(_PATIENCE):
            link_lessons(self._name, folder)
        elif not answer.result().success:
            raise UQError(f"the robot refuses these lessons: {answer.result().message}")

    def health(self) -> list[Remark]:
        status = self._status
        if not self.is_up:
            cure = "The page will find it once it starts in this ROS domain."
            return [Remark("error", f"The node {self._name} is not running. {cure}")]
        level: Any = "warning" if status.level == status.LEVEL_WARNING else "error"
        remarks = [Remark(level, f"The node says: {problem}.") for problem in status.problems]
        if not remarks and self._feed and (silence := self._feed.silence) > _GONE_AFTER:
            cause = "the camera has stopped, or the node's `continuous` is off"
            remarks = [Remark("error", f"No picture has come for {silence:.0f} s: {cause}.")]
        remarks = remarks or [
            Remark("ok", f"The camera works. A frame takes {status.inference_ms:.0f} ms.")
        ]
        if status.uncertified_because:
            cause = status.uncertified_because[0].partition(";")[0].replace("`", "")
            remarks.append(Remark("note", f"How often it errs here is not proven: {cause}."))
        elif status.model_id:
            remarks.append(Remark("ok", "The model's bound on wrong accepts holds here."))
        return remarks

    def _hear(self, status: PerceptionStatus) -> None:
        self._status, self._heard_at = status, time.monotonic()

    def _follow_viewers(self) -> None:
        """With nobody watching there is no subscription, and so no work for camera or node."""
        is_watched = time.monotonic() - self._watched_at < _UNWATCHED_AFTER
        is_wanted = is_watched and self.is_up and self._status.is_active
        wanted = Wiring.of(self._status) if is_wanted else None
        if self._feed and self._feed.wiring != wanted:
            self._feed.close()
            self._feed = None
        if self._feed:
            self._feed.refresh()
        elif wanted:
            self._feed = ResultFeed(self, wanted)
