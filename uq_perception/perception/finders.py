"""Finders say where the objects are, and nothing of what they are."""

from collections.abc import Callable, Sequence

import numpy as np

from uq_perception.arrays import Image
from uq_perception.engine.engine import Engine
from uq_perception.errors import FrameError, UQError
from uq_perception.geometry.agreement import NO_TABLE, TableReading
from uq_perception.geometry.box import MIN_SIDE, Box, WholePicture, match
from uq_perception.model.croppers.outline import Outlined, outlines
from uq_perception.model.finders import BOX_DECODERS
from uq_perception.model.store import load_bundle
from uq_perception.perception.box_finder import find_boxes
from uq_perception.perception.outline_finder import find_outlines
from uq_perception.perception.settings import Settings

Finder = Callable[[Image, TableReading], list[Box]]

_LEAST_PHOTO = 240  # pixels along its shorter side; a smaller picture is a crop
_SMALL = 0.55  # of a photo's width and height
_SAME_BOX_IOU, _BOX_ERROR = 0.55, 1.15
_SURELY_WHOLE, _LONGER = 0.92, 1.05  # an overlap of boxes; and a factor on a diagonal


class LearnedFinder:
    """The bundle's own finder network, or `general`'s where it has none."""

    def __init__(self, engine: Engine, settings: Settings) -> None:
        if engine.bundle.manifest.finder is None:
            general = load_bundle("general")
            engine = Engine(
                general, settings.backend, settings.precision, engine.threads, ["finder"]
            )
        assert engine.bundle.manifest.finder
        self.engine, self._spec = engine, engine.bundle.manifest.finder
        engine.load("finder")

    def __call__(
        self, image: Image, reading: TableReading, doubts_pieces: bool = True
    ) -> list[Box]:
        if self._spec.maps in BOX_DECODERS:
            return _within(image, find_boxes(self.engine, self._spec, image))
        return find_outlines(self.engine.find, self._spec, image, reading, doubts_pieces)

    def refined(
        self, image: Image, given: Sequence[Box], reading: TableReading = NO_TABLE
    ) -> list[Box]:
        """Our own object wherever it is plainly the same one: limits were fitted to ours."""
        if all(isinstance(box, Outlined | WholePicture) for box in given):
            return list(given)
        try:
            own = self(image, reading, doubts_pieces=False)  # a given box says what is one object
        except FrameError:  # a crowd, in which the caller knows what it wants
            return list(given)
        pairs = match(given, own, _SAME_BOX_IOU)
        return [
            self._better(theirs, own[pairs[row]], image) if row in pairs else theirs
            for row, theirs in enumerate(given)
        ]

    def _better(self, theirs: Box, ours: Box, image: Image) -> Box:
        """Ours may stop short of an edge that cuts the object, or lack an end that is hard to see.

        A box cannot tell that from its own looseness, so the outliner is asked.
        """
        is_cut = theirs.is_cut_off(image) and ours.grown(_BOX_ERROR).is_cut_off(image)
        if is_cut or isinstance(theirs, Outlined):
            return theirs
        outliner = self.engine.bundle.manifest.outliner
        if not (outliner and isinstance(ours, Outlined)) or ours.iou(theirs) >= _SURELY_WHOLE:
            return ours
        (other,) = outlines(image, [theirs], self.engine.outline, outliner.size)
        is_longer = other.diagonal > _LONGER * ours.outline.diagonal
        fits_better = other.is_found and other.box.iou(theirs) > ours.iou(theirs)
        is_spilt = ours.intersection(theirs.grown(_LONGER)).area * _BOX_ERROR < ours.area
        return Outlined.by(other, image) if fits_better and (is_longer or is_spilt) else ours


def objects_in_photo(finder: Finder, image: Image) -> list[Box]:
    """For a picture of one object: those in full view, the largest first; or else all of it."""
    whole = WholePicture.of(image)
    if min(whole[2:]) < _LEAST_PHOTO:
        return [whole]
    try:
        found = sorted(finder(image, NO_TABLE), key=lambda box: -box.diagonal)
    except FrameError:  # a busy surface
        return [whole]
    # The outliner does better than a finder of boxes on an object that fills the picture.
    large = [box for box in found if max(np.divide(box[2:], whole[2:])) > _SMALL]
    if large and (large[0].is_cut_off(image) or not isinstance(large[0], Outlined)):
        return [whole]
    return [box for box in found if not box.is_cut_off(image)] or [whole]


def find_by_depth(image: Image, reading: TableReading) -> list[Box]:
    if not reading.measured:
        cause = reading.problem or "check those topics, or choose the learned finder"
        raise FrameError(f"the depth finder needs aligned depth and the camera's info; {cause}")
    return _within(image, reading.measured.boxes())


def whole_frame(image: Image, reading: TableReading) -> list[Box]:
    return [WholePicture.of(image)]


def external(image: Image, reading: TableReading) -> list[Box]:
    raise UQError(
        "the external finder has no boxes here; they come on the node's `detections` topic, or "
        "as `boxes` in Python"
    )


def make_finder(settings: Settings, engine: Engine) -> Finder:
    if settings.finder == "learned":
        return LearnedFinder(engine, settings)
    return {"depth": find_by_depth, "whole-frame": whole_frame, "external": external}[
        settings.finder
    ]


def _within(image: Image, boxes: list[Box]) -> list[Box]:
    clipped = (box.rounded().intersection(Box.of(image)) for box in boxes)
    return [box for box in clipped if min(box.width, box.height) >= MIN_SIDE]
