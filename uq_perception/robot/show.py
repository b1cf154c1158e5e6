"""Photos of an object that is shown to the robot: its arm looks at it from a few poses."""

import numpy as np

from uq_perception.errors import UQError
from uq_perception.geometry.box import Box
from uq_perception.perception.object_notes import ObjectNote, cut_out
from uq_perception.perception.pipeline import Perception
from uq_perception.robot.kinematics import Kinematics
from uq_perception.robot.settings import BehaviourSettings
from uq_perception.robot.tour import Photograph, Shot, poses_around

LOOKS = 4
_MIDDLE = 0.6  # of the frame's width and height
_NEAR = 1.1  # of a box
_USUAL_DISTANCE = 0.28  # metres to the table, where there is no depth


def show(
    photograph: Photograph,
    perception: Perception,
    settings: BehaviourSettings,
    kinematics: Kinematics,
    looks: int = LOOKS,
) -> list[bytes]:
    """A cut-out from each look that shows the object whole and alone."""
    first = photograph(settings.looks[0])
    found = _objects(first, perception)
    if not _may_be_one(found):
        raise UQError(
            f"the first look pose shows {len(found)} whole objects; lay one alone in the middle of "
            "its view, on a surface that it stands out from"
        )
    ray, table = first.camera.rays(np.array([found[0].box.centre])), first.reading.table
    spot = (table.plane.meet(ray) if table else _USUAL_DISTANCE * ray)[0]
    pictures = [cut_out(first.image, found[0])] if len(found) == 1 else []
    for pose in poses_around(spot, first.joints, settings, kinematics):
        if len(pictures) == looks:
            break
        shot = photograph(pose)
        found = _objects(shot, perception)
        if len(found) == 1:  # a guess could teach the wrong thing under this name
            pictures.append(cut_out(shot.image, found[0]))
    if not pictures:
        raise UQError("every look shows the object in pieces; lay it on a plainer surface")
    return pictures


def _may_be_one(found: list[ObjectNote]) -> bool:
    """The finder may split a part from one side, and not from the next."""
    boxes = [one.box.grown(_NEAR) for one in found]
    return bool(boxes) and all(boxes[0].intersection(box).area for box in boxes)


def _objects(shot: Shot, perception: Perception) -> list[ObjectNote]:
    """Those in the middle of the view. Where there is depth, the arm's shadow is none of them."""
    image, reading, middle = shot.image, shot.reading, Box.of(shot.image).grown(_MIDDLE)
    boxes = [
        box
        for box in perception.find(image, reading)
        if middle.intersection(box.grown(0.01)).area and not box.is_cut_off(image)
    ]
    found = list(zip(boxes, (look.rim for look in perception.look(image, boxes)), strict=True))
    if len(found) > 1 and (table := reading.table):
        found = [(box, rim) for box, rim in found if rim is None or not table.is_flat(rim)]
    return [ObjectNote.in_frame(image, box, rim, reading) for box, rim in found]
