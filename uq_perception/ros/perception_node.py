"""The `uq_perception` lifecycle node: images in, flagged objects out."""

from typing import Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.clock import Clock, ClockType
from rclpy.lifecycle import LifecycleNode, LifecycleState, TransitionCallbackReturn

from uq_perception.bundle.store import load_bundle
from uq_perception.errors import UQError
from uq_perception.perception.pipeline import Perception
from uq_perception.ros.camera import CameraFeed
from uq_perception.ros.parameters import Parameters
from uq_perception.ros.perception_parameters import LIVE, PerceptionParameters
from uq_perception.ros.perception_worker import Worker

_REFRESH_PERIOD, _DIAGNOSTICS_PERIOD = 0.2, 1.0  # seconds


class PerceptionNode(LifecycleNode):  # type: ignore[misc]
    def __init__(self, **options: Any) -> None:
        super().__init__("uq_perception", **options)
        self._worker: Worker | None = None
        self._feed: CameraFeed | None = None
        self._failure = ""
        self._settings = Parameters(self, PerceptionParameters, self._locked)
        self._diagnostics = self.create_publisher(DiagnosticArray, "/diagnostics", 10)
        steady = Clock(clock_type=ClockType.STEADY_TIME)  # a stopped bag must not stop these
        self.create_timer(_REFRESH_PERIOD, self._refresh, clock=steady)
        self.create_timer(_DIAGNOSTICS_PERIOD, self._report, clock=steady)
        if self._settings.values.autostart:
            if self.trigger_configure() != TransitionCallbackReturn.SUCCESS:
                raise UQError(self._failure)
            self.trigger_activate()

    def on_configure(self, state: LifecycleState) -> TransitionCallbackReturn:
        values = self._settings.values
        try:
            perception = Perception(load_bundle(values.model), values)
            perception.finder  # noqa: B018  (loads it now, so that the first frame is not slow)
            self._worker = Worker(self, perception, self._settings)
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
        self._feed = CameraFeed(
            self,
            "image",
            values.transport,
            values.reliability == "reliable",
            values.finder == "depth",
        )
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
        self._worker = None
        return TransitionCallbackReturn.SUCCESS

    on_shutdown = on_error = on_cleanup

    def destroy_node(self) -> None:
        self.on_cleanup(None)
        super().destroy_node()

    def _locked(self, name: str) -> str | None:
        return (
            "while configured; run `cleanup` first" if self._worker and name not in LIVE else None
        )

    def _refresh(self) -> None:
        if self._feed:
            self._feed.refresh()

    def _report(self) -> None:
        facts = self._worker.facts() if self._worker else {}
        if self._feed and self._worker:
            frames, problems = self._feed.frames, self._worker.problems()
            facts |= {"topic": self._feed.topic, "frames_dropped": frames.dropped}
            if silence := self._feed.problem(self._settings.values.silence_timeout):
                problems.insert(0, (DiagnosticStatus.ERROR, silence))
                self.get_logger().warning(silence, throttle_duration_sec=30)
        elif self._failure:
            problems = [(DiagnosticStatus.ERROR, self._failure)]
        else:
            problems = [(DiagnosticStatus.WARN, "not active")]
        status = DiagnosticStatus(
            name=f"{self.get_name()}: perception",
            hardware_id=self.get_fully_qualified_name(),
            level=max((level for level, _ in problems), default=DiagnosticStatus.OK),
            message="; ".join(text for _, text in problems) or "ok",
            values=[KeyValue(key=key, value=str(value)) for key, value in facts.items()],
        )
        report = DiagnosticArray(status=[status])
        report.header.stamp = self.get_clock().now().to_msg()
        self._diagnostics.publish(report)
