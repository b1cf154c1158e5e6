"""From boxes in an image to crops and measures: all that the scorer is given."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from uq_perception.arrays import Array, Image
from uq_perception.flag.measures import Measures
from uq_perception.geometry.agreement import TableReading
from uq_perception.geometry.box import Box, WholePicture
from uq_perception.geometry.empty_rim import reach_empty_rim
from uq_perception.geometry.footprints import Footprint
from uq_perception.geometry.region import reaches_outside
from uq_perception.geometry.tabletop import Placement
from uq_perception.model.croppers.outline import Outlined, Outliner, outlines
from uq_perception.model.croppers.window import crop
from uq_perception.model.manifest import Manifest
from uq_perception.perception.quality import at_least_median, blur, glare, glare_on_cut_out
from uq_perception.perception.scale import scale_of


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
            Look(crop(image, b, manifest.crop), rim, b.diagonal, glare(image, b), blur(image, b))
            for b in boxes
            for rim in [b.outline.rim if isinstance(b, Outlined) else None]
        ]
    assert outliner, "this bundle crops by outlines"
    shapes = outlines(image, boxes, outliner, manifest.outliner.size)
    crops = [shape.cut(image, manifest.crop) for shape in shapes]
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
    region: tuple[float, ...] = (),
    frame: int = 0,
) -> Measured:
    scale, table = scale_of(image, reading, manifest), reading.table
    crops = np.array([one.crop for one in looks], np.uint8).reshape(-1, *manifest.crop.shape, 3)
    pairs = list(zip(boxes, looks, strict=True))
    located = [table.locate(image, box, one.rim) if table else (None, None) for box, one in pairs]
    placements = [placement for placement, _ in located]
    measures = Measures.unknown(len(boxes))
    measures.frame[:] = frame
    measures.glare[:] = [one.glare for one in looks]
    measures.blur[:] = at_least_median([one.blur for one in looks])
    rims = [box.corners if one.rim is None else one.rim for box, one in pairs]
    is_hidden = reach_empty_rim(image, rims)
    for row, ((box, one), place) in enumerate(zip(pairs, placements, strict=True)):
        if isinstance(box, WholePicture):  # it lies on no table, and in no camera's frame
            continue
        measures.is_outside[row] = reaches_outside(rims[row] / image.shape[1::-1], region)
        measures.camera[row], measures.assumed_scale[row] = scale.camera, scale.kind == "assumed"
        is_partial = is_hidden[row] or (isinstance(box, Outlined) and not box.is_whole)
        is_covered = place.is_covered if place else bool(table)  # or it lies on no table
        measures.cut_off[row] = box.is_cut_off(image) or is_partial or is_covered
        if not measures.cut_off[row]:
            measures.diagonal[row] = scale.size_of(box, one.rim, one.diagonal)
            measures.frame_widths[row] = one.diagonal / scale.frame_width
        if reading.measured and one.rim is not None and reading.measured.is_flat(one.rim):
            measures.level_within[row] = reading.measured.least_height
        if place and reading.has_depth:
            measures.dimensions[row] = place.size
        elif reading.expects_depth:
            measures.dimensions[row] = 0
    return Measured(crops, measures, placements, [footprint for _, footprint in located])
