"""Between our records and ROS messages."""

import array
from collections.abc import Sequence
from typing import Any

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import Point, Pose, Quaternion, Vector3
from sensor_msgs.msg import CameraInfo, CompressedImage, RegionOfInterest
from sensor_msgs.msg import Image as ImageMessage
from std_msgs.msg import ColorRGBA, Header
from uq_perception_msgs.msg import ClassifiedObject, ClassifiedObjectArray, GraspDecision
from visualization_msgs.msg import Marker, MarkerArray

from uq_perception.arrays import Array
from uq_perception.geometry.box import Box
from uq_perception.geometry.poses import to_quaternion, transform
from uq_perception.geometry.tabletop import Placement
from uq_perception.io.camera_info import intrinsics
from uq_perception.io.recordings.pairing import stamp_ns
from uq_perception.perception.annotate import style
from uq_perception.perception.detection import SCORE_FIELDS, Detection
from uq_perception.robot.observations import Observation, ObservedFrame

_TEXT_HEIGHT = 0.015  # metres


def time_message(nanoseconds: int) -> Time:
    return Time(sec=nanoseconds // 10**9, nanosec=nanoseconds % 10**9)


def _byte_array(data: Any) -> "array.array[int]":
    """rclpy checks any other type byte by byte, which takes a thousand times as long."""
    result = array.array("B")
    result.frombytes(data)
    return result


def image_message(header: Header, pixels: Array) -> ImageMessage:
    """RGB, or depth as uint16 millimetres."""
    height, width = pixels.shape[:2]
    return ImageMessage(
        header=header,
        height=height,
        width=width,
        encoding="rgb8" if pixels.ndim == 3 else "16UC1",
        step=pixels[0].nbytes,
        data=_byte_array(np.ascontiguousarray(pixels).data.cast("B")),
    )


def from_bag(message: Any) -> Any:
    """A bag's Image, CompressedImage or CameraInfo as rclpy's, bad or not."""
    stamp = Time(sec=message.header.stamp.sec, nanosec=message.header.stamp.nanosec)
    header = Header(stamp=stamp, frame_id=message.header.frame_id)
    if hasattr(message, "format"):
        return CompressedImage(header=header, format=message.format, data=_byte_array(message.data))
    size = {"header": header, "width": message.width, "height": message.height}
    if hasattr(message, "distortion_model"):
        k, d = intrinsics(message)
        region = {
            name: getattr(message.roi, name) for name in ("x_offset", "y_offset", "width", "height")
        }
        roi = RegionOfInterest(**region)
        return CameraInfo(**size, distortion_model=message.distortion_model, k=k, d=d, roi=roi)
    layout = {name: getattr(message, name) for name in ("encoding", "is_bigendian", "step")}
    return ImageMessage(**size, **layout, data=_byte_array(message.data))


def object_message(found: Detection) -> ClassifiedObject:
    x, y, width, height = map(int, found.box)
    message = ClassifiedObject(
        id=found.id,
        label=found.label,
        probabilities=array.array("f", found.probabilities),
        passes_used=found.passes_used,
        uncertain=found.uncertain,
        reasons=list(found.reasons),
        roi=RegionOfInterest(x_offset=x, y_offset=y, width=width, height=height),
        **{name: getattr(found, name) for name in SCORE_FIELDS},
    )
    if found.placement:
        position, rotation = found.placement.position.tolist(), found.placement.rotation
        message.has_pose = True
        message.pose = Pose(
            position=_filled(Point, position),
            orientation=_filled(Quaternion, to_quaternion(rotation)),
        )
        message.size = _filled(Vector3, found.placement.size)
    return message


def detection_of(message: ClassifiedObject) -> Detection:
    """Without its failed tests, which the message does not hold."""
    roi, seen = message.roi, _observation(message)
    placement = (
        None if seen.pose is None else Placement(seen.pose[:3, 3], seen.pose[:3, :3], seen.size)
    )
    return Detection(
        box=Box(roi.x_offset, roi.y_offset, roi.width, roi.height),
        label=message.label,
        reasons=tuple(message.reasons),
        probabilities=tuple(message.probabilities),
        passes_used=message.passes_used,
        id=message.id,
        placement=placement,
        **{name: getattr(message, name) for name in SCORE_FIELDS},
    )


def decision_as_dict(decision: GraspDecision) -> dict[str, Any]:
    content = detection_of(decision.object).as_dict()
    del content["failed_tests"]
    return {**content, "grasp": decision.grasp, "reason": decision.reason}


def observed_frame(result: ClassifiedObjectArray) -> ObservedFrame:
    stamp, objects = stamp_ns(result.header) / 1e9, tuple(map(_observation, result.objects))
    return ObservedFrame(stamp, result.header.frame_id, result.frame_ok, objects, result.model_id)


def _observation(found: ClassifiedObject) -> Observation:
    p, q, size = found.pose.position, found.pose.orientation, found.size
    pose, sides = (p.x, p.y, p.z, q.x, q.y, q.z, q.w), (size.x, size.y, size.z)
    is_placed = found.has_pose and np.isfinite(pose + sides).all() and min(sides) >= 0
    scores = [*(getattr(found, name) for name in SCORE_FIELDS), *found.probabilities]
    return Observation(
        id=found.id,
        label=found.label,
        confidence=found.confidence,
        entropy=found.entropy,
        uncertain=found.uncertain,
        reasons=tuple(found.reasons),
        score=np.array(scores).tobytes(),
        pose=transform(*pose) if is_placed else None,
        size=sides,
        message=found,
    )


def markers(result: ClassifiedObjectArray) -> MarkerArray:
    """A box and a caption for each object that has a pose, in place of the last frame's."""
    drawn = [Marker(header=result.header, action=Marker.DELETEALL)]
    for found in (found for found in result.objects if found.has_pose):
        colour, text = style(detection_of(found))
        red, green, blue = (channel / 255 for channel in colour)
        common = {"header": result.header, "id": found.id % 2**31, "pose": found.pose}
        size = _filled(
            Vector3, [max(side, 0.002) for side in (found.size.x, found.size.y, found.size.z)]
        )
        drawn += [
            Marker(
                **common,
                ns="boxes",
                type=Marker.CUBE,
                scale=size,
                color=ColorRGBA(r=red, g=green, b=blue, a=0.5),
            ),
            Marker(
                **common,
                ns="captions",
                type=Marker.TEXT_VIEW_FACING,
                text=text,
                scale=Vector3(z=_TEXT_HEIGHT),
                color=ColorRGBA(r=1.0, g=1.0, b=1.0, a=1.0),
            ),
        ]
    return MarkerArray(markers=drawn)


def _filled(kind: type, values: Sequence[float]) -> Any:
    return kind(**dict(zip("xyzw", map(float, values), strict=False)))


def describe(decision: GraspDecision) -> str:
    found = decision.object
    verdict = "GRASP" if decision.grasp else f"skip: {decision.reason}"
    label = f"{found.label}?" if found.uncertain else found.label
    return f"{verdict:20}{label:20}entropy {found.entropy:.2f}  novelty {found.novelty:5.2f}"
