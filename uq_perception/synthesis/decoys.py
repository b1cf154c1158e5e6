"""Things that are none of the classes: invented solids, and real objects made wrong."""

import cv2
import numpy as np

from uq_perception.arrays import Array, Image, Rng
from uq_perception.synthesis import textures
from uq_perception.synthesis.sprites import Sprite, blend, transformed, trimmed
from uq_perception.synthesis.textures import fractal, random_colour, to_uint8

_SIZE = 128


def invented(rng: Rng) -> Sprite:
    """A shaded solid of random outline and skin."""
    outline = (_turned, _turned, _lump, _slab, _disc, _assembly)[rng.integers(6)]
    mask = outline(rng)
    skins = (textures.plain, textures.printed, textures.random_texture, textures.crumpled)
    skin = skins[rng.integers(len(skins))](rng, _SIZE).astype(np.float32)
    if rng.random() < 0.2:
        skin = skin * 0.2 + random_colour(rng, grey_share=0) * 0.8
    if outline is _disc:
        skin *= _ripples(rng)[..., None]
    alpha = cv2.GaussianBlur(mask, (0, 0), 0.7)
    return trimmed(np.dstack([to_uint8(lit(skin, mask, rng)), alpha]))


def altered(sprite: Sprite, rng: Rng) -> Sprite:
    """A real object with its outline or its skin changed, so that both have to be right."""
    height, width = sprite.shape[:2]
    result = sprite.copy()
    kind = rng.integers(3)
    if kind == 0:
        skin = (textures.printed, textures.heaped, textures.ruled)[rng.integers(3)](rng, _SIZE)
        shaded = lit(cv2.resize(skin, (width, height)).astype(np.float32), sprite[..., 3], rng)
        result[..., :3] = to_uint8(shaded)
    elif kind == 1:
        grey = sprite[..., :3].mean(axis=2, keepdims=True)
        result[..., :3] = to_uint8((0.7 + (grey - grey.mean()) / 200) * _foreign_tint(sprite, rng))
    else:
        margin = max(height, width) // 3
        padded = cv2.copyMakeBorder(sprite, margin, margin, margin, margin, cv2.BORDER_CONSTANT)
        size = padded.shape[1::-1]
        shifts = rng.choice([-1, 1], (5, 5, 2)) * rng.uniform(0.3, 0.6, (5, 5, 2)) * margin
        field = cv2.resize(shifts.astype(np.float32), size, interpolation=cv2.INTER_CUBIC)
        field += np.dstack(np.meshgrid(np.arange(size[0]), np.arange(size[1])))
        result = trimmed(cv2.remap(padded, field[..., 0], field[..., 1], cv2.INTER_LINEAR))
    return result


