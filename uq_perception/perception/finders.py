"""Finders say where the objects are, and nothing of what they are."""

from collections.abc import Callable
from typing import Literal, get_args

from uq_perception.arrays import Image
from uq_perception.bundle.store import load_bundle
from uq_perception.engine.engine import Engine
from uq_perception.errors import FrameError
from uq_perception.vision import heatmap
from uq_perception.vision.box import Box
from uq_perception.vision.crop import letterbox
from uq_perception.vision.tabletop import Tabletop

FinderName = Literal["learned", "depth", "whole-frame"]
FINDER_NAMES: tuple[FinderName, ...] = get_args(FinderName)
Finder = Callable[[Image, Tabletop | None], list[Box]]

_MIN_SIDE = 2  # pixels


class LearnedFinder:
    """The bundle's own finder network, or the shipped one where it has none."""

    def __init__(self, engine: Engine) -> None:
        if engine.bundle.manifest.finder is None:
            engine = Engine(load_bundle(), engine.backend, engine.precision, engine.threads)
        assert engine.bundle.manifest.finder
        self.engine, self._spec = engine, engine.bundle.manifest.finder
        engine.load("finder")

    def __call__(self, image: Image, table: Tabletop | None) -> list[Box]:
        small, factor = letterbox(image, self._spec.width, self._spec.height)
        boxes = heatmap.decode(*self.engine.find(small), self._spec.min_score)
        return _within(image, [box.scaled(1 / factor) for box in boxes])


def find_by_depth(image: Image, table: Tabletop | None) -> list[Box]:
    if table is None or not table.has_depth:
        raise FrameError(
            "the depth finder needs aligned depth that shows a table, and the camera's info; "
            "check those topics, or choose the learned finder"
        )
    return _within(image, table.boxes())


def whole_frame(image: Image, table: Tabletop | None) -> list[Box]:
    return [Box.of(image)]


def make_finder(name: FinderName, engine: Engine) -> Finder:
    if name == "learned":
        return LearnedFinder(engine)
    return find_by_depth if name == "depth" else whole_frame


def _within(image: Image, boxes: list[Box]) -> list[Box]:
    clipped = (box.rounded().intersection(Box.of(image)) for box in boxes)
    return [box for box in clipped if min(box.width, box.height) >= _MIN_SIDE]
