"""Invented solids, in the families that a workshop, a kitchen or a desk has."""

import itertools
from collections.abc import Callable
from dataclasses import replace

import cv2
import numpy as np
from scipy.ndimage import uniform_filter1d
from scipy.spatial.transform import Rotation

from tools.general.meshes import Mesh, Solid, lathed, raised, tube
from uq_perception.arrays import Array, Rng
from uq_perception.synthesis.invented_tools import tool_parts

_AROUND = 48
_ANGLES = np.arange(_AROUND) * 2 * np.pi / _AROUND
_ROUND = np.ones(_AROUND)
_UPRIGHT = Rotation.from_euler("y", -90, degrees=True).as_matrix()
_MASK_SIDE = 224


def invented_solid(rng: Rng) -> Solid:
    return _FAMILIES[rng.integers(len(_FAMILIES))](rng)


def hand(rng: Rng) -> Solid:
    """With its arm towards -x, and some fingers stretched out."""
    steps = np.linspace(0, 1, 14)[:, None]
    arm = tube(steps * [1.5, 0, 0] - [1.8, 0, 0], np.linspace(0.3, 0.22, 14), False)
    girth = np.sqrt(1.05 - (2 * steps[:, 0] - 1) ** 4)
    palm = tube(steps * [0.8, 0, 0] - [0.45, 0, 0], 0.32 * girth, False)
    parts, pointing = [arm, palm], rng.random() < 0.5
    for number, place in enumerate([-0.3, -0.21, -0.07, 0.07, 0.21]):
        heading = place * rng.uniform(0.2, 1.5) - (0.6 if number == 0 else 0)
        length = 0.25 if pointing and number != 1 else rng.uniform(0.5, 0.75)
        root = np.array([-0.1 if number == 0 else 0.25, place, 0])
        path = root + steps * length * [np.cos(heading), np.sin(heading), 0]
        parts.append(tube(path, 0.075 * np.sqrt(1.05 - steps[:, 0] ** 10), False))
    return [Mesh(np.concatenate([part.triangles for part in parts])).turned(np.diag([1, 1, 0.6]))]


def gripper(rng: Rng) -> Solid:
    gap = rng.uniform(0.15, 0.4)
    fingers = [_block(0.8, 0.07, 0.1, rng).moved((0.5, side * gap, 0)) for side in (-1, 1)]
    wrist = lathed(np.array([[-1.8, 0.3], [-0.3, 0.3]]), _ROUND, True)
    return [wrist, _block(0.3, gap + 0.15, 0.3, rng), *fingers]


def _section(rng: Rng) -> Array:
    kind = rng.integers(8)
    if kind == 0:
        return _polygon(rng.choice([3, 4, 4, 6, 8]))
    if kind == 1:  # knurled, fluted or toothed
        return 1 + rng.uniform(0.03, 0.15) * np.sign(np.cos(rng.choice([4, 6, 8, 12]) * _ANGLES))
    return _ROUND


def _polygon(sides: int) -> Array:
    return np.asarray(1 / np.cos((_ANGLES + np.pi / sides) % (2 * np.pi / sides) - np.pi / sides))


def _block(x: float, y: float, z: float, rng: Rng, is_metal: bool = False) -> Mesh:
    """By its half sides."""
    power = rng.choice([3, 6, 40, 40])
    section = (np.abs([np.cos(_ANGLES), np.sin(_ANGLES)]) ** power).sum(axis=0) ** (-1 / power)
    chamfer = rng.choice([0.02, 0.02, 0.15])
    profile = np.array([[-1, 1 - chamfer], [chamfer - 1, 1], [1 - chamfer, 1], [1, 1 - chamfer]])
    return lathed(profile, section, is_metal).turned(np.diag([z, y, x])).turned(_UPRIGHT)


def _shaft(start: float, end: float, radius: float, rng: Rng) -> Array:
    x, kind = np.linspace(start, end, 60), rng.integers(4)
    if kind == 0:  # threaded or ribbed
        return np.c_[x, radius * (1 + rng.uniform(0.04, 0.14) * (-1) ** np.arange(60))]
    if kind == 1:
        girth = np.interp(np.arange(60), [0, 3, 20, 40, 56, 59], rng.uniform(0.5, 1.1, 6))
        return np.c_[x, radius * uniform_filter1d(girth, 7)]
    return np.array([[start, radius], [end, radius * rng.choice([1, 1, rng.uniform(0.3, 1)])]])


