"""Between perception's results and our own messages."""

import array
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from geometry_msgs.msg import Point, Point32, Polygon, Pose, Quaternion, Vector3
from sensor_msgs.msg import RegionOfInterest
from uq_perception_msgs import msg
from uq_perception_msgs.msg import ClassifiedObject, ClassifiedObjectArray, GraspDecision

from uq_perception.arrays import Array
from uq_perception.flag.flag import FailedTest
from uq_perception.geometry.box import Box
from uq_perception.geometry.footprints import Footprint, Overview
from uq_perception.geometry.poses import pose_of, to_quaternion, transform
from uq_perception.geometry.tabletop import Placement
from uq_perception.io.recordings.pairing import nanoseconds
from uq_perception.perception.detection import SCORE_FIELDS, Detection
from uq_perception.robot.observations import Observation, ObservedFrame
from uq_perception.ros.messages import time_message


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
        outline=_polygon(found.outline),
        failed_tests=[
            msg.FailedTest(reason=reason, test=test, value=value, threshold=limit)
            for reason, test, value, limit in found.failed_tests
        ],
        scored_at=time_message(found.scored_at),
        **{name: getattr(found, name) for name in SCORE_FIELDS},
    )
    if place := found.placement:
        message.has_pose, message.size = True, _filled(Vector3, place.size)
        message.pose = pose_message(pose_of(place.rotation, place.position))
    if found.footprint:
        message.footprint = _footprint_message(found.footprint)
    return message


def add_overview(result: ClassifiedObjectArray, overview: Overview) -> None:
    result.view = _polygon(overview.view.tolist())
    result.unclaimed = list(map(_footprint_message, overview.unclaimed))


def pose_message(pose: Array | None) -> Pose:
    """No pose is one whose quaternion is zero."""
    if pose is None:
        return Pose(orientation=Quaternion(w=0.0))
    position, orientation = pose[:3, 3].tolist(), to_quaternion(pose[:3, :3])
    return Pose(position=_filled(Point, position), orientation=_filled(Quaternion, orientation))


def detection_of(message: ClassifiedObject) -> Detection:
    """A pose or a footprint that cannot be right is left out."""
    roi, size = message.roi, (message.size.x, message.size.y, message.size.z)
    pose = _pose(message.pose) if message.has_pose and all(0 <= x < np.inf for x in size) else None
    return Detection(
        box=Box(roi.x_offset, roi.y_offset, roi.width, roi.height),
        label=message.label,
        reasons=tuple(message.reasons),
        probabilities=tuple(message.probabilities),
        passes_used=message.passes_used,
        id=message.id,
        placement=None if pose is None else Placement(pose[:3, 3], pose[:3, :3], size),
        failed_tests=tuple(
            FailedTest(t.reason, t.test, t.value, t.threshold) for t in message.failed_tests
        ),
        outline=tuple((point.x, point.y) for point in message.outline.points),
        footprint=_footprint(message.footprint),
        scored_at=nanoseconds(message.scored_at),
        **{name: getattr(message, name) for name in SCORE_FIELDS},
    )


def observed_frame(result: ClassifiedObjectArray) -> ObservedFrame:
    view, unclaimed = _corners(result.view), tuple(filter(None, map(_footprint, result.unclaimed)))
    objects = (
        replace(Observation.of(detection_of(found), found), uncertain=found.uncertain)
        for found in result.objects
    )
    return ObservedFrame(
        stamp=nanoseconds(result.header.stamp) / 1e9,
        frame_id=result.header.frame_id,
        ok=result.frame_ok,
        objects=tuple(objects),
        model_id=result.model_id,
        overview=Overview(view, unclaimed) if view is not None and len(view) > 2 else None,
        camera=_pose(result.camera_pose),
        changed_at=nanoseconds(result.changed_at) / 1e9,
    )


def decision_as_dict(decision: GraspDecision) -> dict[str, Any]:
    content = detection_of(decision.object).as_dict()
    return {**content, "grasp": decision.grasp, "reason": decision.reason}


def describe(decision: GraspDecision) -> str:
    found = decision.object
    verdict = "GRASP" if decision.grasp else f"skip: {decision.reason}"
    label = f"{found.label}?" if found.uncertain else found.label
    return f"{verdict:20}{label:20}entropy {found.entropy:.2f}  novelty {found.novelty:5.2f}"


def _footprint_message(footprint: Footprint) -> msg.Footprint:
    return msg.Footprint(polygon=_polygon(footprint.corners.tolist()), height=footprint.height)


def _footprint(message: msg.Footprint) -> Footprint | None:
    corners = _corners(message.polygon)
    return None if corners is None else Footprint(corners, message.height)


def _polygon(points: Sequence[Sequence[float]]) -> Polygon:
    return Polygon(points=[_filled(Point32, point) for point in points])


def _corners(polygon: Polygon) -> Array | None:
    corners = np.array([(point.x, point.y, point.z) for point in polygon.points])
    return corners if len(corners) and np.isfinite(corners).all() else None


def _pose(message: Pose) -> Array | None:
    p, q = message.position, message.orientation
    values = p.x, p.y, p.z, q.x, q.y, q.z, q.w
    return transform(*values) if np.isfinite(values).all() and any(values[3:]) else None


def _filled(kind: type, values: Sequence[float]) -> Any:
    return kind(**dict(zip("xyzw", map(float, values), strict=False)))
