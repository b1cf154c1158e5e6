"""Runs the finder that outlines objects, with what depth has to add."""

from collections.abc import Callable

import cv2
import numpy as np

from uq_perception.arrays import Array, Image
from uq_perception.errors import FrameError
from uq_perception.geometry.agreement import TableReading
from uq_perception.geometry.box import Box
from uq_perception.geometry.depth_table import Relief
from uq_perception.geometry.polygons import filled
from uq_perception.geometry.resampling import letterbox, shrink_quickly
from uq_perception.model.croppers.outline import Outline, Outlined
from uq_perception.model.finders.regions import MOST_PIECES, STRIDE, Group, Regions
from uq_perception.model.manifest import FinderSpec
from uq_perception.perception.crowds import too_crowded

_FEWEST_CELLS = 9  # of an object
_MASK_SIDE, _FINEST = 160, 4  # an outline's mask has at most so many pixels, and so many a cell
_COVERED_CELLS = 6
_STANDING, _LEVEL = 3.0, -1.0  # the least logit of what stands; and what being level adds
_LONGEST_SHADOW = 1.3  # of its part's height
_BROAD, _RIM = 4, 2  # cells
_MOST_BEYOND = 0.3  # of an object's cells; more, and it is furniture or floor
_AROUND = np.ones((3, 3), np.uint8)


def find_outlines(
    run: Callable[[Image], tuple[Array, Array]],
    spec: FinderSpec,
    image: Image,
    reading: TableReading,
    doubts_pieces: bool = True,
) -> list[Box]:
    """The largest comes first. An upright frame is laid on its side, where it fits better."""
    is_upright = image.shape[0] > image.shape[1]
    lying = cv2.transpose(image) if is_upright else image
    small, factor = letterbox(lying, spec.width, spec.height, shrink_quickly)
    masks, codes = (maps.swapaxes(1, 2) if is_upright else maps for maps in run(small))
    cell = STRIDE / factor
    rows, columns = (max(1, round(side / cell)) for side in image.shape[:2])
    masks = masks[:, :rows, :columns]
    if not (np.isfinite(masks).all() and np.isfinite(codes).all()):  # that is no empty table
        raise FrameError("the finder gave no number; try the cpu backend, and run `doctor`")
    relief = reading.measured and reading.measured.relief(*masks.shape[:0:-1])
    if relief:
        _add_depth(masks := masks.copy(), relief)
    regions = Regions(masks, codes, _walls_between(relief.parts) if relief else None)
    if regions.count > MOST_PIECES:
        raise too_crowded()

    beyond = regions.cells_in(relief.is_beyond) if relief else np.zeros(regions.count + 1)

    def is_object(group: Group) -> bool:
        area = regions.area(group)
        is_on_table = beyond[list(group)].sum() <= _MOST_BEYOND * area
        return bool(
            area >= _FEWEST_CELLS and regions.score(group) >= spec.min_score and is_on_table
        )

    groups, nearly_joined = regions.objects()
    pieces = {
        one for pair in nearly_joined if doubts_pieces and all(map(is_object, pair)) for one in pair
    }
    return [
        Outlined.by(
            _outline(*regions.field(group), cell),
            image,
            is_whole=group not in pieces and regions.covered_cells(group) < _COVERED_CELLS,
        )
        for group in sorted(filter(is_object, groups), key=regions.area, reverse=True)
    ]


def _add_depth(masks: Array, relief: Relief) -> None:
    """Depth smears edges, so it counts well inside a part, or along the middle of a thin one."""
    is_part = (relief.parts > 0) & ~relief.is_level  # a box's top may be the work surface
    inward = cv2.distanceTransform(is_part.view(np.uint8), cv2.DIST_C, 3)
    standing = (inward > _RIM) | ((inward > 0) & (inward >= cv2.dilate(inward, _AROUND)))
    masks[0] += _LEVEL * cv2.erode(relief.is_level.view(np.uint8), _AROUND)
    masks[0][_shadows(masks[0] > 0, relief)] = -_STANDING
    np.maximum(masks[0], _STANDING, out=masks[0], where=standing)


def _shadows(is_seen: Array, relief: Relief) -> Array:
    """What is level with the table, and clings to a part. A tool's thin end reaches further."""
    is_flat = is_seen & cv2.erode(relief.is_level.view(np.uint8), _AROUND).view(bool)
    count, patches = cv2.connectedComponents(is_flat.view(np.uint8))
    beside = cv2.dilate(relief.heights, _AROUND, iterations=2 * _RIM)
    apart = cv2.distanceTransform((relief.heights == 0).view(np.uint8), cv2.DIST_L2, 3)
    tallest, furthest = np.zeros((2, count))
    np.maximum.at(tallest, patches[is_flat], beside[is_flat])
    np.maximum.at(furthest, patches[is_flat], apart[is_flat])
    return np.asarray((furthest < _LONGEST_SHADOW * tallest)[patches])


def _walls_between(parts: Array) -> Array:
    """Only between broad parts: noisy depth breaks a thin or shiny tool into small ones."""
    cores = cv2.erode(parts, _AROUND, iterations=_BROAD)
    cores[cores != cv2.dilate(parts, _AROUND, iterations=_BROAD)] = 0
    parts = parts * np.isin(parts, np.unique(cores))
    for _ in range(_RIM):  # where depth has no measure
        parts = np.where(parts > 0, parts, cv2.dilate(parts, _AROUND))
    lowest = cv2.erode(np.where(parts > 0, parts, parts.max()), _AROUND)
    return np.asarray(cv2.dilate(parts, _AROUND) > lowest)


def _outline(field: Array, origin: tuple[int, int], cell: float) -> Outline:
    """Between the cells, the logits say to a fraction of a pixel where the object ends."""
    cells = Box(*origin, *field.shape[::-1]).scaled(cell)
    window = cells.rounded()
    window = window._replace(width=max(window.width, 1), height=max(window.height, 1))
    fineness = np.clip(_MASK_SIDE / max(field.shape), 1, _FINEST)
    size = (np.array(field.shape[::-1]) * fineness).round().astype(int)
    steps = np.array(window[2:]) / size / cell
    shift = (np.array(window[:2]) - cells[:2]) / cell + steps / 2 - 0.5
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    fine = cv2.warpAffine(
        field, np.column_stack([np.diag(steps), shift]), size.tolist(), None, flags, 0, -4
    )
    return Outline(window, filled((fine >= min(0, fine.max())).view(np.uint8)))
