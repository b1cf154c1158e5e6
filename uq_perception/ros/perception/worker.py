"""Turns frames into results on a thread of its own, so that the node always answers."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from rclpy.node import Node
from std_msgs.msg import Header
from uq_perception_msgs.msg import ClassifiedObjectArray

from uq_perception.arrays import Array, Image
from uq_perception.errors import FrameError, cause_of
from uq_perception.geometry.agreement import TableReading
from uq_perception.geometry.transforms import TransformError, TransformTree
from uq_perception.io.recordings.frame import Frame
from uq_perception.io.recordings.freeze import FreezeMonitor
from uq_perception.io.recordings.live import LiveFrames
from uq_perception.model.store import Bundle
from uq_perception.perception.certificate import cure_for_drift
from uq_perception.perception.crop_store import CropStore
from uq_perception.perception.detection import overview_of
from uq_perception.perception.inputs import given_boxes
from uq_perception.perception.pipeline import Perception
from uq_perception.perception.placing import about_heights
from uq_perception.perception.stream import Stream
from uq_perception.ros import messages, results
from uq_perception.ros.parameters import Parameters
from uq_perception.ros.perception.camera_place import CameraPlace
from uq_perception.ros.perception.decision_log import DecisionLog
from uq_perception.ros.perception.detect_service import DetectService
from uq_perception.ros.perception.outputs import Outputs
from uq_perception.ros.perception.parameters import PerceptionParameters

_REMEMBER = 5.0  # seconds for which diagnostics show what went wrong with a frame
_FROZEN = "the camera is frozen: its stamps advance, and not one pixel changes"


class Worker:
    def __init__(
        self,
        node: Node,
        perception: Perception,
        parameters: Parameters[PerceptionParameters],
        transforms: TransformTree,
        requests: DetectService,
    ) -> None:
        self._node, self._parameters = node, parameters
        self.place, self._requests = CameraPlace(parameters.values, transforms), requests
        self._stream, self._bundle = Stream(perception), perception.bundle
        values = parameters.values
        self._crops, self.crop_folder = None, ""
        if values.crop_folder:
            self._crops = CropStore(Path(values.crop_folder), values.crop_folder_mb * 1e6)
            self.crop_folder = str(Path(values.crop_folder).expanduser().resolve())
        self._log = DecisionLog(node, values) if values.decision_log else None
        self.outputs, self._freeze = Outputs(node), FreezeMonitor()
        self._thread: threading.Thread | None = None
        self._between_frames = threading.Condition()
        self._is_swapping, self._held_for = False, ""
        self._accepted_in: Frame | None = None  # the last frame, if its result accepts anything
        self._processed = self._refused = 0
        self.inference_ms, self._drift = 0.0, str(self._stream.drift)
        self._drifted = False
        self._troubles: dict[str, tuple[float, str]] = {}  # by kind: when last, and what

    @property
    def classes(self) -> tuple[str, ...]:
        return self._bundle.manifest.classes

    @property
    def certificate_doubts(self) -> list[str]:
        return self._stream.certificate_doubts

    def start(self, frames: LiveFrames) -> None:
        self._stream.tracker.clear()
        self._thread = threading.Thread(target=self._work, args=(frames,), daemon=True)
        self._thread.start()

    def join(self) -> None:
        """After its frames are closed."""
        if self._thread:
            self._thread.join()
        self._accepted_in = None

    def swap(self, bundle: Bundle, settings: dict[str, object]) -> Perception:
        """The old bundle works on while the new one loads. No result of it follows this call."""
        old = self._stream.perception
        new = old.with_bundle(bundle, **settings)
        with self._changing():
            self._stream, self._bundle = Stream(new, self._stream.tracker), bundle
        if not new.engine.shares_graphs_with(old.engine):
            old.close()
        return new

    def hold(self, cause: str) -> None:
        """While there is a cause, every frame is refused for it."""
        if cause != self._held_for:
            with self._changing():
                self._held_for = cause

    def close(self) -> None:
        self._stream.perception.close()
        self.outputs.close()
        if self._log:
            self._log.close()

    def trouble(self, kind: str) -> str:
        when, text = self._troubles.get(kind, (0.0, ""))
        return text if time.monotonic() - when < _REMEMBER else ""

    def warnings(self) -> list[str]:
        found = [self.trouble(kind) for kind in ("frame", "transform", "scale", "height")]
        found += [self._log.problem] if self._log else []
        if self._freeze.has_repeated_for(self._parameters.values.silence_timeout):
            found.append(f"{_FROZEN}, unless it is a simulator's")
        if self._drifted:
            found.append(f"drift: only {self._drift}; {cure_for_drift(self._bundle.manifest)}")
        found.append(self._stream.perception.colour_cast)
        if likeness := self._bundle.manifest.likeness:
            found += [
                f"{x} is refused, since it cannot be told from a ban"
                for x in likeness.refused_with_bans
            ]
        if self._crops and self._crops.full:
            found.append("crop_folder is full; sort or delete its crops")
        return list(filter(None, found))

    def facts(self) -> dict[str, object]:
        engine, doubts = self._stream.perception.engine, self._stream.certificate_doubts
        return {
            "model_id": self._bundle.model_id,
            "backend": f"{engine.backend.name} {engine.precision}",
            "certified": not doubts,
            "uncertified_because": "; ".join(doubts),
            "frames_processed": self._processed,
            "frames_refused": self._refused,
            "inference_ms": round(self.inference_ms, 1),
            "drift": self._drifted,
            "familiar": self._drift,
            "objects_topic": self.outputs.topic,
            "crop_folder": self.crop_folder,
            **({"camera": self.place.knocks} if self.place.knocks else {}),
        }

    @contextmanager
    def _changing(self) -> Iterator[None]:
        self._is_swapping = True
        with self._between_frames:
            yield
            if self._accepted_in:  # or that result would stand for as long as no frame comes
                self._answer(self._accepted_in)
            self._is_swapping = False
            self._between_frames.notify()

    def _work(self, frames: LiveFrames) -> None:
        while frame := frames.take():
            if self._parameters.values.continuous or self._requests.wants(frame.time_ns):
                with self._between_frames:
                    # A lock alone would always fall to this thread again, at a busy camera.
                    self._between_frames.wait_for(lambda: not self._is_swapping)
                    self._answer(frame)

    def _answer(self, frame: Frame) -> None:
        header, target = frame.message.header, self._parameters.values.target_frame
        result = ClassifiedObjectArray(
            header=Header(stamp=header.stamp, frame_id=target or header.frame_id),
            model_id=self._bundle.model_id,
            class_names=list(self.classes),
        )
        try:
            if self._held_for:
                result.camera_pose = results.pose_message(self._placed(self.place.pose, frame))
                result.frame_error = f"nothing is granted: {self._held_for}"
                self._publish(result)
            else:
                self._process(frame, result)
        except Exception as error:  # whatever one frame does, the next must get its turn
            result.camera_pose = results.pose_message(self._placed(self.place.pose, frame))
            self._refuse(result, cause_of(error))
        self._accepted_in = None if all(found.uncertain for found in result.objects) else frame

    def _process(self, frame: Frame, result: ClassifiedObjectArray) -> None:
        values = self._parameters.values
        self._stream.tracker.note_time(frame.time_ns)
        image = frame.decode()
        self._freeze.observe(image, frame.time_ns)
        if self._freeze.is_frozen:
            raise FrameError(f"{_FROZEN}; restart its driver")
        start = time.perf_counter()
        reading, boxes = frame.table_reading(image, values.rig), frame.given_boxes()
        if reading.problem:
            self._note("table", reading.problem)
        detections = self._stream.process(
            image, reading, values.reuse, None if boxes is None else given_boxes(boxes, image)
        )
        result.inference_ms = self.inference_ms = (time.perf_counter() - start) * 1000
        pose = self._placed(self.place.trusted_pose, frame, image, reading)
        overview = overview_of(reading.table, detections)
        result.objects = [results.object_message(found.moved(pose)) for found in detections]
        if overview and pose is not None:
            results.add_overview(result, overview.moved(pose))
        result.camera_pose, result.frame_ok = results.pose_message(pose), True
        result.changed_at = messages.time_message(self._freeze.changed_at_ns)
        self._publish(result)
        self._processed += 1
        self._drifted, self._drift = self._stream.drift.drifted, str(self._stream.drift)
        if self._stream.scale_problem:
            self._note("scale", f"the scale is unknown: {self._stream.scale_problem}")
        flat = (x for x in detections if x.placement and not (x.uncertain or x.placement.size[2]))
        if not reading.has_depth and (labels := sorted({found.label for found in flat})):
            self._note("height", about_heights(labels))
        if self._log:
            self._log.record.note(image, detections, frame.time_ns, self._bundle.model_id)
        self.outputs.show(frame.message.header, image, detections)
        self._save_crops(image, reading)

    def _placed(self, pose_of: Callable[..., Array], *arguments: object) -> Array | None:
        try:
            return pose_of(*arguments)
        except TransformError as error:
            self._note("transform", str(error))
            self._node.get_logger().warning(str(error), throttle_duration_sec=10)
            return None

    def _publish(self, result: ClassifiedObjectArray) -> None:
        self.outputs.publish(result)
        self._requests.offer(result)

    def _note(self, kind: str, text: str) -> None:
        self._troubles[kind] = time.monotonic(), text

    def _refuse(self, result: ClassifiedObjectArray, cause: str) -> None:
        self._refused += 1
        self._note("frame", f"refused a frame: {cause}")
        self._stream.tracker.clear(keep_ids=True)
        if self._node.context.ok():
            self._node.get_logger().warning(f"refused a frame: {cause}", throttle_duration_sec=2)
            if not result.frame_ok:
                result.frame_error = cause
                self._publish(result)

    def _save_crops(self, image: Image, reading: TableReading) -> None:
        for found in self._stream.newcomers:
            try:
                if self._crops and found.uncertain:
                    self._crops.save(image, reading, found, self._bundle.model_id)
            except OSError as error:
                self._node.get_logger().warning(
                    f"cannot save a crop: {error}", throttle_duration_sec=60
                )
