"""The web page's link to a running perception node. It listens, and sets `model`, and no more."""

import json
import threading
import time
from pathlib import Path
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rcl_interfaces.srv import SetParameters
from rclpy.node import Node
from rclpy.parameter import Parameter

from uq_perception.errors import UQError
from uq_perception.model.store import load_bundle
from uq_perception.perception.pipeline import Perception
from uq_perception.perception.settings import Settings
from uq_perception.ros.diagnostics import steady_timer
from uq_perception.ros.drivers.sharing import PickStatus
from uq_perception.ros.tools.result_feed import ResultFeed
from uq_perception.ui.learner import Learner
from uq_perception.ui.source import Remark, SeenFrame

_TICK = 0.1  # seconds, as are the others
_GONE_AFTER = 3.5  # with no diagnostics, which come each second
_UNWATCHED_AFTER = 3.0  # with no request from a page
_PATIENCE = 10.0  # before a bundle is offered again


class NodeLink(Node):  # type: ignore[misc]
    """The page's threads read it. Only the executor's thread touches ROS."""

    length = None

    def __init__(self, node_name: str, learner: Learner) -> None:
        super().__init__("uq_perception_ui")
        self._name, self._learner = "/" + node_name.strip("/"), learner
        self._status: DiagnosticStatus | None = None
        self._facts: dict[str, str] = {}
        self._heard_at = self._watched_at = self._offered_at = -_PATIENCE
        self._feed: ResultFeed | None = None
        self._is_picking = False
        # Each is the node's process and a model's id: a node that restarts is given it again.
        self._offered = self._delivered = ("", "")
        self._refusal = ""
        self._local: Perception | None = None
        self._local_lock = threading.Lock()
        self.create_subscription(DiagnosticArray, "/diagnostics", self._hear_diagnostics, 20)
        self._pick = PickStatus(self, self._name.rpartition("/")[0])
        self._setter = self.create_client(SetParameters, f"{self._name}/set_parameters")
        steady_timer(self, _TICK, self._tick)

    @property
    def crop_folder(self) -> Path | None:
        return Path(folder) if (folder := self._facts.get("crop_folder")) else None

    def shot(self, index: int) -> SeenFrame | None:
        self._watched_at, feed = time.monotonic(), self._feed
        return feed.newest() if feed and self._is_up else None

    def perception(self) -> Perception:
        if "model_id" not in self._facts:
            raise UQError("the node has no model just now")
        flagging = json.loads(self._facts["flagging"])
        settings = Settings(**self._learner.settings.model_dump() | flagging)
        with self._local_lock:
            model_id, local = self._model_id, self._local
            if not (local and (local.bundle.model_id, local.settings) == (model_id, settings)):
                bundle = self._learner.learnt.bundle
                if bundle.model_id != model_id:
                    bundle = load_bundle(self._facts["model"])
                local = Perception(bundle, settings, self._learner.reader.engine.serving(bundle))
            self._local = local
            return local

    def health(self) -> list[Remark]:
        status, facts = self._status, self._facts
        if not (self._is_up and status):
            cure = "The page will find it once it starts in this ROS domain."
            return [Remark("error", f"The node {self._name} is not running. {cure}")]
        if status.level == DiagnosticStatus.OK:
            remarks = [Remark("ok", f"The camera works. A frame takes {facts['inference_ms']} ms.")]
        else:
            level: Any = "warning" if status.level == DiagnosticStatus.WARN else "error"
            remarks = [Remark(level, f"The node says: {status.message}.")]
        if facts.get("certified") == "True":
            remarks.append(Remark("ok", "The model's bound on wrong accepts holds here."))
        elif "certified" in facts:
            cause = facts["uncertified_because"].partition(";")[0].replace("`", "")
            remarks.append(Remark("note", f"No bound on wrong accepts is proven: {cause}."))
        if self._model_id != self._learner.learnt.bundle.model_id and not self._needs_delivery:
            ours = f"{self._learner.base_name} with your lessons"
            text = f"The node runs {facts['model']}. The next lesson switches it to {ours}."
            remarks.append(Remark("warning", text))
        return remarks

    def progress(self) -> Remark | None:
        if not self._is_up:
            is_waiting = bool(self._learner.learnt.photos)
            return Remark("warning", "The lessons wait for the node.") if is_waiting else None
        if not self._needs_delivery:
            return None
        if self._is_picking:
            return Remark("warning", "The lesson waits until the pick ends.")
        if self._refusal:
            return Remark("error", f"The node refuses the lessons: {self._refusal}.")
        return Remark("note", "Handing the lesson to the node…")

    @property
    def _is_up(self) -> bool:
        return time.monotonic() - self._heard_at < _GONE_AFTER

    @property
    def _wanted(self) -> tuple[str, str]:
        return self._facts.get("process", ""), self._learner.learnt.bundle.model_id

    @property
    def _model_id(self) -> str:
        """The node's. Diagnostics come late, so what it has just taken counts too."""
        is_fresh = time.monotonic() - self._offered_at < _GONE_AFTER
        is_taken = is_fresh and self._delivered[0] == self._wanted[0]
        return self._delivered[1] if is_taken else self._facts.get("model_id", "")

    @property
    def _needs_delivery(self) -> bool:
        """Only once: a model that someone sets afterwards stays until the next lesson."""
        learnt = self._learner.learnt
        was_ours = self._facts.get("model") == str(self._learner.folder)
        has_reason = learnt.photos or was_ours or self._delivered[0] == self._wanted[0]
        is_there = self._wanted == self._delivered or self._model_id == self._wanted[1]
        return bool(has_reason and learnt.revision >= 0 and not is_there)

    def _hear_diagnostics(self, message: DiagnosticArray) -> None:
        for status in message.status:
            facts = {fact.key: fact.value for fact in status.values}
            if status.hardware_id == self._name and "process" in facts:
                is_new = facts.get("model_id") != self._facts.get("model_id")
                self._status, self._facts, self._heard_at = status, facts, time.monotonic()
                if is_new and "model_id" in facts:
                    self._learner.adopt(facts["model"], facts["model_id"])

    def _tick(self) -> None:
        self._is_picking = self._pick.is_under_way
        self._follow_viewers()
        is_due = self._offered != self._wanted or time.monotonic() - self._offered_at > _PATIENCE
        is_free = self._is_up and not self._is_picking and not self._learner.is_learning
        if is_due and is_free and self._needs_delivery and self._setter.service_is_ready():
            self._offer()

    def _follow_viewers(self) -> None:
        """With nobody watching there is no subscription, and so no work for camera or node."""
        is_watched = time.monotonic() - self._watched_at < _UNWATCHED_AFTER
        wanted = ResultFeed.wiring_of(self._facts) if is_watched and self._is_up else None
        if self._feed and self._feed.wiring != wanted:
            self._feed.close()
            self._feed = None
        if self._feed:
            self._feed.refresh()
        elif wanted:
            self._feed = ResultFeed(self, wanted)

    def _offer(self) -> None:
        offer = self._offered = self._wanted
        self._offered_at = time.monotonic()
        model = Parameter("model", value=str(self._learner.folder)).to_parameter_msg()

        def note(future: Any) -> None:
            (result,) = future.result().results
            self._refusal, self._offered_at = result.reason, time.monotonic()
            self._delivered = offer if result.successful else ("", "")

        self._setter.call_async(SetParameters.Request(parameters=[model])).add_done_callback(note)