def _turned(rng: Rng) -> Solid:
    """Shafts, pens, bottles, screwdrivers and motors."""
    ends = np.sort(np.r_[-1, rng.uniform(-0.85, 0.85, rng.integers(0, 4)), 1])
    thickest, metal = np.exp(rng.uniform(-2.9, -0.4)), rng.choice([0.1, 0.5, 1])
    girths = rng.permutation(np.r_[1, rng.uniform(0.2, 1, len(ends) - 2)]) * thickest
    parts = [
        lathed(_shaft(start, end, max(girth, 0.02), rng), _section(rng), rng.random() < metal)
        for start, end, girth in zip(ends, ends[1:], girths, strict=False)
    ]
    stands = thickest > 0.25 and rng.random() < 0.5
    return [part.turned(_UPRIGHT) for part in parts] if stands else parts


def _screw(rng: Rng) -> Solid:
    radius = rng.uniform(0.05, 0.28)
    head = np.array([[-1, rng.uniform(1.1, 1.8) * radius], [1.3 * radius - 1, 1.8 * radius]])
    return [
        lathed(head, _polygon(6) if rng.random() < 0.5 else _ROUND, True),
        lathed(_shaft(1.3 * radius - 1, 1, radius, rng), _ROUND, True),
    ]


def _ring(rng: Rng) -> Solid:
    """Nuts, washers, bearings, gears, reels and caps."""
    height, bore = np.exp(rng.uniform(-2.5, 0.3)), rng.choice([0, *rng.uniform(0.2, 0.85, 3)])
    radii = np.sort(np.r_[bore, rng.uniform(bore, 0.95, rng.choice([0, 0, 1, 2])), 1])
    section, parts = _polygon(6) if rng.random() < 0.35 else _section(rng), []
    for inner, outer in itertools.pairwise(radii):
        top, chamfer = height * rng.uniform(0.7, 1), (outer - inner) * rng.uniform(0, 0.3)
        profile = np.array([[0, outer], [0.85 * top, outer], [top, outer - chamfer]])
        parts.append(lathed(profile, section if outer == 1 else _ROUND, rng.random() < 0.7, inner))
    return [part.turned(_UPRIGHT) for part in parts] if rng.random() < 0.9 else parts


def _figure(rng: Rng) -> Solid:
    """Things that stand: knobs, vases, pegs and skittles."""
    knots = rng.integers(4, 12)
    girth = np.interp(np.linspace(0, knots - 1, 50), range(knots), rng.uniform(0.25, 1, knots))
    girth[: rng.integers(2, 10)] = 1
    girth = uniform_filter1d(girth, 3) * np.sqrt(1.01 - np.linspace(0, 1, 50) ** 30)
    profile = np.c_[np.linspace(0, rng.uniform(1.5, 6), 50), girth]
    return [lathed(profile, _section(rng), rng.random() < 0.2).turned(_UPRIGHT)]


def _pebble(rng: Rng) -> Solid:
    """Fruit, pills, buttons and stones."""
    angles = np.linspace(0.05, np.pi - 0.05, 30)
    profile = np.c_[-np.cos(angles), np.sin(angles) ** rng.uniform(0.4, 1.1)]
    lumps = sum(rng.normal(0, 0.1) * np.cos(k * _ANGLES + rng.uniform(0, 7)) for k in (1, 2, 3, 5))
    body = lathed(profile, 1 + lumps * rng.choice([0, 0, 1]), False).turned(_UPRIGHT)
    return [body.turned(np.diag([1, rng.choice([1, rng.uniform(0.4, 1)]), rng.uniform(0.3, 1)]))]


def _box(rng: Rng) -> Solid:
    """Packets, blocks and housings, some with knobs, sockets or pins."""
    y, z = np.exp(rng.uniform(-1.6, 0)), np.exp(rng.uniform(-2.8, 0.2))
    parts = [_block(1, y, z, rng, rng.random() < 0.2)]
    for _ in range(rng.choice([0, 0, 1, 3, 7])):
        sides = rng.uniform(0.08, 0.45, 3) * [1, y, y]
        place = *(rng.uniform(-1, 1, 2) * ([1.05, y] - sides[:2])), z
        parts.append(_block(sides[0], sides[1], sides[2], rng, rng.random() < 0.4).moved(place))
    for x in np.linspace(-0.8, 0.8, rng.choice([0, 0, 0, 3, 7])):
        parts.append(tube(np.linspace([x, -y - 0.25, 0], [x, y + 0.25, 0], 8), 0.04, True, 6))
    return parts


