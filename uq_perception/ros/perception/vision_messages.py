"""Our results as vision_msgs."""

from uq_perception_msgs.msg import ClassifiedObjectArray
from vision_msgs.msg import BoundingBox3D, Detection3D, Detection3DArray, ObjectHypothesisWithPose

__all__ = ["Detection3DArray", "detections_3d"]


def detections_3d(result: ClassifiedObjectArray) -> Detection3DArray:
    """The accepted objects that have a pose. The type has no field for a flag."""
    detections = []
    for found in result.objects:
        if found.has_pose and not found.uncertain:
            guess = ObjectHypothesisWithPose()
            guess.hypothesis.class_id, guess.hypothesis.score = found.label, found.confidence
            guess.pose.pose = found.pose
            box = BoundingBox3D(center=found.pose, size=found.size)
            detections.append(
                Detection3D(header=result.header, results=[guess], bbox=box, id=str(found.id))
            )
    return Detection3DArray(header=result.header, detections=detections)
