"""What changes between two bundles, object by object."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from uq_perception.arrays import Image
from uq_perception.errors import FrameError, counted
from uq_perception.geometry.agreement import TableReading
from uq_perception.geometry.box import Box, WholePicture, match
from uq_perception.geometry.resampling import thumbnail
from uq_perception.perception.detection import Detection
from uq_perception.perception.finders import Finder
from uq_perception.perception.pipeline import Perception

NOT_FOUND = "not found"
_MOST_PICTURES = 200

Kind = Literal["worse", "changed", "better"]
Contender = tuple[Perception, Finder]


class Scene(NamedTuple):
    name: str
    image: Image
    reading: TableReading
    truth: Sequence[tuple[str, Box]] | None  # None where nobody has labelled it


class Change(NamedTuple):
    kind: Kind
    file: str
    box: Box
    actual: str | None
    before: str
    after: str
    picture: Image | None

    def as_dict(self) -> dict[str, Any]:
        described = {key: value for key, value in self._asdict().items() if key != "picture"}
        return {**described, "box": [round(value) for value in self.box]}


@dataclass(frozen=True)
class Comparison:
    against: str
    images: int
    objects: int
    changes: list[Change]  # the worst first

    @property
    def sentence(self) -> str:
        counts = Counter(change.kind for change in self.changes)
        start = f"Against {self.against}, it decides otherwise on {len(self.changes)} of "
        start += f"{counted(self.objects, 'object')} in {counted(self.images, 'image')}"
        if counts["changed"] or not counts:
            return f"{start}."
        return f"{start}: {counts['better']} better, and {counts['worse']} worse."

    def as_dict(self) -> dict[str, Any]:
        counts = Counter(change.kind for change in self.changes)
        return {
            **vars(self),
            **{kind: counts[kind] for kind in ("better", "worse")},
            "changes": [change.as_dict() for change in self.changes],
        }


def compare(old: Contender, new: Contender, name: str, scenes: Iterable[Scene]) -> Comparison:
    changes: list[Change] = []
    images = objects = 0
    for scene in scenes:
        images += 1
        for before, after in _pairs(_seen(old, scene), _seen(new, scene), scene):
            objects += 1
            if _taken_as(before) != _taken_as(after):
                changes.append(_change(before, after, scene, len(changes) < _MOST_PICTURES))
    order = "worse", "changed", "better"
    return Comparison(name, images, objects, sorted(changes, key=lambda c: order.index(c.kind)))


def _seen(contender: Contender, scene: Scene) -> list[Detection]:
    perception, finder = contender
    try:
        return perception.assess(scene.image, finder(scene.image, scene.reading), scene.reading)
    except FrameError:  # as the node would refuse it
        return []


def _pairs(
    old: Sequence[Detection], new: Sequence[Detection], scene: Scene
) -> Iterator[tuple[Detection | None, Detection | None]]:
    is_one_object = scene.truth and isinstance(scene.truth[0][1], WholePicture)
    pairs = match([one.box for one in old], [one.box for one in new], 0 if is_one_object else 0.3)
    yield from ((one, new[pairs[row]] if row in pairs else None) for row, one in enumerate(old))
    yield from ((None, one) for row, one in enumerate(new) if row not in pairs.values())


def _taken_as(found: Detection | None) -> str | None:
    return found.label if found and not found.uncertain else None


def _change(before: Detection | None, after: Detection | None, scene: Scene, draws: bool) -> Change:
    box = next(found.box for found in (after, before) if found)
    actual: str | None = None
    kind: Kind = "changed"
    if scene.truth is not None:
        overlaps = {1 if isinstance(b, WholePicture) else box.iou(b): n for n, b in scene.truth}
        actual = overlaps[max(overlaps)] if max(overlaps, default=0) >= 0.3 else "no object"
        worth = [
            0 if (n := _taken_as(f)) is None else 2 * (n == actual) - 1 for f in (before, after)
        ]
        kind = "better" if worth[1] > worth[0] else "worse"
    picture = thumbnail(scene.image, box) if draws else None
    return Change(kind, scene.name, box, actual, _outcome(before), _outcome(after), picture)


def _outcome(found: Detection | None) -> str:
    if found is None:
        return NOT_FOUND
    return f"skipped ({found.reasons[0]})" if found.uncertain else f"taken as {found.label}"
