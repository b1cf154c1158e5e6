"""Coins, lids and caps: small round metal things, which a bearing or a nut is easily taken for."""

import cv2
import numpy as np

from uq_perception.arrays import Array, Rng
from uq_perception.synthesis import textures
from uq_perception.synthesis.sprites import Sprite, trimmed
from uq_perception.synthesis.textures import fractal, random_colour, to_uint8

_SIZE = 128
_METALS = ((200, 200, 205), (150, 150, 150), (205, 170, 95), (185, 115, 80), (95, 90, 85))


def round_thing(rng: Rng) -> Sprite:
    """None has a bore, which would make it one of the league's parts."""
    y, x = (np.mgrid[:_SIZE, :_SIZE] - _SIZE / 2 + 0.5) / (0.47 * _SIZE)
    radius, angle = np.hypot(x, y), np.arctan2(y, x)
    teeth = np.cos(angle * rng.integers(16, 40)) * (rng.random() < 0.2)
    rim = rng.uniform(0.7, 0.95)
    relief = np.interp(radius, np.linspace(0, 1, 20), rng.normal(0, rng.uniform(0, 1.5), 20))
    relief = relief * (radius > rng.uniform(0, 0.9)) + (radius > rim) * (
        rng.normal(2, 2) + 2 * teeth
    )
    relief += _embossing(rng) * (radius < rim - 0.05) + rng.normal(0, 8) * (1 - radius**2)
    skin = np.full((_SIZE, _SIZE, 3), _METALS[rng.integers(len(_METALS))], np.float32)
    if rng.random() < 0.35:
        paint = textures.printed(rng, _SIZE) if rng.random() < 0.6 else random_colour(rng)
        skin = np.where((radius < rim)[..., None], paint, skin)
    alpha = ((1 + 0.03 * teeth - radius) * _SIZE / 2).clip(0, 1) * 255
    sprite = np.dstack([to_uint8(skin * _sheen(relief, angle, rng)[..., None]), to_uint8(alpha)])
    tilted = round(_SIZE * rng.choice([1, rng.uniform(0.6, 1)]))
    return trimmed(cv2.resize(sprite, (_SIZE, tilted)))


def _embossing(rng: Rng) -> Array:
    """A figure, some lettering, and the oval of a ring pull, each by chance."""
    marks = np.zeros((_SIZE, _SIZE), np.uint8)
    if rng.random() < 0.5:
        figure = cv2.GaussianBlur(rng.standard_normal(marks.shape), (0, 0), rng.uniform(2, 8))
        marks[figure > 0.4 * figure.std()] = 255
    for _ in range(rng.integers(3)):
        text, origin = str(rng.integers(10 ** rng.integers(1, 5))), rng.integers(20, 90, 2).tolist()
        cv2.putText(marks, text, origin, cv2.FONT_HERSHEY_DUPLEX, rng.uniform(0.4, 2), 255, 2)
    for _ in range(rng.choice([0, 0, 3])):
        centre, axes = rng.integers(45, 85, 2).tolist(), rng.integers(8, 28, 2).tolist()
        cv2.ellipse(marks, centre, axes, 0, 0, 360, 255, 3)
    return np.asarray(marks / 255 * rng.normal(0, 2.5))


def _sheen(relief: Array, angle: Array, rng: Rng) -> Array:
    """Metal mirrors the room, so its brightness swings with its slope and around its centre."""
    slopes = np.gradient(cv2.GaussianBlur(relief.astype(np.float32), (0, 0), rng.uniform(0.7, 1.6)))
    facing = np.tensordot(rng.normal(0, 1.2, 2), slopes, 1)
    turned = rng.uniform(0, 0.25) * np.cos(2 * angle + rng.uniform(0, np.pi))
    tarnish = rng.uniform(0, 0.15) * fractal(rng, _SIZE) - 0.3 * np.hypot(*slopes).clip(0, 1)
    return np.asarray(rng.uniform(0.6, 1) + 0.5 * np.tanh(facing) + turned + tarnish)
