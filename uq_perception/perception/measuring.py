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


def measure(
    image: Image,
    boxes: Sequence[Box],
    reading: TableReading,
    manifest: Manifest,
    outliner: Outliner | None = None,
    frame: int = 0,
) -> Measured:
    ruler, table, count, side = manifest.ruler, reading.table, len(boxes), manifest.crop.size
    rims: list[Array | None] = [None] * count
    if manifest.outliner:
        assert outliner, "this bundle crops by outlines"
        shapes = outlines(image, boxes, outliner, manifest.outliner.size)
        crops = np.array([shape.cut(image, side) for shape in shapes], np.uint8)
        crops, rims = crops.reshape(count, side, side, 3), [shape.rim for shape in shapes]
        diagonals = [shape.diagonal for shape in shapes]
        glares = [quality.glare_on_cut_out(crop) for crop in crops]
    else:
        crops, diagonals = crop_all(image, boxes, manifest.crop), [box.diagonal for box in boxes]
        glares = [quality.glare(image, box) for box in boxes]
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
        blur=quality.blurs(image, boxes),
        camera=np.array(
            [-1 if box == Box.of(image) else ruler.camera_of(image) for box in boxes], int
        ),
    )
    return Measured(crops, measures, placements)