def stencil(table: Image, outline: Sprite, centre: tuple[float, float], rng: Rng) -> None:
    """Lay a plate on the table, with a hole in the shape of `outline`: a shape with no body."""
    contours, _ = cv2.findContours(
        (outline[..., 3] > 127).astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE
    )
    if not contours:
        return
    points = max(contours, key=cv2.contourArea)
    tolerance = rng.uniform(0.008, 0.03) * cv2.arcLength(points, closed=True)
    corners = cv2.approxPolyDP(points, tolerance, closed=True)[:, 0].astype(np.float32)
    rectangle = cv2.minAreaRect(points)
    if rng.random() < 0.4 or len(corners) < 4:
        corners = cv2.boxPoints(rectangle)
    side = int(max(outline.shape[:2]) * rng.uniform(1.3, 2.6))
    corners += (side - np.array(outline.shape[1::-1], np.float32)) / 2
    hole = np.zeros((side, side), np.uint8)
    cv2.fillPoly(hole, [corners.round().astype(np.int32)], 255, cv2.LINE_AA)

    colour = rng.uniform(90, 255) * rng.uniform(0.93, 1.0, 3)
    depth = np.array([[1, 0, rng.normal(0, side / 60)], [0, 1, rng.normal(0, side / 60)]], "f4")
    floor = cv2.warpAffine(hole, depth, (side, side))
    shade = 1 - cv2.blur(floor, (1 + side // 12,) * 2) / 255 * rng.uniform(0.7, 1)
    blend(table, _filled(np.zeros(3), hole * shade * rng.uniform(0.2, 0.8)), centre)
    blend(table, _filled(colour * rng.uniform(0.5, 1.05), cv2.subtract(hole, floor)), centre)
    blend(table, _filled(colour, 255 - hole), centre)


def _filled(colour: Array, alpha: Array) -> Sprite:
    sprite = np.empty((*alpha.shape, 4), np.uint8)
    sprite[..., :3], sprite[..., 3] = to_uint8(colour), alpha
    return sprite


def _foreign_tint(sprite: Sprite, rng: Rng) -> Array:
    """A strong colour, far in hue from the sprite's own."""
    own = np.array([[np.median(sprite[sprite[..., 3] > 0][:, :3], axis=0)]], np.uint8)
    hue, saturation, _ = cv2.cvtColor(own, cv2.COLOR_RGB2HSV)[0, 0].tolist()
    hue = (hue + rng.uniform(22, 158)) % 180 if saturation > 150 else rng.uniform(0, 180)
    tint = np.array([[[hue, rng.uniform(170, 255), rng.uniform(150, 255)]]], np.uint8)
    return np.asarray(cv2.cvtColor(tint, cv2.COLOR_HSV2RGB)[0, 0], np.float32)


def lit(skin: Array, mask: Array, rng: Rng) -> Array:
    """Shade the outline as if it were inflated, with a highlight."""
    inside = cv2.distanceTransform((mask > 127).astype(np.uint8), cv2.DIST_L2, 3)
    radius = max(1.0, inside.max() * rng.choice([0.15, 0.5, 1, 1]))
    relief = np.sqrt(np.maximum(radius**2 - np.maximum(radius - inside, 0) ** 2, 0))
    slope_y, slope_x = np.gradient(cv2.GaussianBlur(relief.astype(np.float32), (0, 0), 1.5))
    light = np.array([*rng.normal(0, 0.5, 2), 1.0])
    light /= np.linalg.norm(light)
    facing = (light[2] - slope_x * light[0] - slope_y * light[1]) / np.sqrt(
        1 + slope_x**2 + slope_y**2
    )
    facing = facing.clip(0, 1)[..., None]
    gloss = rng.uniform(0, 170) * (rng.random() < 0.6) * facing ** rng.uniform(15, 120)
    return np.asarray(skin * (0.35 + 0.7 * facing) + gloss)


def _polygon(points: Array) -> Array:
    """A mask from points between -1 and 1."""
    mask = np.zeros((_SIZE, _SIZE), np.uint8)
    cv2.fillPoly(mask, [((points * 0.47 + 0.5) * _SIZE).astype(np.int32)], 255)
    return mask


def _turned(rng: Rng) -> Array:
    """A body of revolution from the side: a bottle, a pen, a root."""
    along = np.linspace(-1, 1, 48)
    knots = np.sort(np.r_[-1, rng.uniform(-1, 1, rng.integers(0, 4)), 1])
    widths = np.where(rng.random(len(knots)) < 0.5, 1, rng.uniform(0.1, 1, len(knots)))
    radius = np.interp(along, knots, widths) * rng.uniform(0.12, 0.7) + 0.02
    bend = along**2 * rng.normal(0, 0.2) * (rng.random() < 0.3)
    sides = np.c_[along, bend + radius], np.c_[along, bend - radius][::-1]
    return _polygon(np.concatenate(sides).clip(-1, 1))


def _lump(rng: Rng) -> Array:
    angles = np.linspace(0, 2 * np.pi, rng.choice([3, 5, 7, 12, 60, 60]), endpoint=False)
    radius = 1 + sum(
        rng.normal(0, 0.25 / k) * np.cos(k * angles + rng.uniform(0, 7)) for k in range(1, 7)
    )
    points = np.c_[np.cos(angles), np.sin(angles) * rng.uniform(0.4, 1)] * np.c_[radius]
    return _polygon(points / np.abs(points).max())


def _slab(rng: Rng) -> Array:
    return _polygon(np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * [1, rng.uniform(0.15, 1)])


def _disc(rng: Rng) -> Array:
    angles = np.linspace(0, 2 * np.pi, 60)
    return _polygon(np.c_[np.cos(angles), np.sin(angles) * rng.choice([1, rng.uniform(0.6, 1)])])


def _assembly(rng: Rng) -> Array:
    """A few simple parts stuck together: a bracket, a key, a plug."""
    canvas = np.zeros((_SIZE, _SIZE, 3), np.uint8)
    for _ in range(rng.integers(2, 5)):
        part = _filled(np.full(3, 255), (_slab, _turned, _disc)[rng.integers(3)](rng))
        part = transformed(part, rng.choice([0, 90, rng.uniform(0, 180)]), rng.uniform(0.3, 0.7))
        blend(canvas, part, (rng.normal(64, 12), rng.normal(64, 12)))
    return np.ascontiguousarray(canvas[..., 0])


def _ripples(rng: Rng) -> Array:
    """The concentric rings of a lid, a coin or a cap."""
    distance = np.hypot(*(np.mgrid[:_SIZE, :_SIZE] - _SIZE / 2)) / (_SIZE / 2)
    rings = np.interp(distance, np.linspace(0, 1, 24), rng.normal(0, rng.uniform(0, 0.3), 24))
    return np.asarray(1 + rings * (distance > rng.uniform(0, 0.8)) + 0.05 * fractal(rng, _SIZE))
