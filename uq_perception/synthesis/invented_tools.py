"""Invented tools and fittings: long, thin, hollow, or of several parts that look nothing alike."""

from collections.abc import Iterator

import cv2
import numpy as np

from uq_perception.arrays import Array, Rng
from uq_perception.synthesis import textures
from uq_perception.synthesis.decoys import lit
from uq_perception.synthesis.sprites import Sprite, transformed, trimmed
from uq_perception.synthesis.textures import fractal, random_colour, to_uint8

_SIZE = 224
_Part = tuple[Array, bool]  # a mask, and whether it is bare metal


def tool_parts(rng: Rng) -> Iterator[_Part]:
    kinds = (_handled, _handled, _handled, _crossed, _crossed, _crossed, _bent, _fitting)
    return kinds[rng.integers(len(kinds))](rng)


def invented_tool(rng: Rng) -> Sprite:
    sprite = np.zeros((_SIZE, _SIZE, 4), np.uint8)
    paint = _paint(rng)
    for mask, is_metal in tool_parts(rng):
        paint = _paint(rng) if rng.random() < 0.6 else paint
        shaded = to_uint8(lit(_metal(rng) if is_metal else paint, mask, rng))
        shown = (mask > 0) | (sprite[..., 3] == 0)
        sprite[shown, :3] = shaded[shown]
        sprite[..., 3] |= mask
    sprite[..., 3] = cv2.GaussianBlur(sprite[..., 3], (0, 0), 0.6)
    return trimmed(sprite)


def extruded(sprite: Sprite, rng: Rng) -> Sprite:
    """Given a height and seen from an angle: walls of other brightness belong to it too."""
    top = transformed(transformed(sprite, rng.uniform(0, 360), 1), 0, 1, rng.uniform(0.45, 0.95))
    thickness = np.sqrt(np.count_nonzero(top[..., 3] > 127))
    height = round(min(thickness * np.exp(rng.uniform(-1.5, 0.7)), _SIZE))
    shades = np.interp(np.arange(len(top)), np.sort(rng.uniform(0, len(top), 6)), rng.random(6))
    wall = top.copy()
    wall[..., :3] = to_uint8(top[..., :3] * (0.45 + 0.75 * shades[:, None, None]))
    solid = cv2.copyMakeBorder(wall, 0, 0, height, 0, cv2.BORDER_REPLICATE)
    solid[..., 3] = 0
    for shift in range(height + 1):
        layer, part = wall if shift < height else top, solid[:, shift : shift + top.shape[1]]
        np.copyto(part[..., :3], layer[..., :3], where=layer[..., 3:] > 127)
        np.maximum(part[..., 3], layer[..., 3], out=part[..., 3])
    return solid


def _handled(rng: Rng) -> Iterator[_Part]:
    """Sections along one axis, and perhaps a head across its end."""
    ends = np.sort(np.r_[-0.9, rng.uniform(-0.6, 0.7, rng.integers(0, 4)), 0.9])
    thickest = rng.uniform(0.03, 0.17)
    for index in range(len(ends) - 1):
        along = np.linspace(ends[index] - 0.02, ends[index + 1], 16)
        girth = thickest * (1 if index == 0 else rng.uniform(0.15, 1.1))
        profile = np.interp(np.arange(16), [0, 1, 5, 10, 14, 15], rng.uniform(0.7, 1.1, 6))
        radius = np.maximum(girth * profile, 0.012)
        points = np.r_[np.c_[along, radius], np.c_[along, -radius][::-1]]
        yield _polygon(points), rng.random() < (0.75 if index else 0.2)
    if rng.random() < 0.3:
        length, reach = rng.uniform(0.08, 0.45), rng.uniform(0.05, 0.5, 2)
        corners = np.array([[0.92 - length, -reach[0]], [0.92, -reach[0]], [0.92, reach[1]]])
        head = np.r_[corners, [[0.92 - length * rng.uniform(0.2, 1), reach[1]]]]
        yield _polygon(head), rng.random() < 0.6
    elif rng.random() < 0.3:
        yield _ring((0.76, 0), (rng.uniform(0.1, 0.2),) * 2, rng.uniform(0.3, 0.7)), True


