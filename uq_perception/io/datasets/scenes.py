"""From the shapes that a labelling tool drew, in pixels, to a dataset of scenes."""

import logging
import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from uq_perception.arrays import Array, Image
from uq_perception.errors import FrameError, UQError, listed
from uq_perception.geometry.box import Box
from uq_perception.geometry.polygons import one_polygon
from uq_perception.io.datasets.dataset import REFUSED, SPLIT_NAMES, Annotation, Dataset, Sample
from uq_perception.io.datasets.exports import warn_of_missing
from uq_perception.io.images import natural_order, upright_size

logger = logging.getLogger(__name__)

_SHAPE_TOLERANCE = 0.02
_OVERHANG = 1.02  # tools let a box leave the image by a little
# By EXIF orientation: whether x and y run backwards, once they have changed places.
_BACKWARDS = {5: (0, 0), 6: (1, 0), 7: (1, 1), 8: (0, 1)}


class Shape(NamedTuple):
    label: str
    box: Box | None  # None for points and lines, which enclose no object
    polygon: Array | None = None
    group: Hashable = None  # shapes of one label and group are the pieces of one object


class LabelledImage(NamedTuple):
    source: Path  # the file of labels
    image: Path
    size: tuple[float, float]  # when it was labelled, or zeros
    shapes: Sequence[Shape]
    split: str | None
    pixels: Image | None = None  # where they lie inside the file of labels


def ellipse(centre: Array, *radii: float, turn: float = 0) -> Array:
    angles = np.linspace(0, 2 * np.pi, 48, endpoint=False)
    points = (radii[0] * np.cos(angles) + 1j * radii[1] * np.sin(angles)) * np.exp(1j * turn)
    return np.asarray(centre + np.c_[points.real, points.imag])


def scene_dataset(
    root: Path, labelled: Sequence[LabelledImage], images: Iterable[Path], missing: Sequence[str]
) -> Dataset:
    """Its classes are the labels in use. An image that no label file mentions is left out."""
    if not labelled:
        raise UQError(f"{root} has labels but none of their images; export it with the images")
    warn_of_missing(missing)
    if lines := [one.image for one in labelled if not all(shape.box for shape in one.shapes)]:
        logger.warning("skipped points and lines, which enclose no object, on %s", listed(lines))
    used = {one.image for one in labelled}
    if unlabelled := [image for image in images if image not in used]:
        logger.warning("skipped images that have no labels: %s", listed(unlabelled))
    splits: dict[str, dict[Path, list[Annotation]]] = defaultdict(lambda: defaultdict(list))
    for one, sideways in zip(labelled, _sideways(labelled), strict=True):
        if not one.shapes or any(shape.box for shape in one.shapes):
            splits[one.split or "train"][one.image] += _annotations(one, sideways)
    labels = {a.label for split in splits.values() for found in split.values() for a in found}
    inside = {one.image: one.pixels for one in labelled if one.pixels is not None}
    if not splits:
        raise UQError(f"{root} has only points and lines; label it with boxes or polygons")
    return Dataset(
        root.resolve().name,
        tuple(sorted(labels - {REFUSED}, key=natural_order)),
        has_scenes=True,
        splits={
            name: [
                Sample(
                    str(image), inside.get(image, image), tuple(dict.fromkeys(splits[name][image]))
                )
                for image in sorted(splits[name], key=natural_order)
            ]
            for name in SPLIT_NAMES
            if name in splits
        },
    )


class _Frame(NamedTuple):
    """The one that an image's shapes are in."""

    width: float
    height: float
    orientation: int = 0  # unless that is the upright picture


def _sideways(labelled: Sequence[LabelledImage]) -> list[_Frame]:
    """Tools state a sideways photo's stored size, and draw on it stored or upright. Boxes tell."""
    frames, doubtful = list(map(_frame_of, labelled)), []
    for one, frame in zip(labelled, frames, strict=True):
        doubtful += [(one, frame, s.box) for s in one.shapes if s.box and frame.orientation]
    as_stored, as_upright = (
        all(
            max(np.divide((box.right, box.bottom), frame[:2][::way])) < _OVERHANG
            for _, frame, box in doubtful
        )
        for way in (1, -1)
    )
    if doubtful and as_stored == as_upright:
        one, frame, _ = doubtful[0]
        raise UQError(
            f"{one.source}: {one.image.name} was labelled at {frame.width:g}x{frame.height:g}, and "
            "its boxes may or may not follow its EXIF rotation; save it upright, and label it again"
        )
    return [f if as_stored or not f.orientation else _Frame(f.height, f.width) for f in frames]


def _frame_of(one: LabelledImage) -> _Frame:
    if one.pixels is not None:
        return _Frame(*one.pixels.shape[1::-1])
    try:
        *real, orientation = upright_size(one.image)
    except FrameError:
        return _Frame(math.inf, math.inf)  # it is named and skipped when it is read
    width, height = one.size if min(one.size) > 0 else real
    for way, sideways in ((1, 0), (-1, orientation))[: 1 + bool(orientation)]:
        if abs(math.log(width / height * (real[1] / real[0]) ** way)) <= _SHAPE_TOLERANCE:
            return _Frame(width, height, sideways)
    raise UQError(
        f"{one.source}: {one.image.name} was labelled at {width:g}x{height:g}, but upright it is "
        f"{real[0]}x{real[1]}; give the image that was labelled"
    )


def _annotations(one: LabelledImage, frame: _Frame) -> list[Annotation]:
    def fractions(points: Array) -> Array:
        shares = (points / frame[:2]).clip(0, 1)
        return (
            np.abs(_BACKWARDS[frame.orientation] - shares[:, ::-1]) if frame.orientation else shares
        )

    if math.isinf(frame.width):
        return []
    objects, annotations = defaultdict(list), []
    for row, shape in enumerate(one.shapes):
        if shape.box:
            objects[shape.label.strip(), shape.group, row * (shape.group is None)].append(shape)
    for (label, *_), pieces in objects.items():
        corners = np.vstack([piece.box.corners for piece in pieces if piece.box])
        box = Box.enclosing(fractions(corners))
        if not (label and box.area > 0 and all(p.box and min(p.box[2:]) > 0 for p in pieces)):
            raise UQError(
                f"{one.source}: a box on {one.image.name} is empty or has no name; correct or "
                "delete it"
            )
        rims = [piece.polygon[:, None] for piece in pieces if piece.polygon is not None]
        polygon = fractions(one_polygon(rims)).tolist() if len(rims) == len(pieces) else ()
        annotations.append(Annotation(label, box, tuple(map(tuple, polygon))))
    return annotations
