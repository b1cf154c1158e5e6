"""Our results as vision_msgs."""

from geometry_msgs.msg import Pose, Vector3
from uq_perception_msgs.msg import ClassifiedObject, ClassifiedObjectArray
from vision_msgs.msg import BoundingBox3D, Detection3D, Detection3DArray, ObjectHypothesisWithPose

from uq_perception.geometry.footprints import Footprint, up_of
from uq_perception.io.datasets.dataset import REFUSED
from uq_perception.ros.results import observed_frame, pose_message

__all__ = ["Detection3DArray", "detections_3d", "obstacles_3d"]


def detections_3d(result: ClassifiedObjectArray) -> Detection3DArray:
    """The accepted objects that have a pose. The type has no field for a flag."""
    accepted = (found for found in result.objects if found.has_pose and not found.uncertain)
    return Detection3DArray(header=result.header, detections=[_of(x, result) for x in accepted])


def obstacles_3d(result: ClassifiedObjectArray) -> Detection3DArray | None:
    """Everything that was seen. None where the table was not, which is not an empty table."""
    frame = observed_frame(result)
    if not (frame.ok and frame.overview and frame.camera is not None):
        return None
    up = up_of(frame.overview.view, frame.camera[:3, 3])

    def around(name: str, footprint: Footprint) -> Detection3D:
        pose, (x, y, z) = footprint.box(up)
        return _detection(result, name, pose_message(pose), Vector3(x=x, y=y, z=z))

    detections = [
        _of(found, result) if found.has_pose else around(str(found.id), seen.footprint)
        for found, seen in zip(result.objects, frame.objects, strict=True)
        if seen.footprint
    ]
    detections += [around(f"unclaimed-{row}", x) for row, x in enumerate(frame.overview.unclaimed)]
    return Detection3DArray(header=result.header, detections=detections)


def _of(found: ClassifiedObject, result: ClassifiedObjectArray) -> Detection3D:
    named = () if found.uncertain else (found.label, found.confidence)
    return _detection(result, str(found.id), found.pose, found.size, *named)


def _detection(
    result: ClassifiedObjectArray,
    name: str,
    pose: Pose,
    size: Vector3,
    label: str = REFUSED,
    score: float = 0.0,
) -> Detection3D:
    guess = ObjectHypothesisWithPose()
    guess.hypothesis.class_id, guess.hypothesis.score, guess.pose.pose = label, score, pose
    box = BoundingBox3D(center=pose, size=size)
    return Detection3D(header=result.header, results=[guess], bbox=box, id=name)
