"""Solids made of a few coloured parts, in millimetres: x along, z up, centred on the origin."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from uq_perception.arrays import Array

Colour = tuple[float, float, float]
Vector = tuple[float, float, float]


@dataclass(frozen=True)
class Part:
    shape: Literal["box", "ellipsoid", "turned", "loft"]
    size: Vector
    colour: Colour
    centre: Vector = (0, 0, 0)
    # For `turned`, whose outline is swept about z, or about x when it is `lying`.
    lying: bool = False
    sides: int = 24  # 4 and 6 give a square and a hexagon, with `size` across the flats
    bore: float = 0.0
    taper: float = 1.0  # of the far end's width
    rings: tuple[tuple[Vector, ...], ...] = ()  # of a `loft`: its sections, which a skin joins


@dataclass(frozen=True)
class Solid:
    name: str
    parts: tuple[Part, ...]
    shiny: bool = False

    @cached_property
    def bounds(self) -> tuple[Array, Array]:
        """The centre and the size of a box around it, in metres."""
        corners = [
            np.array(part.centre) + sign * np.array(part.size) / 2
            for part in self.parts
            for sign in (-1, 1)
        ]
        low, high = np.min(corners, axis=0) / 1000, np.max(corners, axis=0) / 1000
        return (low + high) / 2, high - low


def box(size: Vector, colour: Colour, centre: Vector = (0, 0, 0)) -> Part:
    return Part("box", size, colour, centre)


def blob(size: Vector, colour: Colour, centre: Vector = (0, 0, 0)) -> Part:
    return Part("ellipsoid", size, colour, centre)


def rod(
    start: float,
    end: float,
    diameter: float,
    colour: Colour,
    *,
    sides: int = 24,
    bore: float = 0,
    taper: float = 1,
) -> Part:
    """Lying along x."""
    size, centre = (end - start, diameter, diameter), ((start + end) / 2, 0, 0)
    return Part("turned", size, colour, centre, True, sides, bore, taper)


def disc(
    diameter: float,
    height: float,
    colour: Colour,
    centre: Vector = (0, 0, 0),
    *,
    sides: int = 24,
    bore: float = 0,
) -> Part:
    """Standing on z."""
    return Part("turned", (diameter, diameter, height), colour, centre, False, sides, bore)


def loft(rings: Array, colour: Colour) -> Part:
    """`rings` is sections x points x 3, centred on the origin."""
    x, y, z = np.ptp(rings, axis=(0, 1)).tolist()
    return Part(
        "loft", (x, y, z), colour, rings=tuple(tuple(map(tuple, r)) for r in rings.tolist())
    )


_STEPS = 24


def mesh_of(part: Part) -> tuple[Array, Array]:
    """Vertices in metres, and triangles, of a turned or lofted part."""
    if part.shape == "loft":
        lofted = np.array(part.rings)
        start, end = (np.broadcast_to(ring.mean(axis=0), ring.shape) for ring in lofted[[0, -1]])
        return _skin([start, *lofted, end])
    angles = np.arange(_STEPS) * 2 * np.pi / _STEPS
    sector = 2 * np.pi / part.sides
    outline = 1 / np.cos((angles - np.pi / 2 + sector / 2) % sector - sector / 2)  # flats face y
    length, *widths = part.size if part.lying else (part.size[2], *part.size[:2])
    directions = np.column_stack([np.cos(angles), np.sin(angles)])
    outer = directions * outline[:, None] * widths / 2
    inner = directions * max(part.bore, 0.01) / 2
    profile = [(inner, -1), (outer, -1), (outer * part.taper, 1), (inner, 1)]
    rings = [np.column_stack([ring, np.full(_STEPS, end * length / 2)]) for ring, end in profile]
    points, triangles = _skin([*rings, rings[0]])
    return (points[:, [2, 1, 0]] * [1, 1, -1] if part.lying else points), triangles


def _skin(rings: Sequence[Array]) -> tuple[Array, Array]:
    vertices: list[Array] = []
    triangles, count = [], len(rings[0])
    step, following = np.arange(count), (np.arange(count) + 1) % count
    # Each band has vertices of its own, so that its edges stay sharp.
    for band, pair in enumerate(itertools.pairwise(rings)):
        vertices += pair
        near, far = 2 * band * count, (2 * band + 1) * count
        triangles.append(np.column_stack([near + step, near + following, far + following]))
        triangles.append(np.column_stack([near + step, far + following, far + step]))
    return np.concatenate(vertices) / 1000, np.concatenate(triangles)
