"""Finders say where the objects are, and nothing of what they are."""

import itertools
from collections.abc import Callable, Sequence

from uq_perception.arrays import Image
from uq_perception.engine.engine import Engine
from uq_perception.errors import FrameError, UQError
from uq_perception.geometry.box import MIN_SIDE, Box, WholePicture, match
from uq_perception.geometry.resampling import letterbox
from uq_perception.geometry.tabletop import NO_TABLE, TableReading
from uq_perception.model.finders import DECODERS, heatmap
from uq_perception.model.store import load_bundle
from uq_perception.perception.settings import Settings

Finder = Callable[[Image, TableReading], list[Box]]

MAX_OBJECTS = 100
_SAME_BOX_IOU, _BOX_ERROR = 0.55, 1.15
_CROWD = 28  # faint objects; a busy table with a few objects has 20
_QUARTER_MARGIN = 0.08  # of the frame's shorter side


class LearnedFinder:
    """The bundle's own finder network, or `general`'s where it has none."""

    def __init__(self, engine: Engine, settings: Settings) -> None:
        if engine.bundle.manifest.finder is None:
            precision = "fp32" if settings.precision == "int8" else settings.precision
            general = load_bundle("general")
            engine = Engine(general, settings.backend, precision, engine.threads, ["finder"])
        assert engine.bundle.manifest.finder
        self.engine, self._spec = engine, engine.bundle.manifest.finder
        engine.load("finder")

    def __call__(self, image: Image, reading: TableReading) -> list[Box]:
        boxes, faint = self._find(image, Box.of(image))
        if faint > len(boxes) and faint >= (_CROWD if boxes else _CROWD / 2):
            closer = self._find_by_quarters(image, boxes)
            boxes = closer if len(closer) >= max(_CROWD, len(boxes)) else boxes
        return _within(image, boxes)

    def refined(self, image: Image, given: Sequence[Box]) -> list[Box]:
        """Our own box wherever it is plainly the same one: sizes were fitted to boxes like ours."""
        own = self(image, NO_TABLE)
        pairs = match(given, own, _SAME_BOX_IOU)
        chosen = [own[pairs[row]] if row in pairs else box for row, box in enumerate(given)]
        # Ours may stop a little short of an edge that cuts the object.
        return [
            theirs
            if theirs.is_cut_off(image) and ours.grown(_BOX_ERROR).is_cut_off(image)
            else ours
            for theirs, ours in zip(given, chosen, strict=True)
        ]

    def _find(self, image: Image, window: Box) -> tuple[list[Box], int]:
        """The boxes, and a count that takes in faint ones."""
        small, factor = letterbox(image[window.slices], self._spec.width, self._spec.height)
        boxes, faint = DECODERS[self._spec.maps](*self.engine.find(small), self._spec.min_score)
        return [box.scaled(1 / factor).moved(window.x, window.y) for box in boxes], faint

    def _find_by_quarters(self, image: Image, whole: list[Box]) -> list[Box]:
        """Each quarter is seen enlarged, with a margin, and gives the boxes centred in it."""
        frame, margin = Box.of(image), _QUARTER_MARGIN * min(image.shape[:2])
        boxes = [box for box in whole if max(box[2:]) > 2 * margin]  # which a margin would cut
        for x, y in itertools.product((0, frame.width / 2), (0, frame.height / 2)):
            quarter = Box(x, y, frame.width / 2, frame.height / 2)
            window = Box.around(
                *quarter.centre, quarter.width + 2 * margin, quarter.height + 2 * margin
            )
            found, faint = self._find(image, window.rounded().intersection(frame))
            if faint >= _CROWD and faint > 2 * len(found):
                raise FrameError(f"the table is too crowded: the limit is {MAX_OBJECTS} objects")
            for box in found:
                is_here = quarter.grown(1.04).intersection(box.grown(0.01)).area > 0
                if is_here and not any(heatmap.repeats(box, other) for other in boxes):
                    boxes.append(box)
        return boxes


def find_by_depth(image: Image, reading: TableReading) -> list[Box]:
    if not (reading.table and reading.has_depth):
        cause = reading.problem or "check those topics, or choose the learned finder"
        raise FrameError(f"the depth finder needs aligned depth and the camera's info; {cause}")
    return _within(image, reading.table.boxes())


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


def check_count(count: int) -> None:
    if count > MAX_OBJECTS:
        raise FrameError(f"{count} objects are over the limit of {MAX_OBJECTS} a frame")


def _within(image: Image, boxes: list[Box]) -> list[Box]:
    clipped = (box.rounded().intersection(Box.of(image)) for box in boxes)
    return [box for box in clipped if min(box.width, box.height) >= MIN_SIDE]
