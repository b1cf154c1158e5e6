"""Which thing in a photo is the part. What stays the same between the photos is background."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import cv2
import numpy as np

from uq_perception.arrays import Array, Image
from uq_perception.errors import FrameError
from uq_perception.fitting.reading import PhotoReader
from uq_perception.geometry.agreement import NO_TABLE
from uq_perception.geometry.box import Box, WholePicture
from uq_perception.geometry.resampling import resize
from uq_perception.model.croppers.outline import Outlined
from uq_perception.perception.finders import objects_in_photo

SEVERAL, HELD, NOTHING = (
    "it shows several objects",
    "something reaches it from the picture's edge, as a hand does",
    "no object stands out",
)
_SIDE = 160  # pixels along the longer side, at which photos are compared
_MOST_COMPARED = 24
_CHANGE, _NOISE_MARGIN = 14.0, 4.0  # grey levels; and times the table's own change
_MOSTLY = 0.6  # of a photo must be as in another, for the two to show one table
_LEAST_PART = 150.0  # grey levels times pixels, of change
_RIVAL_CHANGE, _RIVAL_SIZE = 0.45, 0.6  # of the part's change; and of its diagonal
_SAME_THING, _TOUCHING = 0.55, 1.1  # an overlap of boxes; and a factor on them
_PLAIN = 6.0  # grey levels between the pixels of a picture of nothing
_AROUND = np.ones((3, 3), np.uint8)


class Choice(NamedTuple):
    box: Box
    found: list[Box]  # all that the finder sees in the photo
    is_frame: bool  # other photos show the same table, so its size in the picture may count
    doubt: str = ""


class Backgrounds:
    """Small copies of the photos, by their size."""

    def __init__(self, photos: Iterable[Image]) -> None:
        by_size = defaultdict(list)
        for photo in photos:
            by_size[photo.shape].append(_small(photo))
        self._by_size = {
            size: sorted(some, key=np.ndarray.tobytes)[:: -(-len(some) // _MOST_COMPARED)]
            for size, some in by_size.items()
        }

    def change_in(self, photo: Image) -> Array | None:
        """By how much each pixel differs beyond noise; None if no other photo shows its table."""
        small, changes = _small(photo).astype(np.float32), []
        for other in self._by_size.get(photo.shape, ()):
            gain = np.median((small[::4, ::4] + 1) / (other[::4, ::4] + 1.0), axis=(0, 1))
            change = np.abs(small - other * gain.clip(0.8, 1.25).astype(np.float32)).max(axis=2)
            is_copy = (change - _CHANGE).clip(min=0).sum() < _LEAST_PART  # the part has not moved
            if (change < _CHANGE).mean() > _MOSTLY and not is_copy:
                changes.append(change)
        if len(changes) < 2:  # with one, its own part would show as a second object
            return None
        usual = np.quantile(changes, 0.4, axis=0, method="lower")
        return np.asarray((usual - max(_CHANGE, _NOISE_MARGIN * np.median(usual))).clip(min=0))


def choose(image: Image, backgrounds: Backgrounds, reader: PhotoReader) -> Choice:
    try:
        found = reader.finder(image, NO_TABLE)
    except FrameError:  # a busy surface
        found = []
    change = backgrounds.change_in(image)
    if change is None or not (things := _changed_things(change, found, image)):
        return _by_itself(image, found, reader, has_peers=change is not None)
    (most, box), *others = things
    if box.is_cut_off(image):
        return _by_itself(image, found, reader, has_peers=False)
    same = max(found, key=box.iou, default=box)
    is_found = same.iou(box) >= _SAME_THING and same.diagonal * _TOUCHING**2 >= box.diagonal
    rivals = [x for x, other in others if x > _RIVAL_CHANGE * most and not other.is_cut_off(image)]
    return Choice(same if is_found else box, found, True, SEVERAL * bool(rivals))


def _changed_things(change: Array, found: list[Box], image: Image) -> list[tuple[float, Box]]:
    """Each with its amount of change, the most first. The finder's outlines join its bits."""
    factor, is_changed = change.shape[1] / image.shape[1], (change > 0).view(np.uint8).copy()
    for box in found:
        corners = box.outline.points if isinstance(box, Outlined) else box.corners
        own = cv2.fillPoly(is_changed * 0, [np.int32(corners * factor)], 1)
        if own.any() and (change[own > 0] > 0).mean() > 0.3:
            is_changed |= own
    count, things = cv2.connectedComponents(cv2.dilate(is_changed, _AROUND))
    amounts = np.bincount(things.ravel(), change.ravel(), count)
    return [
        (
            amounts[number],
            Box(*cv2.boundingRect(is_changed * (things == number))).scaled(1 / factor),
        )
        for number in np.argsort(-amounts)
        if number and amounts[number] >= _LEAST_PART
    ]


def _by_itself(image: Image, found: list[Box], reader: PhotoReader, has_peers: bool) -> Choice:
    """The largest thing in full view, or else the whole picture, which may be a tight crop."""
    largest, *others = objects_in_photo(lambda *_: found, image)
    if isinstance(largest, WholePicture):
        (shape,) = reader.outlines(image, [largest])
        is_plain = _small(image).std(axis=(0, 1)).max() < _PLAIN
        is_empty = is_plain or (has_peers and not shape.is_found)
        doubt = NOTHING if is_empty else HELD * _is_reached(image, shape.points, shape.is_found)
        return Choice(largest, found, False, doubt)
    near = largest.grown(_TOUCHING)
    rivals = [box for box in others if box.diagonal > _RIVAL_SIZE * largest.diagonal]
    limbs = [box for box in found if box.is_cut_off(image) and box.area > largest.area / 2]
    if has_peers:  # it is in the other photos too
        return Choice(largest, found, False, NOTHING)
    if any(near.intersection(box).area for box in limbs):
        return Choice(largest, found, False, HELD)
    is_apart = any(not near.intersection(box).area for box in rivals)  # or else it is in pieces
    return Choice(largest, found, False, SEVERAL * is_apart)


def _is_reached(image: Image, rim: Array, is_found: bool) -> bool:
    """It runs along one edge, and stays far from another. A tight crop comes near to all."""
    size = np.array(image.shape[1::-1])
    gaps = np.c_[rim / size, 1 - rim / size]
    along = [
        np.ptp(rim[gap < 0.02, 1 - side % 2]) if (gap < 0.02).any() else 0
        for side, gap in enumerate(gaps.T)
    ]
    return bool(is_found and max(along) > 0.1 * size.min() and gaps.min(axis=0).max() > 0.25)


def _small(photo: Image) -> Image:
    factor = _SIDE / max(photo.shape[:2])
    width, height = (max(1, round(side * factor)) for side in photo.shape[1::-1])
    return np.asarray(cv2.GaussianBlur(resize(photo, width, height), (3, 3), 0))
