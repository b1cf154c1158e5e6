"""Turns frames into results on a thread of its own, so that the node always answers."""

import threading
import time
from pathlib import Path

from diagnostic_msgs.msg import DiagnosticStatus
from rclpy.node import Node
from sensor_msgs.msg import Image as ImageMessage
from uq_perception_msgs.msg import ClassifiedObjectArray
from visualization_msgs.msg import MarkerArray

from uq_perception.arrays import Image
from uq_perception.errors import UQError
from uq_perception.perception.annotate import annotate
from uq_perception.perception.crop_store import CropStore
from uq_perception.perception.pipeline import Perception, Stream
from uq_perception.ros import messages
from uq_perception.ros.parameters import Parameters
from uq_perception.ros.perception_parameters import PerceptionParameters
from uq_perception.sources.frame import Frame
from uq_perception.sources.live import LiveFrames

_REMEMBER_REFUSAL = 5.0  # seconds
_MAX_GAP_NS = 10**9  # between frames; over a longer one, anything may have been swapped


class Worker:
    def __init__(
        self, node: Node, perception: Perception, parameters: Parameters[PerceptionParameters]
    ) -> None:
        self._node, self._parameters = node, parameters
        self._stream, self._bundle = Stream(perception), perception.bundle
        values = parameters.values
        self._crops = None
        if values.crop_folder:
            self._crops = CropStore(Path(values.crop_folder), values.crop_folder_mb * 1e6)
        self._objects = node.create_publisher(ClassifiedObjectArray, "objects", 10)
        self._annotated = node.create_publisher(ImageMessage, "~/annotated", 2)
        self._markers = node.create_publisher(MarkerArray, "~/markers", 2)
        self._thread: threading.Thread | None = None
        self._last_stamp_ns = self._processed = self._refused = 0
        self._inference_ms, self._drift = 0.0, str(self._stream.drift)
        self._drifted = False
        self._refusal = (-_REMEMBER_REFUSAL, "")

    def start(self, frames: LiveFrames) -> None:
        self._stream.tracker.clear()
        self._thread = threading.Thread(target=self._work, args=(frames,), daemon=True)
        self._thread.start()

    def join(self) -> None:
        """After its frames are closed."""
        if self._thread:
            self._thread.join()

    def close(self) -> None:
        self._stream.perception.close()
        for publisher in (self._objects, self._annotated, self._markers):
            self._node.destroy_publisher(publisher)

    def problems(self) -> list[tuple[bytes, str]]:
        found = []
        if time.monotonic() - self._refusal[0] < _REMEMBER_REFUSAL:
            found.append((DiagnosticStatus.WARN, f"refused a frame: {self._refusal[1]}"))
        if self._drifted:
            advice = "run `uq-perception capture` and `calibrate` here"
            found.append((DiagnosticStatus.WARN, f"drift: only {self._drift}; {advice}"))
        if self._crops and self._crops.full:
            found.append((DiagnosticStatus.WARN, "crop_folder is full; sort or delete its crops"))
        return found

    def facts(self) -> dict[str, object]:
        engine = self._stream.perception.engine
        return {
            "model_id": self._bundle.model_id,
            "backend": f"{engine.backend.name} {engine.precision}",
            "certified": self._stream.perception.scorer.thresholds.certificate.certified,
            "frames_processed": self._processed,
            "frames_refused": self._refused,
            "inference_ms": round(self._inference_ms, 1),
            "drift": self._drifted,
            "familiar": self._drift,
        }

    def _work(self, frames: LiveFrames) -> None:
        while frame := frames.take():
            result = ClassifiedObjectArray(
                header=frame.message.header,
                model_id=self._bundle.model_id,
                class_names=list(self._bundle.manifest.classes),
            )
            try:
                self._process(frame, result)
            except Exception as error:  # whatever one frame does, the next must get its turn
                self._refuse(result, str(error) if isinstance(error, UQError) else repr(error))

    def _process(self, frame: Frame, result: ClassifiedObjectArray) -> None:
        values = self._parameters.values
        if not 0 <= frame.time_ns - self._last_stamp_ns <= _MAX_GAP_NS:
            self._stream.tracker.clear(keep_ids=frame.time_ns > self._last_stamp_ns)
        self._last_stamp_ns = frame.time_ns
        image = frame.decode()
        start = time.perf_counter()
        detections = self._stream.process(image, frame.tabletop(image, values.plane), values.reuse)
        result.inference_ms = self._inference_ms = (time.perf_counter() - start) * 1000
        result.objects, result.frame_ok = list(map(messages.object_message, detections)), True
        self._objects.publish(result)
        self._processed += 1
        self._drifted, self._drift = self._stream.drift.drifted, str(self._stream.drift)
        if self._annotated.get_subscription_count():
            self._annotated.publish(
                messages.image_message(result.header, annotate(image, detections))
            )
        if self._markers.get_subscription_count():
            self._markers.publish(messages.markers(result))
        self._save_crops(image)

    def _refuse(self, result: ClassifiedObjectArray, cause: str) -> None:
        self._refused += 1
        self._refusal = time.monotonic(), cause
        self._stream.tracker.clear(keep_ids=True)
        if self._node.context.ok():
            self._node.get_logger().warning(f"refused a frame: {cause}", throttle_duration_sec=2)
            if not result.frame_ok:
                result.frame_error = cause
                self._objects.publish(result)

    def _save_crops(self, image: Image) -> None:
        for found in self._stream.newcomers:
            try:
                if self._crops and found.uncertain:
                    self._crops.save(image, found, self._bundle.model_id)
            except OSError as error:
                self._node.get_logger().warning(
                    f"cannot save a crop: {error}", throttle_duration_sec=60
                )