def _bin(rng: Rng) -> Solid:
    """Trays, cups and bowls."""
    section = _ROUND if rng.random() < 0.4 else _polygon(4)
    height, base = rng.uniform(0.2, 1.5), rng.uniform(0.6, 0.95)
    profile = np.array([[0, base], [height, 1], [height, 0.92], [0.05, base - 0.08]])
    body = lathed(profile, section, rng.random() < 0.2).turned(_UPRIGHT)
    return [body.turned(np.diag([1, 1 if section is _ROUND else rng.uniform(0.5, 1), 1]))]


def _extrusion(rng: Rng) -> Solid:
    slots = 1 - rng.uniform(0.2, 0.6) * (np.cos(4 * _ANGLES) > rng.uniform(0, 0.8))
    side = rng.uniform(0.08, 0.45)
    return [lathed(np.array([[-1, side], [1, side]]), _polygon(4) * slots, rng.random() < 0.6)]


def _leaded(rng: Rng) -> Solid:
    """A small body on wires."""
    size, steps = rng.uniform(0.15, 0.45), np.linspace(0, 1, 12)[:, None]
    body = (_turned, _pebble, _box)[rng.integers(3)](rng)
    reach = max(np.abs(part.triangles).max() for part in body)
    parts = [part.turned(np.eye(3) * size / reach) for part in body]
    for side in [(-1, 1), (1, 1), (1, 1, 1)][rng.integers(3)]:
        bend = steps * [side * rng.uniform(0.8, 1.2), rng.normal(0, 0.12), 0]
        path = bend + steps**2 * [0, rng.normal(0, 0.1), 0]
        parts.append(tube(path, rng.uniform(0.012, 0.025), True, 6))
    return parts


def _bent(rng: Rng) -> Solid:
    """Keys, hooks, clips and cables."""
    turns = np.zeros(60)
    for _ in range(rng.integers(1, 4)):
        start, length = rng.integers(3, 45), rng.integers(3, 25)
        turns[start : start + length] += rng.choice([np.pi / 2, np.pi, rng.normal(0, 1.5)]) / length
    heading = np.cumsum(turns)
    path = np.cumsum(np.c_[np.cos(heading), np.sin(heading), 0 * heading], axis=0) / 30
    radius = np.exp(rng.uniform(-4, -2.1))
    parts = [tube(path, radius, rng.random() < 0.6, rng.choice([6, 14]))]
    return parts + [tube(path[: rng.integers(6, 25)], 2.3 * radius, False)] * (rng.random() < 0.3)


def _tool(rng: Rng) -> Solid:
    all_metal, parts = rng.random() < 0.35, []
    for number, (mask, is_metal) in enumerate(tool_parts(rng)):
        if mask.any():
            bevel = cv2.distanceTransform(mask, cv2.DIST_L2, 3).max() * 2 / len(mask)
            bevel *= rng.choice([0.3, 1]) if is_metal or all_metal else 1
            height = min(bevel, 0.2) * rng.uniform(0.8, 1.3)
            parts.append(
                raised(mask, height, bevel, is_metal or all_metal).moved((0, 0, number / 99))
            )
    return parts


