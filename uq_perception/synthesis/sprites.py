"""Sprites (RGBA pictures of one object): cutting them out of photographs, and pasting them."""

import cv2
import numpy as np

from uq_perception.arrays import Array, Image, Rng
from uq_perception.geometry.box import Box
from uq_perception.synthesis.textures import to_uint8

Sprite = Array  # height x width x 4, uint8

_PLAIN_SPREAD = 9  # grey levels; against a busier table the outline cannot be trusted
_MAX_SLACK = 0.17  # of its diagonal, by which a labelled box may exceed the outline
_HOLE = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (13, 13))


def trimmed(sprite: Sprite) -> Sprite:
    x, y, width, height = cv2.boundingRect((sprite[..., 3] > 16).astype(np.uint8))
    return sprite[y : y + height, x : x + width].copy() if width else sprite


def cut_out(image: Image, box: Box) -> Sprite | None:
    """The object in `box` without its table, or None where the two cannot be told apart."""
    around = box.grown(1.25).rounded()
    if around.intersection(Box.of(image)) != around or min(box.width, box.height) < 8:
        return None
    region = np.ascontiguousarray(image[around.slices])
    inner = Box(box.x - around.x, box.y - around.y, box.width, box.height).rounded()
    labels = np.full(region.shape[:2], cv2.GC_BGD, np.uint8)
    labels[inner.slices] = cv2.GC_PR_FGD
    contrast = _contrast_with_table(region, labels == cv2.GC_BGD)
    spread = np.percentile(contrast[labels == cv2.GC_BGD], 70)
    like_table = contrast < 3 * spread + 5
    if spread > _PLAIN_SPREAD or like_table[inner.slices].mean() > 0.9:
        return None
    labels[like_table & (labels == cv2.GC_PR_FGD)] = cv2.GC_PR_BGD
    cv2.setRNGSeed(0)
    models = np.zeros((1, 65)), np.zeros((1, 65))
    cv2.grabCut(region, labels, (0, 0, 1, 1), *models, 2, cv2.GC_INIT_WITH_MASK)
    count, parts, stats, _ = cv2.connectedComponentsWithStats(labels & 1)
    if count < 2:
        return None
    largest = 1 + stats[1:, cv2.CC_STAT_AREA].argmax()
    _, _, width, height, area = stats[largest]
    whole = area > 0.95 * stats[1:, cv2.CC_STAT_AREA].sum()
    if not whole or max(box.width - width, box.height - height) > _MAX_SLACK * box.diagonal:
        return None
    # GrabCut fills holes, and a ring with its table inside would pass for a coin.
    holes = cv2.morphologyEx(like_table.astype(np.uint8), cv2.MORPH_OPEN, _HOLE)
    holes = cv2.dilate(holes, np.ones((3, 3), np.uint8))
    alpha = cv2.GaussianBlur(((parts == largest) & (holes == 0)) * np.uint8(255), (0, 0), 0.6)
    return trimmed(np.dstack([region, alpha])) if alpha.sum() > 0.15 * 255 * area else None


def _contrast_with_table(region: Image, is_table: Array) -> Array:
    """Each pixel's distance from an evenly shaded table that is fitted to `is_table`."""
    rows, columns = np.indices(is_table.shape)
    basis = np.dstack([np.ones_like(rows), rows, columns]).astype(np.float32)
    for _ in range(2):  # the second fit leaves out shadows and neighbours
        plane = np.linalg.lstsq(basis[is_table], region[is_table], rcond=None)[0]
        contrast = np.abs(region - basis @ plane).max(axis=2)
        is_table = is_table & (contrast <= np.percentile(contrast[is_table], 70))
    return np.asarray(contrast)


def transformed(sprite: Sprite, angle: float, scale: float, stretch: float = 1.0) -> Sprite:
    """Scaled, stretched along its rows, then turned by `angle` degrees."""
    height, width = sprite.shape[:2]
    size = max(2, round(width * scale * stretch)), max(2, round(height * scale))
    sprite = cv2.resize(sprite, size, interpolation=cv2.INTER_AREA if scale < 0.7 else 1)
    side = int(np.hypot(*size)) + 3
    matrix = cv2.getRotationMatrix2D((size[0] / 2, size[1] / 2), angle, 1)
    matrix[:, 2] += (side - np.array(size)) / 2
    # Padding by replication keeps the colour at the rim, where zeros would draw a dark outline.
    padded = cv2.copyMakeBorder(sprite, 1, 1, 1, 1, cv2.BORDER_REPLICATE)
    padded[[0, -1], :, 3] = padded[:, [0, -1], 3] = 0
    return trimmed(cv2.warpAffine(padded, matrix, (side, side), borderMode=cv2.BORDER_REPLICATE))


def blend(image: Image, sprite: Sprite, centre: tuple[float, float]) -> Box:
    """Draw the sprite into `image`, and return where it lies."""
    height, width = sprite.shape[:2]
    box = Box(round(centre[0] - width / 2), round(centre[1] - height / 2), width, height)
    seen = box.intersection(Box.of(image))
    if seen.area:
        part = sprite[Box(seen.x - box.x, seen.y - box.y, seen.width, seen.height).slices]
        alpha = part[..., 3].astype(np.float32) / 255
        image[seen.slices] = cv2.blendLinear(part[..., :3], image[seen.slices], alpha, 1 - alpha)
    return box


def paste(image: Image, sprite: Sprite, centre: tuple[float, float], rng: Rng) -> Box:
    """`blend`, over a soft shadow."""
    reach = max(2, max(sprite.shape[:2]) // 10)
    outline = cv2.copyMakeBorder(sprite[..., 3], reach, reach, reach, reach, cv2.BORDER_CONSTANT)
    shadow = np.zeros((*outline.shape, 4), np.uint8)
    shadow[..., 3] = to_uint8(cv2.blur(outline, (reach, reach)) * np.float32(rng.uniform(0, 0.6)))
    shift_x, shift_y = rng.normal(0, reach / 3, 2)
    blend(image, shadow, (centre[0] + shift_x, centre[1] + shift_y))
    return blend(image, sprite, centre)
