"""From boxes in an image to crops and measures: all that the scorer is given."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from uq_perception.arrays import Array, Image
from uq_perception.flag.measures import Measures
from uq_perception.flag.quality import at_least_median, blur, glare, glare_on_cut_out
from uq_perception.geometry.box import Box
from uq_perception.geometry.footprints import Footprint
from uq_perception.geometry.tabletop import Placement, TableReading
from uq_perception.model.croppers.outline import Outliner, outlines
from uq_perception.model.croppers.window import crop
from uq_perception.model.manifest import Manifest


class Measured(NamedTuple):
    crops: Array
    measures: Measures
    placements: list[Placement | None]
    footprints: list[Footprint | None]


class Look(NamedTuple):
    """What the colour image alone says of a box."""

    crop: Image
    rim: Array | None
    diagonal: float  # in pixels
    glare: float
    blur: float


def look(
    image: Image, boxes: Sequence[Box], manifest: Manifest, outliner: Outliner | None
) -> list[Look]:
    if not manifest.outliner:
        return [
            Look(crop(image, b, manifest.crop), None, b.diagonal, glare(image, b), blur(image, b))
            for b in boxes
        ]
    assert outliner, "this bundle crops by outlines"
    shapes = outlines(image, boxes, outliner, manifest.outliner.size)
    crops = [shape.cut(image, manifest.crop.size) for shape in shapes]
    return [
        Look(cut, shape.rim, shape.diagonal, glare_on_cut_out(cut), blur(image, box))
        for box, shape, cut in zip(boxes, shapes, crops, strict=True)
    ]


def measure(
    image: Image,
    boxes: Sequence[Box],
    reading: TableReading,
    manifest: Manifest,
    looks: Sequence[Look],
    frame: int = 0,
) -> Measured:
    ruler, table, count = manifest.ruler, reading.table, len(boxes)
    side, pairs = manifest.crop.size, list(zip(boxes, looks, strict=True))
    crops = np.array([one.crop for one in looks], np.uint8).reshape(count, side, side, 3)
    sizes = np.reshape(
        [ruler.measure(box, image, reading, one.diagonal) for box, one in pairs],
        (count, 2),
    )
    located = [table.locate(image, box, one.rim) if table else (None, None) for box, one in pairs]
    placements = [placement for placement, _ in located]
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
        glare=np.array([one.glare for one in looks]),
        blur=at_least_median([one.blur for one in looks]),
        camera=np.array(
            [-1 if box == Box.of(image) else ruler.camera_of(image) for box in boxes], int
        ),
    )
    return Measured(crops, measures, placements, [footprint for _, footprint in located])