def _plate(rng: Rng) -> Solid:
    """Brackets, keys, links and spanners: a few shapes joined, with holes."""
    mask, middle = np.zeros((_MASK_SIDE, _MASK_SIDE), np.uint8), _MASK_SIDE // 2
    width, reach = int(np.exp(rng.uniform(2, 4.4))), int(rng.uniform(40, 80))
    cv2.rectangle(mask, (middle - reach, middle - width // 2, 2 * reach, width), 255, -1)
    for side in (-1, 1):
        end, radius = (middle + side * reach, middle), int(min(width * rng.uniform(0.5, 1.5), 29))
        if rng.random() < 0.7:
            cv2.circle(mask, end, radius, 255, -1)
        elif rng.random() < 0.5:
            cv2.line(mask, end, (end[0], middle + int(rng.uniform(-70, 70))), 255, min(width, 45))
        jaw = end[0] + side * rng.choice([0, 40]), middle + int(rng.integers(-3, 4))
        if rng.random() < 0.7:
            cv2.line(mask, end, jaw, 0, max(2, int(radius * rng.uniform(0.6, 1.2))))
    plate = raised(mask, np.exp(rng.uniform(-3.5, -1.3)), rng.uniform(0.02, 0.06), True)
    return [replace(plate, is_metal=rng.random() < 0.7)]


def _hinged(rng: Rng) -> Solid:
    """Scissors, forceps and tongs of thin steel, open or shut, most with a loop for each finger."""
    pivot, half_angle = rng.uniform(0.1, 0.7), rng.choice([0.06, 0.1, rng.uniform(0.1, 0.75)])
    radius, loop = np.exp(rng.uniform(-4.1, -3.2)), rng.uniform(0.1, 0.2) * (rng.random() < 0.8)
    along, around = np.linspace(0, 1, 30), np.linspace(0, 2 * np.pi, 30)
    girth = radius * np.interp(along, [0, 0.6, 0.8, 1], [1, rng.uniform(1, 1.7), 1.5, 0.5])
    arm = np.c_[along * 1.7 - 0.7 - pivot, 0 * along, 0 * along]
    arm[:, 1] = rng.uniform(0, 0.08) * np.sin(np.pi * along) * (arm[:, 0] < 0)
    ring = arm[0] + loop * np.c_[1.2 * np.cos(around) - 0.8, np.sin(around) - 0.75, 0 * around]
    is_coated = rng.random() < 0.3
    pieces = [tube(arm, girth, True, 8)]
    pieces += [tube(ring, radius * (2 if is_coated else 0.9), not is_coated, 8)] * bool(loop)
    pieces += [tube(np.linspace(arm[1], arm[1] + [0, 0.12, 0], 4), radius, True)] * (
        rng.random() < 0.4
    )
    turn = Rotation.from_euler("z", half_angle).as_matrix()
    return [piece.turned(np.diag([1, side, 1]) @ turn) for side in (1, -1) for piece in pieces]


def _wrapped(rng: Rng) -> Solid:
    """Sweets, sachets and bags: a crumpled body whose ends are twisted or sealed."""
    neck, body = rng.uniform(0.15, 0.9), rng.uniform(0.4, 0.75)
    x = np.linspace(-1, 1, 50)
    girth = np.interp(
        np.abs(x), [0, 0.8 * body, 1.15 * body, 1], [1, 0.95, neck, rng.uniform(0.6, 1.2)]
    )
    whole = lathed(
        np.c_[x, girth * rng.uniform(0.18, 0.5)], 1 + rng.normal(0, 0.05, _AROUND), False
    )
    corners = whole.triangles * [1, 1, 0.6]
    waves = np.sin(corners @ rng.normal(0, 22, (3, 3))) * (
        0.01 + 0.03 * (np.abs(corners[..., :1]) > body)
    )
    corners, is_end = (corners + waves).astype(np.float32), np.abs(corners[:, 0, 0]) > body
    is_foil = rng.random() < 0.5
    return [
        Mesh(corners[~is_end], is_printed=True),
        Mesh(corners[is_end], is_foil, rng.random() < 0.6),
    ]


def _packet(rng: Rng) -> Solid:
    if rng.random() < 0.3:
        tin = lathed(np.array([[0, 1], [rng.uniform(0.7, 5), 1]]), _ROUND, False).turned(_UPRIGHT)
        return [replace(tin, is_printed=True)]
    sides = np.exp(rng.uniform(-1.3, 0.3, 3)).tolist()
    return [replace(_block(sides[0], sides[1], sides[2], rng), is_printed=True)]


def _assembly(rng: Rng) -> Solid:
    """Unlike parts in a row, or mirrored about a stem, which are one thing because they line up."""
    parts, end = [], 0.0
    for _ in range(rng.integers(2, 4)):
        one = (_turned, _ring, _box, _pebble, _plate, _screw)[rng.integers(6)](rng)
        corners = np.concatenate([part.triangles[:, 0] for part in one])
        scale = rng.uniform(0.4, 1) / np.ptp(corners, axis=0).max()
        middle, length = (corners.min(0) + corners.max(0)) / 2, np.ptp(corners[:, 0]) * scale
        shift = (end + length / 2, 0, 0)
        parts += [part.moved(-middle).turned(np.eye(3) * scale).moved(shift) for part in one]
        end += length * 0.95 + rng.choice([0, 0, 0.2])
    stem = np.linspace([0.1, 0, -0.02], [end - 0.3, 0, -0.02], 12)
    return [*parts, tube(stem, rng.uniform(0.03, 0.08), True)]


_FAMILIES: tuple[Callable[[Rng], Solid], ...] = (
    *(_turned, _tool) * 4,
    *(_ring, _box, _hinged, _assembly) * 3,
    *(_wrapped, _packet) * 2,
    *(_plate, _figure, _pebble, _screw) * 2,
    *(_bent, _leaded, _bin, _extrusion),
)
