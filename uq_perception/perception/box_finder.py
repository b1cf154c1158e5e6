"""Runs the finders of older bundles, which give boxes and take a crowd for a texture."""

import itertools

from uq_perception.arrays import Image
from uq_perception.engine.engine import Engine
from uq_perception.geometry.box import Box
from uq_perception.geometry.resampling import letterbox
from uq_perception.model.finders import BOX_DECODERS, heatmap
from uq_perception.model.manifest import FinderSpec
from uq_perception.perception.crowds import too_crowded

_CROWD = 28  # faint objects; a busy table with a few objects has 20
_QUARTER_MARGIN = 0.08  # of the frame's shorter side


def find_boxes(engine: Engine, spec: FinderSpec, image: Image) -> list[Box]:
    boxes, faint = _find(engine, spec, image, Box.of(image))
    if faint > len(boxes) and faint >= (_CROWD if boxes else _CROWD / 2):
        closer = _find_by_quarters(engine, spec, image, boxes)
        boxes = closer if len(closer) >= max(_CROWD, len(boxes)) else boxes
    return boxes


def _find(engine: Engine, spec: FinderSpec, image: Image, window: Box) -> tuple[list[Box], int]:
    """The boxes, and a count that takes in faint ones."""
    small, factor = letterbox(image[window.slices], spec.width, spec.height)
    boxes, faint = BOX_DECODERS[spec.maps](*engine.find(small), spec.min_score)
    return [box.scaled(1 / factor).moved(window.x, window.y) for box in boxes], faint


def _find_by_quarters(
    engine: Engine, spec: FinderSpec, image: Image, whole: list[Box]
) -> list[Box]:
    """Each quarter is seen enlarged, with a margin, and gives the boxes centred in it."""
    frame, margin = Box.of(image), _QUARTER_MARGIN * min(image.shape[:2])
    boxes = [box for box in whole if max(box[2:]) > 2 * margin]  # which a margin would cut
    for x, y in itertools.product((0, frame.width / 2), (0, frame.height / 2)):
        quarter = Box(x, y, frame.width / 2, frame.height / 2)
        window = Box.around(
            *quarter.centre, quarter.width + 2 * margin, quarter.height + 2 * margin
        )
        found, faint = _find(engine, spec, image, window.rounded().intersection(frame))
        if faint >= _CROWD and faint > 2 * len(found):
            raise too_crowded()
        for box in found:
            is_here = quarter.grown(1.04).intersection(box.grown(0.01)).area > 0
            if is_here and not any(heatmap.repeats(box, other) for other in boxes):
                boxes.append(box)
    return boxes