def _crossed(rng: Rng) -> Iterator[_Part]:
    """Two arms about a pivot, with grips or loops."""
    pivot, spread = rng.uniform(0, 0.55), rng.uniform(0.1, 0.45)
    has_loops, girth, jaws = rng.random() < 0.4, rng.uniform(0.03, 0.07), rng.uniform(0, 0.6)
    along = np.linspace(0, 1, 12)
    bow = np.sin(along * rng.uniform(1, 2.3))
    grips = np.zeros((_SIZE, _SIZE), np.uint8)
    for side in (-1, 1):
        tip = [0.92, -side * jaws * spread * (0.92 - pivot)]
        arm = np.c_[pivot - along * (pivot + (0.5 if has_loops else 0.88)), side * spread * bow]
        blade = _polygon(np.array([[pivot - 0.1, 1.5 * girth], tip, [pivot - 0.1, -1.5 * girth]]))
        yield blade | _line(arm, girth), True
        grips |= _line(arm[3:], 1.7 * girth)
        if has_loops:
            grips |= _ring((-0.7, arm[-1, 1]), (0.24, rng.uniform(0.13, 0.2)), 0.62)
    yield grips, rng.random() < 0.15


def _bent(rng: Rng) -> Iterator[_Part]:
    """A key, a hook or a bracket."""
    points = np.array([[-0.8, rng.uniform(0, 0.8)], [-0.8, 0], [0.8, 0], [0.8, 0]])
    points[-1, 1] = rng.uniform(-0.7, 0.7) * (rng.random() < 0.4)
    points[0, 0] += rng.uniform(0, 0.5) * (rng.random() < 0.3)
    yield _line(points, rng.uniform(0.04, 0.3)), rng.random() < 0.7


def _fitting(rng: Rng) -> Iterator[_Part]:
    """A washer, a nut, a flange or a reel."""
    sides = rng.choice([4, 6, 40, 40, 40])
    angles = (np.arange(sides) + 0.5) * 2 * np.pi / sides
    squash, bore = rng.choice([1, rng.uniform(0.5, 1)]), rng.uniform(0, 0.5)
    hole = _ring((0, 0), (bore, bore * squash), 0) * np.uint8(rng.random() < 0.75)
    is_metal = rng.random() < 0.7
    yield _polygon(0.65 * np.c_[np.cos(angles), squash * np.sin(angles)]) & ~hole, is_metal
    for radius in -np.sort(-rng.uniform(0.1, 0.45, rng.integers(0, 3))):
        if (mask := _ring((0, 0), (radius, radius * squash), 0) & ~hole).any():
            yield mask, rng.random() < 0.6


def _paint(rng: Rng) -> Array:
    kind = (textures.plain, textures.plain, textures.mottled, textures.printed)[rng.integers(4)]
    skin = kind(rng, _SIZE).astype(np.float32)
    if rng.random() < 0.5:
        colour = random_colour(rng, 0) if rng.random() < 0.65 else np.full(3, rng.uniform(8, 45))
        skin = 0.15 * skin + 0.85 * colour
    return skin


def _metal(rng: Rng) -> Array:
    streaks = fractal(rng, _SIZE, stretch=rng.choice([1, 8]))[..., None] * rng.uniform(0.03, 0.3)
    return np.asarray(rng.uniform(45, 230) * rng.uniform(0.94, 1.06, 3) * (1 + streaks))


def _pixels(points: Array) -> Array:
    return np.asarray((np.asarray(points) / 2 + 0.5) * _SIZE).round().astype(np.int32)


def _polygon(points: Array) -> Array:
    return cv2.fillPoly(np.zeros((_SIZE, _SIZE), np.uint8), [_pixels(points)], 255)


def _line(points: Array, width: float) -> Array:
    blank = np.zeros((_SIZE, _SIZE), np.uint8)
    return cv2.polylines(blank, [_pixels(points)], False, 255, max(2, round(width * _SIZE / 2)))


def _ring(centre: tuple[float, float], radii: tuple[float, float], bore: float) -> Array:
    mask, middle = np.zeros((_SIZE, _SIZE), np.uint8), _pixels(np.array(centre)).tolist()
    for share, value in ((1, 255), (bore, 0))[: 1 + (bore > 0)]:
        axes = [round(radius * share * _SIZE / 2) for radius in radii]
        cv2.ellipse(mask, middle, axes, 0, 0, 360, value, -1)
    return mask
