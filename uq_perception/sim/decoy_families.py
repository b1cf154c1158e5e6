"""Decoys for the final. They are free-form meshes, and share no shape with any training example.

We tuned with `lumps`, `bent`, `machined` and `twisted`, and kept `ribbed` for reporting.
"""

from collections.abc import Callable

import numpy as np

from uq_perception.arrays import Array, Rng
from uq_perception.sim.solids import Colour, Solid, loft

_RINGS, _AROUND = 28, 20
_ALONG = np.linspace(-1, 1, _RINGS)
_ANGLES = np.arange(_AROUND) * 2 * np.pi / _AROUND


def _lumps(rng: Rng) -> Array:
    """Stones, fruit and erasers: a rounded body with dents."""
    girth = (1 - np.abs(_ALONG) ** rng.uniform(2, 6)) ** 0.5
    dents = sum(
        0.09 * np.sin(rng.uniform(1, 5) * _ALONG[:, None] + turn * _ANGLES + rng.uniform(0, 7))
        for turn in range(4)
    )
    return _rings(_ALONG, girth[:, None] * (1 + dents) * _squircle(rng.uniform(2, 5)))


def _bent(rng: Rng) -> Array:
    """Hooks, handles and hoses: a bar along a curve."""
    girth = 1 + rng.uniform(0, 0.4) * np.sin(rng.uniform(1, 4) * _ALONG + rng.uniform(0, 7))
    rings = _rings(_ALONG, girth[:, None] * _squircle(rng.uniform(2, 8)))
    rings[..., 1] += (
        rng.uniform(0.3, 2) * np.sin(rng.uniform(1, 4) * _ALONG + rng.uniform(0, 7))[:, None]
    )
    return rings


def _machined(rng: Rng) -> Array:
    """Plugs, knobs and fittings: steps and cones, each with a section of its own."""
    count = rng.integers(2, 6)
    ends = np.r_[-1, np.sort(rng.uniform(-0.85, 0.85, count - 1)), 1]
    radii = []
    for _ in range(count):
        girth, lobes = rng.uniform(0.35, 1), rng.choice([0, 0, 3, 4, 5])
        section = _squircle(rng.choice([2, 2, 10])) * (1 + 0.15 * np.cos(lobes * _ANGLES))
        radii += [girth * section, girth * rng.choice([1, rng.uniform(0.5, 1.3)]) * section]
    rings = _rings(ends.repeat(2)[1:-1], np.array(radii))
    return rings[..., [2, 1, 0]] * [1, 1, -1] if rng.random() < 0.25 else rings  # stood on its end


def _twisted(rng: Rng) -> Array:
    """Augers, fluted grips and wrung sheet: a lobed section that turns as it swells or tapers."""
    turns, lobes = rng.uniform(-4, 4) * _ALONG[:, None], rng.choice([2, 2, 3, 4])
    section = 1 + rng.uniform(0.15, 0.4) * np.cos(lobes * (_ANGLES + turns))
    girth = np.interp(_ALONG, [-1, rng.uniform(-0.6, 0.6), 1], rng.uniform(0.45, 1, 3))
    return _rings(_ALONG, girth[:, None] * section)


def _ribbed(rng: Rng) -> Array:
    """Bellows, spools and grips: a barrel or a waist with ribs around it, lying or standing."""
    ribs = 1 + rng.uniform(0.05, 0.25) * np.cos(rng.uniform(5, 16) * _ALONG + rng.uniform(0, 7))
    girth = ribs * (1 + rng.uniform(-0.45, 0.6) * _ALONG**2)
    rings = _rings(_ALONG, girth[:, None] * _squircle(rng.choice([2, 2, 6])))
    return rings[..., [2, 1, 0]] * [1, 1, -1] if rng.random() < 0.25 else rings


FAMILIES: dict[str, Callable[[Rng], Array]] = {
    "lumps": _lumps,
    "bent": _bent,
    "machined": _machined,
    "twisted": _twisted,
    "ribbed": _ribbed,
}


def decoy(family: str, rng: Rng, like: Solid | None = None) -> Solid:
    """With `like`, it has that object's very length, width, height and main colour."""
    rings = FAMILIES[family](rng)
    size, colour = rng.uniform((30, 15, 10), (120, 55, 50)), _any_colour(rng)
    if like:
        size, colour = like.bounds[1] * 1000, max(like.parts, key=lambda p: np.prod(p.size)).colour
    low, high = rings.min(axis=(0, 1)), rings.max(axis=(0, 1))
    rings = (rings - (low + high) / 2) / (high - low) * size
    name = f"{family} like {like.name}" if like else family
    return Solid(name, (loft(rings, colour),), like.shiny if like else bool(rng.random() < 0.5))


def _squircle(power: float) -> Array:
    """A radius for each angle: a circle at a power of 2, and nearly a square at 10."""
    return np.asarray((np.abs([np.cos(_ANGLES), np.sin(_ANGLES)]) ** power).sum(0) ** (-1 / power))


def _rings(along: Array, radii: Array) -> Array:
    x = np.broadcast_to(along[:, None], radii.shape)
    return np.stack([x, radii * np.cos(_ANGLES), radii * np.sin(_ANGLES)], axis=2)


def _any_colour(rng: Rng) -> Colour:
    red, green, blue = (
        (rng.uniform(0.08, 0.85) + rng.normal(0, rng.choice([0.02, 0.25]), 3)).clip(0, 1).tolist()
    )
    return red, green, blue
