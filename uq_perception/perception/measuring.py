"""From boxes in an image to crops and measures: all that the scorer is given."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from uq_perception.arrays import Array, Image
from uq_perception.bundle.manifest import Manifest
from uq_perception.uncertainty.measures import Measures
from uq_perception.vision import quality
from uq_perception.vision.box import Box
from uq_perception.vision.crop import crop_all
from uq_perception.vision.outline import Outliner, outlines
from uq_perception.vision.tabletop import Placement, TableReading


class Measured(NamedTuple):
    crops: Array
    measures: Measures
    placements: list[Placement | None]


class Looks(NamedTuple):
    """What the colour image alone says of each box."""

    crops: Array
    rims: list[Array | None]
    diagonals: list[float]  # in pixels
    glares: list[float]
    blurs: Array


def look(
    image: Image, boxes: Sequence[Box], manifest: Manifest, outliner: Outliner | None
) -> Looks:
    blurs, side = quality.blurs(image, boxes), manifest.crop.size
    if not manifest.outliner:
        crops, glares = (
            crop_all(image, boxes, manifest.crop),
            [quality.glare(image, b) for b in boxes],
        )
        return Looks(crops, [None] * len(boxes), [box.diagonal for box in boxes], glares, blurs)
    assert outliner, "this bundle crops by outlines"
    shapes = outlines(image, boxes, outliner, manifest.outliner.size)
    crops = np.array([one.cut(image, side) for one in shapes], np.uint8).reshape(-1, side, side, 3)
    glares = [quality.glare_on_cut_out(crop) for crop in crops]
    return Looks(
        crops, [one.rim for one in shapes], [one.diagonal for one in shapes], glares, blurs
    )


def measure(
    image: Image,
    boxes: Sequence[Box],
    reading: TableReading,
    manifest: Manifest,
    looks: Looks,
    frame: int = 0,
) -> Measured:
    ruler, table, count = manifest.ruler, reading.table, len(boxes)
    crops, rims, diagonals, glares, blurs = looks
    sizes = np.reshape(
        [ruler.measure(box, image, reading, px) for box, px in zip(boxes, diagonals, strict=True)],
        (count, 2),
    )
    placements = [
        table.place(image, box, rim) if table else None
        for box, rim in zip(boxes, rims, strict=True)
    ]
    cut_off = np.array(
        [
            box != Box.of(image) and (box.is_cut_off(image) or bool(place and place.is_covered))
            for box, place in zip(boxes, placements, strict=True)
        ],
        bool,
    )
    dimensions = np.full((count, 3), 0.0 if reading.expects_depth else np.nan)
    for row, (box, place) in enumerate(zip(boxes, placements, strict=True)):
        if box == Box.of(image):
            dimensions[row] = np.nan
        elif place and reading.has_depth:
            dimensions[row] = place.size
    measures = Measures(
        frame=np.full(count, frame),
        diagonal=np.where(cut_off, np.nan, sizes[:, 0]),
        assumed_scale=sizes[:, 1] > 0,
        scale_error=np.zeros(count),
        dimensions=dimensions,
        cut_off=cut_off,
        glare=np.array(glares),
        blur=blurs,
        camera=np.array(
            [-1 if box == Box.of(image) else ruler.camera_of(image) for box in boxes], int
        ),
    )
    return Measured(crops, measures, placements)
