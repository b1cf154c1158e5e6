"""The `uq_perception` lifecycle node: images in, flagged objects out."""

import os
from typing import Any

from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.lifecycle import LifecycleNode, LifecycleState, TransitionCallbackReturn

from uq_perception.errors import UQError
from uq_perception.geometry.transforms import TransformTree
from uq_perception.model.store import load_bundle
from uq_perception.perception.pipeline import Perception
from uq_perception.ros.camera import CameraFeed
from uq_perception.ros.diagnostics import Health, publish_diagnostics, steady_timer
from uq_perception.ros.optional import needing_packages
from uq_perception.ros.parameters import Parameters
from uq_perception.ros.perception.detect_service import DetectService
from uq_perception.ros.perception.parameters import LIVE, PerceptionParameters
from uq_perception.ros.perception.worker import Worker

_REFRESH_PERIOD = 0.2  # seconds


class PerceptionNode(LifecycleNode):  # type: ignore[misc]
    def __init__(self, **options: Any) -> None:
        super().__init__("uq_perception", **options)
        self._worker: Worker | None = None
        self._feed: CameraFeed | None = None
        self._failure = ""
        self._settings = Parameters(
            self,
            PerceptionParameters,
            self._locked,
            {"model": self._swap_model, "caution": self._set_caution},
        )
        self._transform_listener: Any = None
        self._requests = DetectService(
            self,
            lambda: self._settings.values.silence_timeout,
            lambda: self._worker.classes if self._worker and self._feed else None,
        )
        steady_timer(self, _REFRESH_PERIOD, self._refresh)
        publish_diagnostics(self, "perception", self._health)
        if self._settings.values.autostart:
            if self.trigger_configure() != TransitionCallbackReturn.SUCCESS:
                raise UQError(self._failure)
            self.trigger_activate()

    def _LifecycleNodeMixin__on_change_state(self, request: Any, response: Any) -> Any:  # noqa: N802
        """rclpy raises on a transition that the state lacks, which would end the process."""
        try:
            return super()._LifecycleNodeMixin__on_change_state(request, response)
        except rclpy_implementation.RCLError:
            state = self._state_machine.current_state[1]
            self.get_logger().warning(
                f"refused transition {request.transition.id}: the node is {state}"
            )
            response.success = False
            return response

    def on_configure(self, state: LifecycleState) -> TransitionCallbackReturn:
        values = self._settings.values
        try:
            if values.finder == "external":
                with needing_packages("the external finder"):
                    import vision_msgs.msg  # noqa: F401
            transforms = self._listen_for_transforms()
            perception = Perception(load_bundle(values.model), values)
            perception.finder  # noqa: B018  (loads it now, so that the first frame is not slow)
            self._worker = Worker(self, perception, self._settings, transforms, self._requests)
        except Exception as error:  # rclpy would swallow it without a word
            self._failure = str(error) if isinstance(error, UQError | OSError) else repr(error)
            if not values.autostart:
                self.get_logger().error(self._failure)
            return TransitionCallbackReturn.FAILURE
        self._failure = ""
        return TransitionCallbackReturn.SUCCESS

    def on_activate(self, state: LifecycleState) -> TransitionCallbackReturn:
        assert self._worker
        values = self._settings.values
        reliable = values.reliability == "reliable"
        self._feed = CameraFeed(self, None, values.transport, reliable, values.finder)
        self._worker.start(self._feed.frames)
        self.get_logger().info(f"classifying {self._feed.topic} with {values.model}")
        return TransitionCallbackReturn.SUCCESS

    def on_deactivate(self, state: LifecycleState | None) -> TransitionCallbackReturn:
        if self._feed and self._worker:
            self._feed.close()
            self._worker.join()
        self._feed = None
        return TransitionCallbackReturn.SUCCESS

    def on_cleanup(self, state: LifecycleState | None) -> TransitionCallbackReturn:
        self.on_deactivate(state)
        if self._worker:
            self._worker.close()
        if self._transform_listener:
            self._transform_listener.close()
        self._worker = self._transform_listener = None
        return TransitionCallbackReturn.SUCCESS

    on_shutdown = on_error = on_cleanup

    def destroy_node(self) -> None:
        self.on_cleanup(None)
        super().destroy_node()

    def _swap_model(self, model: str) -> None:
        """Also when the name is the same: its folder may have been taught since."""
        if not self._worker:
            return
        try:
            self._worker.swap(load_bundle(model))
        except Exception as error:  # whatever is wrong with the new one, the old one works
            cause = str(error) if isinstance(error, UQError | OSError) else repr(error)
            self.get_logger().warning(f"the model stays as it was: {cause}")
            raise UQError(f"the model stays as it was: {cause}") from None
        self.get_logger().info(f"classifying with {model} from now on")

    def _set_caution(self, caution: str) -> None:
        if self._worker:
            self._worker.swap(caution=caution)

    def _locked(self, name: str) -> str | None:
        return (
            "while configured; run `cleanup` first" if self._worker and name not in LIVE else None
        )

    def _listen_for_transforms(self) -> TransformTree:
        tree = TransformTree()
        if self._transform_listener:  # of a configure that failed
            self._transform_listener.close()
            self._transform_listener = None
        if self._settings.values.target_frame:
            with needing_packages("target_frame"):
                from uq_perception.ros.transforms import TransformListener
            self._transform_listener = TransformListener(self, tree)
        return tree

    def _refresh(self) -> None:
        self._requests.settle()
        if self._feed:
            self._feed.refresh()

    def _set_up(self) -> dict[str, object]:
        """What the web page needs in order to see and to judge as this node does."""
        values = self._settings.values
        return {
            "process": os.getpid(),
            "model": values.model,
            "flagging": values.model_dump_json(
                include={"caution", "rule", "score", "threshold", "adaptive"}
            ),
            "table_plane": list(values.table_plane),
        }

    def _health(self) -> Health:
        facts = self._worker.facts() if self._worker else {}
        facts |= self._set_up()
        if not (self._feed and self._worker):
            return (
                Health([self._failure], [], facts)
                if self._failure
                else Health([], ["not active"], facts)
            )
        values, warnings = self._settings.values, self._worker.warnings()
        facts |= {"topic": self._feed.topic, "frames_dropped": self._feed.frames.dropped}
        facts |= {f"{name}_topic": topic for name, topic in self._feed.companion_topics.items()}
        if silence := self._feed.problem(values.silence_timeout):
            self.get_logger().warning(silence, throttle_duration_sec=30)
            return Health([silence], warnings, facts)
        lacks = self._feed.pose_problems(self._worker.trouble("table"), bool(values.table_plane))
        facts["poses"] = "; ".join(lacks) or "ok"
        wants_poses = values.table_plane or values.target_frame or self._feed.offers_poses
        if lacks and wants_poses and self._feed.frames.received and values.finder != "whole-frame":
            self.get_logger().warning(str(facts["poses"]), throttle_duration_sec=60)
            warnings = lacks + warnings
        return Health([], warnings, facts)
