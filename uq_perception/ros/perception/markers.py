"""Results as RViz's markers."""

from geometry_msgs.msg import Vector3
from std_msgs.msg import ColorRGBA
from uq_perception_msgs.msg import ClassifiedObjectArray
from visualization_msgs.msg import Marker, MarkerArray

from uq_perception.perception.annotate import style
from uq_perception.ros.results import detection_of

_TEXT_HEIGHT, _THINNEST = 0.015, 0.002  # metres


def markers(result: ClassifiedObjectArray) -> MarkerArray:
    """A box and a caption for each object that has a pose, in place of the last frame's."""
    drawn = [Marker(header=result.header, action=Marker.DELETEALL)]
    for found in (found for found in result.objects if found.has_pose):
        colour, text = style(detection_of(found))
        red, green, blue = (channel / 255 for channel in colour)
        common = {"header": result.header, "id": found.id % 2**31, "pose": found.pose}
        size = Vector3(**{axis: max(getattr(found.size, axis), _THINNEST) for axis in "xyz"})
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
