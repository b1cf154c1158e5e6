"""Other surfaces for a sprite, so that few shapes teach the finder many kinds of thing."""

import cv2
import numpy as np

from uq_perception.arrays import Array, Image, Rng
from uq_perception.synthesis import textures
from uq_perception.synthesis.sprites import Sprite, trimmed
from uq_perception.synthesis.textures import random_colour, to_uint8


def refinished(sprite: Sprite, table: Array, rng: Rng) -> Sprite:
    """`table` is the mean colour of what it will lie on."""
    kind = rng.random()
    if kind < 0.17:
        return _labelled(sprite, rng)
    if kind < 0.26:
        return _blown_out(sprite, rng)
    if kind < 0.38:
        return _mirroring(sprite, table, rng)
    return recoloured(sprite, rng) if kind < 0.72 else sprite


def recoloured(sprite: Sprite, rng: Rng) -> Sprite:
    mixing = np.eye(4, 5, dtype=np.float32)
    if rng.random() < 0.6:
        mixing[:3] = mixing[rng.permutation(3)]
    mixing[:3] *= np.exp(rng.uniform(-0.55, 0.25) + rng.normal(0, 0.04, (3, 1)))
    mixing[:3, 4] = to_uint8(rng.normal(0, 45, 3) * (rng.random() < 0.2) + rng.normal(0, 10))
    return cv2.transform(sprite[:, :: rng.choice([-1, 1])], mixing)


def card(rng: Rng) -> Sprite:
    """Something flat, such as a ticket, a packet or a circuit board."""
    width, height, corner = 224, int(rng.integers(35, 200)), int(rng.integers(1, 14))
    alpha = np.zeros((height, width), np.uint8)
    alpha[corner + 2 : -corner - 2, corner + 2 : -corner - 2] = 255
    alpha = cv2.dilate(alpha, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * corner + 1,) * 2))
    face = _label(width, height, rng) if rng.random() < 0.6 else textures.printed(rng, width)
    return trimmed(np.dstack([face[:height], cv2.GaussianBlur(alpha, (0, 0), 0.6)]))


def _labelled(sprite: Sprite, rng: Rng) -> Sprite:
    """In a wrapper with a bold name, whose letters and bands are no objects of their own."""
    grey = cv2.blur(cv2.cvtColor(sprite, cv2.COLOR_RGBA2GRAY), (3, 3)).astype(np.float32)
    shading = (grey / (grey[sprite[..., 3] > 127].mean() + 1) - 1).clip(-0.8, 0.8)
    shading = (shading * rng.uniform(0.2, 0.8))[..., None]
    label = _label(sprite.shape[1], sprite.shape[0], rng)
    shaded = label * (1 + shading) + rng.uniform(0, 150) * shading.clip(min=0)
    return np.dstack([to_uint8(shaded), sprite[..., 3]])


def _label(width: int, height: int, rng: Rng) -> Image:
    colours = [
        random_colour(rng, 0.3),
        random_colour(rng, 0.2),
        np.full(3, 240.0),
        np.full(3, 30.0),
    ]

    def ink() -> list[float]:
        return colours[rng.integers(len(colours))].tolist()

    label = np.full((80, 200, 3), ink(), np.uint8)
    if rng.random() < 0.6:  # the same at both ends
        end = int(rng.integers(10, 55))
        label[:, :end] = label[:, -end:] = ink()
    for _ in range(rng.integers(0, 4)):
        centre, axes = rng.integers((200, 80)).tolist(), rng.integers(5, (80, 35)).tolist()
        cv2.ellipse(label, centre, axes, rng.normal(0, 15), 0, 360, ink(), -1, cv2.LINE_AA)
    for size in (rng.uniform(0.7, 1.7), *rng.uniform(0.25, 0.5, rng.integers(4))):
        word, font = "".join(map(chr, rng.integers(65, 91, 5))).title(), int(rng.integers(8))
        place = int(rng.uniform(10, 55)), int(rng.normal(40 + 9 * size, 12 / size))
        for weight in (1 + int(5 * size), 1 + int(2 * size)):  # its edge, and its face
            cv2.putText(label, word, place, font, size, ink(), weight, cv2.LINE_AA)
    return cv2.resize(label, (width, height))


def _blown_out(sprite: Sprite, rng: Rng) -> Sprite:
    """Bright metal under a lamp, of which little is left but its outline."""
    mixing = np.eye(4, 5, dtype=np.float32)
    mixing[:3, :3], mixing[:3, 4] = rng.uniform(0.4, 1.3), rng.uniform(40, 200)
    return cv2.transform(sprite, mixing)


def _mirroring(sprite: Sprite, table: Array, rng: Rng) -> Sprite:
    """Of nearly its table's colour, as polished steel is. Only its shading gives it away."""
    own = np.array(cv2.mean(sprite, (sprite[..., 3] > 127).view(np.uint8))[:3])
    contrast, mixing = rng.uniform(0.5, 1.1), np.eye(4, 5, dtype=np.float32)
    mixing[:3, :3] = contrast / 3
    mixing[:3, 4] = table * np.exp(rng.normal(0, 0.17)) - contrast * own.mean()
    return cv2.transform(sprite, mixing)
