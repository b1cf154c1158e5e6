"""The `uq_perception` lifecycle node: images in, flagged objects out."""

import time
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.lifecycle import LifecycleNode, LifecycleState, TransitionCallbackReturn
from uq_perception_msgs.msg import PerceptionStatus
from uq_perception_msgs.srv import UseLessons

from uq_perception.errors import UQError, cause_of
from uq_perception.geometry.transforms import TransformTree
from uq_perception.ros.camera import CameraFeed
from uq_perception.ros.diagnostics import Health, publish_diagnostics, steady_timer
from uq_perception.ros.optional import needing_packages
from uq_perception.ros.parameters import Parameters
from uq_perception.ros.perception.detect_service import DetectService
from uq_perception.ros.perception.keeper import Keeper
from uq_perception.ros.perception.parameters import LIVE, PerceptionParameters
from uq_perception.ros.perception.status import StatusTopic
from uq_perception.ros.perception.worker import Worker
from uq_perception.ros.waiting import while_listening

_REFRESH_PERIOD, _SETTLING, _TF_SETTLING = 0.2, 5.0, 2.0  # seconds


class PerceptionNode(LifecycleNode):  # type: ignore[misc]
    def __init__(self, **options: Any) -> None:
        super().__init__("uq_perception", **options)
        self._worker: Worker | None = None
        self._keeper: Keeper | None = None
        self._feed: CameraFeed | None = None
        self._failure, self._had_poses_at = "", time.monotonic()
        self._settings = Parameters(
            self,
            PerceptionParameters,
            self._locked,
            {"model": self._swap_model, "caution": self._set_caution},
        )
        self._transforms = TransformTree()
        self._transform_listener: Any = None
        self._broadcaster: Any = None
        self._requests = DetectService(
            self,
            lambda: self._settings.values.silence_timeout,
            lambda: self._worker.classes if self._worker and self._feed else None,
        )
        self._status = StatusTopic(self)
        self.create_service(UseLessons, "~/use_lessons", self._use_lessons)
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
            self._forget_transforms()
            if values.camera_pose:
                with suppress(UQError):  # then only others lack the transform
                    self._listen_for_transforms()
            elif values.target_frame:
                self._listen_for_transforms()
            keeper = Keeper(self.get_fully_qualified_name(), values)
            perception = keeper.perception.ready()
            self._worker = Worker(
                self, perception, self._settings, self._transforms, self._requests
            )
            self._keeper = keeper
            keeper.start(self._worker.swap, self._worker.hold)
        except Exception as error:  # rclpy would swallow it without a word
            self._failure = cause_of(error)
            if not values.autostart:
                self.get_logger().error(self._failure)
            return TransitionCallbackReturn.FAILURE
        self._failure = ""
        return TransitionCallbackReturn.SUCCESS

    def on_activate(self, state: LifecycleState) -> TransitionCallbackReturn:
        assert self._worker and self._keeper
        values = self._settings.values
        reliable = values.reliability == "reliable"
        self._feed = CameraFeed(self, None, values.transport, reliable, values.finder)
        self._worker.start(self._feed.frames)
        lessons = f" and the lessons in {self._keeper.folder}" if self._keeper.folder else ""
        self.get_logger().info(f"classifying {self._feed.topic} with {values.model}{lessons}")
        return TransitionCallbackReturn.SUCCESS

    def on_deactivate(self, state: LifecycleState | None) -> TransitionCallbackReturn:
        if self._feed and self._worker:
            self._feed.close()
            self._worker.join()
        self._feed = None
        return TransitionCallbackReturn.SUCCESS

    def on_cleanup(self, state: LifecycleState | None) -> TransitionCallbackReturn:
        self.on_deactivate(state)
        if self._keeper and self._worker:
            self._keeper.close()
            self._worker.close()
        self._forget_transforms()
        self._keeper = self._worker = None
        return TransitionCallbackReturn.SUCCESS

    on_shutdown = on_error = on_cleanup

    def destroy_node(self) -> None:
        self.on_cleanup(None)
        super().destroy_node()

    def _swap_model(self, model: str) -> None:
        if not self._keeper:
            return
        try:
            while_listening(self, partial(self._keeper.set_model, model))
        except Exception as error:  # whatever is wrong with the new one, the old one works
            self.get_logger().warning(f"the model stays as it was: {cause_of(error)}")
            raise UQError(f"the model stays as it was: {cause_of(error)}") from None
        self.get_logger().info(f"classifying with {model} from now on")

    def _set_caution(self, caution: str) -> None:
        if self._keeper:
            while_listening(self, partial(self._keeper.set_caution, caution))

    def _use_lessons(
        self, request: UseLessons.Request, response: UseLessons.Response
    ) -> UseLessons.Response:
        folder = Path(request.folder).resolve() if request.folder else None
        try:
            if not self._keeper:
                raise UQError("the node is not configured")
            while_listening(self, partial(self._keeper.use_lessons, folder))
            response.success, response.model_id = True, self._keeper.learnt.bundle.model_id
        except Exception as error:
            response.message = cause_of(error)
        return response

    def _locked(self, name: str) -> str | None:
        return (
            "while configured; run `cleanup` first" if self._worker and name not in LIVE else None
        )

    def _listen_for_transforms(self) -> None:
        """Only where it is needed: in Python, a busy /tf costs a share of a core."""
        with needing_packages("target_frame"):
            from uq_perception.ros.transforms import TransformListener
        self._transform_listener = TransformListener(self, self._transforms)
        self._listening_since = time.monotonic()

    def _publish_camera_pose(self) -> None:
        """For RViz and other nodes, once /tf has had time to show what it holds already."""
        if not (self._worker and self._transform_listener):
            return
        is_settled = time.monotonic() - self._listening_since > _TF_SETTLING
        if is_settled and (link := self._worker.place.missing_link()):
            from uq_perception.ros.transforms import TransformBroadcaster

            self._broadcaster = self._broadcaster or TransformBroadcaster(self, "/tf_static")
            self._broadcaster.send(self._settings.values.target_frame, link[0], 0, link[1])

    def _forget_transforms(self) -> None:
        if self._transform_listener:
            self._transform_listener.close()
        if self._broadcaster:
            self._broadcaster.close()
        self._broadcaster = None
        self._transforms, self._transform_listener = TransformTree(), None

    def _refresh(self) -> None:
        self._requests.settle()
        if self._feed:
            self._feed.refresh()
        if self._worker and self._worker.place.doubts_frame and not self._transform_listener:
            with suppress(UQError):  # a robot without tf2_msgs has no /tf
                self._listen_for_transforms()
        self._publish_camera_pose()
        keeper = self._keeper
        runs = (keeper.learnt.bundle.model_id, keeper.caution, keeper.is_learning) if keeper else ()
        if self._status.is_due((*runs, keeper and keeper.problem, bool(self._feed))):
            self._status.publish(self._described())

    def _described(self) -> PerceptionStatus:
        values, (errors, warnings, _) = self._settings.values, self._health()
        status = PerceptionStatus(
            level=2 if errors else int(bool(warnings)),
            problems=errors + warnings,
            table_plane=list(values.table_plane),
            lens=list(values.lens),
            **values.model_dump(include={"model", "caution", "rule", "score", "adaptive"}),
            threshold=float(values.threshold),
        )
        if (keeper := self._keeper) and (worker := self._worker):
            learnt = keeper.learnt
            status.model, status.caution = learnt.base, keeper.caution
            status.region = list(keeper.perception.settings.region)
            status.model_id, status.lessons_revision = learnt.bundle.model_id, learnt.revision
            status.class_names = list(learnt.bundle.manifest.classes)
            status.lessons, status.lessons_problem = str(keeper.folder or ""), keeper.problem
            status.is_learning, status.inference_ms = keeper.is_learning, worker.inference_ms
            status.uncertified_because = worker.certificate_doubts
            status.objects_topic, status.crop_folder = worker.outputs.topic, worker.crop_folder
        if feed := self._feed:
            status.is_active, status.image_topic = True, feed.topic
            status.depth_topic, status.camera_info_topic = feed.companion_topics.values()
        return status

    def _health(self) -> Health:
        facts = self._worker.facts() if self._worker else {}
        facts["model"] = self._keeper.learnt.base if self._keeper else self._settings.values.model
        if not (self._feed and self._worker):
            return (
                Health([self._failure], [], facts)
                if self._failure
                else Health([], ["not active"], facts)
            )
        values, warnings = self._settings.values, self._worker.warnings()
        facts |= {"topic": self._feed.topic, "frames_dropped": self._feed.frames.dropped}
        facts |= {f"{name}_topic": topic for name, topic in self._feed.companion_topics.items()}
        if self._keeper and (problem := self._keeper.problem):
            self.get_logger().error(f"nothing is granted: {problem}", throttle_duration_sec=30)
            return Health([f"nothing is granted: {problem}"], warnings, facts)
        if silence := self._feed.problem(values.silence_timeout):
            self.get_logger().warning(silence, throttle_duration_sec=30)
            return Health([silence], warnings, facts)
        lacks = self._feed.pose_problems(self._worker.trouble("table"), values.rig)
        facts["poses"] = "; ".join(lacks) or "ok"
        wants_poses = values.table_plane or values.target_frame or self._feed.offers_poses
        if lacks and wants_poses and self._feed.frames.received and values.finder != "whole-frame":
            warnings = lacks + warnings
            # A topic may be found a little after its first image, or go a little before the node.
            if time.monotonic() - self._had_poses_at > _SETTLING:
                self.get_logger().warning(str(facts["poses"]), throttle_duration_sec=60)
        else:
            self._had_poses_at = time.monotonic()
        return Health([], warnings, facts)
