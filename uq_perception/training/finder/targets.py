"""What the finder should give for a scene, and its loss."""

from collections.abc import Callable

import cv2
import numpy as np
import torch
from torch import Tensor, nn

from uq_perception.arrays import Array, Rng
from uq_perception.geometry.ellipses import CODE_LENGTH, codes, moments_of
from uq_perception.geometry.polygons import filled
from uq_perception.model.manifest import FinderSpec
from uq_perception.synthesis.scenes import OutlinedScene
from uq_perception.training.examples import Batch

_PART_SIDE = 256
_WHOLE_FRAME_SHARE = 0.55  # of the steps, each with a third as many pictures
_USUAL_AREA = 4000  # pixels; a smaller object's pixels count for more
_AROUND = np.ones((3, 3), np.uint8)


Draw = Callable[[int, int, Rng], OutlinedScene]
"""A scene of this width and height."""


class FinderExamples:
    slow, count = True, 0

    def __init__(self, draw: Draw, spec: FinderSpec) -> None:
        self._draw, self._frame = draw, (spec.width, spec.height)

    def draw(self, size: int, rng: Rng) -> Batch:
        is_whole = rng.random() < _WHOLE_FRAME_SHARE
        shape, count = (self._frame, size // 3) if is_whole else ((_PART_SIDE,) * 2, size)
        examples = [example(self._any_way_up(*shape, rng)) for _ in range(max(count, 1))]
        return tuple(torch.from_numpy(np.stack(column)) for column in zip(*examples, strict=True))

    def _any_way_up(self, width: int, height: int, rng: Rng) -> OutlinedScene:
        """An upright frame is laid on its side before the finder sees it."""
        if rng.random() < 0.85:
            return self._draw(width, height, rng)
        return self._draw(height, width, rng).transposed()


def example(scene: OutlinedScene) -> tuple[Array, ...]:
    """The image; the masks and their cells' weights; the codes and theirs."""
    owners = _with_holes_filled(scene)
    areas = np.bincount(owners.ravel(), minlength=256)
    worth = np.sqrt(_USUAL_AREA / np.maximum(areas, 1)).clip(0.6, 6).astype(np.float32)
    worth[0] = 0
    objects, cells = _shares(owners > 0, 2), _owners_of_cells(owners, 2)
    contact = cv2.dilate(cells, _AROUND) > cv2.erode(cells - np.uint8(1), _AROUND) + np.uint8(1)
    contact &= cv2.dilate(cells, _AROUND) > 0
    covered = objects * 0 if scene.covered is None else _shares(scene.covered > 0, 2)
    near = cv2.dilate(worth[cells], _AROUND, iterations=2)
    is_rim = cv2.morphologyEx(objects, cv2.MORPH_GRADIENT, _AROUND) > 0
    weights = np.maximum(near, 0.6) * (1 + is_rim), near * (1 + contact), near * (1 + covered)
    mask_weights = np.stack(weights).astype(np.float32)
    mask_weights[2] *= scene.covered is not None
    if scene.trust is not None:
        mask_weights *= np.maximum(_shares(scene.trust / 255, 2), objects)
    masks = np.stack([objects, contact, covered]).astype(np.float32)

    rows, columns = np.nonzero(cells)
    points = np.c_[columns, rows] * 2 + 1
    moments = moments_of(points, cells[rows, columns], 256, objects[rows, columns])
    coarse = _owners_of_cells(owners, 4)
    rows, columns = np.nonzero(coarse)
    wanted = np.zeros((CODE_LENGTH, *coarse.shape), np.float32)
    wanted[:, rows, columns] = codes(np.c_[columns, rows] * 4 + 2, coarse[rows, columns], moments).T
    return scene.image, masks, mask_weights, wanted, worth[coarse] * _shares(owners > 0, 4)


def finder_loss(network: nn.Module, batch: Batch) -> Tensor:
    images, masks, mask_weights, wanted, code_weights = batch
    output = {name: maps.float() for name, maps in network(images).items()}
    logits = output["masks"]
    errors = nn.functional.binary_cross_entropy_with_logits(logits, masks, reduction="none")
    on_objects, on_contacts, on_covered = (errors * mask_weights).mean(dim=(0, 2, 3))
    found, objects, weights = logits[:, 0].sigmoid(), masks[:, 0], mask_weights[:, 0]
    shared, both = ((w * weights).sum(dim=(1, 2)) for w in (found * objects, found + objects))
    dice = 1 - (2 * shared + 100) / (both + 100)
    misfit = nn.functional.smooth_l1_loss(output["codes"], wanted, reduction="none", beta=0.1)
    on_codes = (misfit.sum(dim=1) * code_weights).mean()
    return 2 * on_objects + dice.mean() + 4 * on_contacts + 2 * on_covered + 2 * on_codes


def _with_holes_filled(scene: OutlinedScene) -> Array:
    owners = scene.owners.copy()
    for number, box in scene.boxes().items():
        part = owners[box.slices]
        part[(filled((part == number).view(np.uint8)) > 0) & (part == 0)] = number
    return owners


def _shares(mask: Array, stride: int) -> Array:
    return cv2.resize(mask.astype(np.float32), None, None, 1 / stride, 1 / stride, cv2.INTER_AREA)


def _owners_of_cells(owners: Array, stride: int) -> Array:
    """The object at a cell's centre, or else any that reaches into it."""
    centres = owners[stride // 2 :: stride, stride // 2 :: stride]
    any_part = cv2.dilate(owners, np.ones((stride, stride), np.uint8), anchor=(0, 0))
    return np.where(centres > 0, centres, any_part[::stride, ::stride])
