"""Photos of an object that is shown to the robot: its arm looks at it from a few poses."""

import numpy as np

from uq_perception.behaviour.settings import BehaviourSettings
from uq_perception.behaviour.tour import Photograph, Shot, poses_around
from uq_perception.errors import UQError
from uq_perception.perception.finders import Finder
from uq_perception.teaching.cut_outs import Sighting, cut_out
from uq_perception.vision.box import Box

LOOKS = 4
_USUAL_DISTANCE = 0.28  # metres to the table, where there is no depth


def show(
    photograph: Photograph, finder: Finder, settings: BehaviourSettings, looks: int = LOOKS
) -> list[bytes]:
    """A cut-out from each look that shows the object whole and alone."""
    first = photograph(settings.looks[0])
    box = _only_object(first, finder)
    if isinstance(box, str):
        raise UQError(f"the first look pose shows {box}; lay one object in the middle of its view")
    ray, table = first.camera.rays(np.array([box.centre])), first.reading.table
    spot = (table.plane.meet(ray) if table else _USUAL_DISTANCE * ray)[0]
    pictures = [_picture(first, box)]
    for pose in poses_around(spot, first.joints, settings):
        if len(pictures) == looks:
            break
        shot = photograph(pose)
        if isinstance(box := _only_object(shot, finder), Box):
            pictures.append(_picture(shot, box))
    return pictures


def _only_object(shot: Shot, finder: Finder) -> Box | str:
    """Or what is there instead. A guess could teach the wrong thing under this name."""
    whole = [box for box in finder(shot.image, shot.reading) if not box.is_cut_off(shot.image)]
    if len(whole) == 1:
        return whole[0]
    return f"{len(whole)} objects" if whole else "no whole object"


def _picture(shot: Shot, box: Box) -> bytes:
    return cut_out(shot.image, Sighting.in_frame(shot.image, box, shot.reading))
