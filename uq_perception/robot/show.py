"""Photos of an object that is shown to the robot: its arm looks at it from a few poses."""

from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

import numpy as np

from uq_perception.arrays import Array
from uq_perception.errors import UQError
from uq_perception.fitting.lessons.offers import Offer, Shown, in_frame
from uq_perception.geometry.box import Box
from uq_perception.perception.object_notes import ObjectNote
from uq_perception.perception.pipeline import Perception
from uq_perception.robot.kinematics import Kinematics
from uq_perception.robot.settings import BehaviourSettings
from uq_perception.robot.tour import Photograph, Shot, poses_around, poses_beside, seen_from

LOOKS = 4
_MIDDLE = 0.6  # of the frame's width and height
_NEAR = 1.1  # of a box
_USUAL_DISTANCE = 0.28  # metres to the table, where there is no depth


class Sight(NamedTuple):
    shot: Shot
    note: ObjectNote
    everything: Sequence[Box]

    def as_lesson(self, name: str, keep_in: Path | None = None) -> Offer:
        """Its frame is written in `keep_in`."""
        shown, shot = Shown(name, self.note.box, self.note), self.shot
        return in_frame(shot.image, [shown], self.everything, shot.reading, keep_in)[0]


def show(
    photograph: Photograph,
    perception: Perception,
    settings: BehaviourSettings,
    kinematics: Kinematics,
    looks: int = LOOKS,
) -> list[Sight]:
    """Each look that shows the object whole and alone."""
    first = photograph(settings.looks[0])
    found, everything = _objects(first, perception, np.array(Box.of(first.image).centre))
    if not _may_be_one(found):
        raise UQError(
            f"the first look pose shows {len(found)} whole objects; lay one alone in the middle of "
            "its view, on a surface that it stands out from"
        )
    ray, table = first.camera.rays(np.array([found[0].box.centre])), first.reading.table
    spot = (table.plane.meet(ray) if table else _USUAL_DISTANCE * ray)[0]
    sights = [Sight(first, found[0], everything)] if len(found) == 1 else []
    sides = poses_beside(spot, first, settings, kinematics)
    around = poses_around(spot, first.joints, settings, kinematics)
    for pose in (pose for pair in zip_longest(sides, around) for pose in pair if pose is not None):
        if len(sights) == looks:
            break
        shot = photograph(pose)
        expected = seen_from(shot.joints, spot, first.joints, settings, kinematics)
        found, everything = _objects(shot, perception, shot.camera.pixels(expected[None])[0])
        if len(found) == 1:  # a guess could teach the wrong thing under this name
            sights.append(Sight(shot, found[0], everything))
    if not sights:
        raise UQError("every look shows the object in pieces; lay it on a plainer surface")
    return sights


def _may_be_one(found: list[ObjectNote]) -> bool:
    """The finder may split a part from one side, and not from the next."""
    boxes = [one.box.grown(_NEAR) for one in found]
    return bool(boxes) and all(boxes[0].intersection(box).area for box in boxes)


def _objects(
    shot: Shot, perception: Perception, expected: Array
) -> tuple[list[ObjectNote], Sequence[Box]]:
    """Those near the `expected` pixel, which the arm's shadow is not; and all that was found."""
    image, reading = shot.image, shot.reading
    middle = Box.around(expected[0], expected[1], *Box.of(image).grown(_MIDDLE)[2:])
    everything = perception.find(image, reading)
    boxes = [
        box
        for box in everything
        if middle.intersection(box.grown(0.01)).area and not box.is_cut_off(image)
    ]
    found = list(zip(boxes, (look.rim for look in perception.look(image, boxes)), strict=True))
    if len(found) > 1 and (table := reading.table):
        found = [(box, rim) for box, rim in found if rim is None or not table.is_flat(rim)]
    return [ObjectNote.in_frame(image, box, rim, reading) for box, rim in found], everything
