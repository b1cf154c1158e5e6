"""The RoboCup@Work objects, built from their dimensions, and things that are none of them."""

import numpy as np

from uq_perception.arrays import Rng
from uq_perception.io.datasets.dataset import REFUSED
from uq_perception.robot.board import SQUARE_MM, SQUARES
from uq_perception.sim.solids import Colour, Part, Solid, blob, box, disc, rod

BLACK, DARK, GREY = (0.09, 0.09, 0.1), (0.22, 0.22, 0.23), (0.45, 0.45, 0.46)
STEEL, ALUMINIUM, WHITE = (0.6, 0.6, 0.6), (0.74, 0.75, 0.77), (0.92, 0.92, 0.9)
RED, ORANGE, YELLOW = (0.75, 0.08, 0.08), (0.95, 0.45, 0.08), (0.9, 0.75, 0.2)
GREEN, TEAL, PINK, BRONZE = (0.1, 0.45, 0.15), (0.05, 0.6, 0.45), (0.8, 0.2, 0.5), (0.6, 0.5, 0.3)


def _profile(name: str, side: float, colour: Colour, groove: Colour) -> Solid:
    """Four corner bars around a core, which leaves a slot along each face."""
    bar, offset = 0.37 * side, 0.315 * side
    bars = [
        box((100, bar, bar), colour, (0, y * offset, z * offset)) for y in (-1, 1) for z in (-1, 1)
    ]
    return Solid(name, (box((99, 0.6 * side, 0.6 * side), groove), *bars), shiny=True)


def _thread(start: float, end: float, diameter: float, colour: Colour) -> list[Part]:
    return [rod(x, x + 1.6, diameter, colour) for x in np.arange(start, end - 1, 3.2).tolist()]


OFFICIAL = (
    _profile("F20_20_B", 20, (0.16, 0.16, 0.17), (0.02, 0.02, 0.02)),
    _profile("F20_20_G", 20, ALUMINIUM, (0.36, 0.36, 0.38)),
    _profile("S40_40_B", 40, (0.16, 0.16, 0.17), (0.02, 0.02, 0.02)),
    _profile("S40_40_G", 40, ALUMINIUM, (0.36, 0.36, 0.38)),
    Solid(
        "M20_100",
        (
            rod(-56, -44, 30, DARK, sides=6),
            rod(-44, 10, 20, DARK),
            rod(10, 56, 17, BLACK),
            *_thread(10, 56, 20, (0.3, 0.3, 0.31)),
        ),
        shiny=True,
    ),
    Solid("M20", (disc(30, 18, STEEL, sides=6, bore=18),), shiny=True),
    Solid("M30", (disc(46, 25, STEEL, sides=6, bore=27),), shiny=True),
    Solid("R20", (rod(-22.5, 22.5, 30, (0.13, 0.13, 0.14), bore=20),)),
    Solid("BEARING_BOX", (Part("turned", (50, 45, 25), ALUMINIUM, sides=4, bore=32),), shiny=True),
    Solid(
        "BEARING",
        (disc(32, 13, STEEL, bore=27), disc(27, 11, BLACK, bore=19), disc(19, 13, STEEL, bore=15)),
        shiny=True,
    ),
    Solid(
        "AXIS",
        (
            rod(-48, -18, 15, STEEL),
            rod(-18, -8, 27, STEEL),
            rod(-8, 28, 15, STEEL),
            rod(28, 48, 10, STEEL),
        ),
        shiny=True,
    ),
    Solid("DISTANCE_TUBE", (disc(32, 10, ALUMINIUM, bore=28),), shiny=True),
    Solid(
        "MOTOR",
        (
            rod(-43, -35, 40, BLACK),
            rod(-35, 22, 42, STEEL),
            rod(22, 29, 20, YELLOW),
            rod(29, 44, 6, STEEL),
        ),
        shiny=True,
    ),
)

# The league's set since 2023. The rulebook gives each one's main sizes; the rest is estimated.
CURRENT = (
    *OFFICIAL[:7],
    Solid(
        "Axis2",
        (
            rod(-34, -6, 17, DARK),
            rod(-6, 19, 25, DARK),
            rod(19, 34, 17, BLACK),
            *_thread(19, 34, 20, DARK),
        ),
        shiny=True,
    ),
    Solid(
        "Bearing2",
        (
            disc(40, 12, STEEL, (0, 0, -7.7), bore=34),
            disc(34, 10, DARK, (0, 0, -7.7), bore=24),
            disc(24, 27.4, STEEL, bore=17),
        ),
        shiny=True,
    ),
    Solid(
        "Housing",  # on its side
        (
            disc(46, 22, STEEL, bore=40),
            box((86, 3, 25), STEEL, (0, -21.5, 0)),
            *(box((3, 21, 25), STEEL, (x, -10.5, 0)) for x in (-23, 23)),
        ),
        shiny=True,
    ),
    Solid(
        "Motor2",
        (
            rod(-42, 24.7, 42, ALUMINIUM),
            rod(-20, 16, 44, STEEL),
            *(box((8, 12, 4), BLACK, (-30, y, 17.6)) for y in (-8, 8)),
            rod(24.7, 29, 17, STEEL),
            rod(29, 39, 5, STEEL),
        ),
        shiny=True,
    ),
    Solid("Spacer", (rod(-35, 35, 30, WHITE, bore=25), rod(-35, -30, 36, WHITE, bore=25))),
    Solid(
        "Screwdriver",
        (
            rod(-90, -55, 17, BLACK, taper=1.25),
            rod(-55, -22, 21, BLACK, taper=0.6),
            *(blob((24, 13, 8), TEAL, (x, 0, 6.5)) for x in (-70, -44)),
            rod(-22, -9, 16, BLACK, sides=6),
            rod(-9, 91, 2.5, STEEL),
        ),
    ),
    Solid(
        "Wrench",
        (
            box((104, 11, 4), STEEL),
            blob((44, 15, 5), STEEL),
            disc(17, 7, STEEL, (63.5, 0, 0), bore=9),
            box((6, 9, 4), STEEL, (54, 0, 0)),
            box((2, 11.4, 4.4), PINK, (-48, 0, 0)),
            box((9, 20, 5), STEEL, (-56, 0, 0)),
            *(box((12, 6, 5), STEEL, (-66, y, 0)) for y in (-7, 7)),
        ),
        shiny=True,
    ),
    Solid(
        "Drill",
        (
            rod(-75.5, -25, 13, STEEL),
            rod(-25, 70, 9, DARK),
            *(rod(x, x + 10, 13, BRONZE, taper=0.8) for x in range(-25, 70, 16)),
            rod(65, 75.5, 13, BRONZE, taper=0.2),
        ),
        shiny=True,
    ),
    Solid(
        "AllenKey",
        (rod(-97.5, 97.5, 8, STEEL), box((8, 33, 8), STEEL, (-93.5, 16.5, 0))),
        shiny=True,
    ),
)

# Episodes alone use these. Nothing is trained or calibrated on them.
FOREIGN = (
    Solid(
        "carrot",
        (
            blob((22, 28, 28), ORANGE, (-32, 0, 0)),
            rod(-32, 14, 28, ORANGE, taper=0.75),
            rod(14, 56, 21, ORANGE, taper=0.2),
            *(blob((22, 5, 5), GREEN, (-50, y, 0)) for y in (-5, 0, 5)),
        ),
    ),
    Solid(
        "beer can",
        (
            rod(-52, -46, 47, ALUMINIUM),
            rod(-46, 42, 53, (0.04, 0.38, 0.16)),
            rod(-18, 16, 53.4, WHITE),
            rod(-22, -18, 53.6, YELLOW),
            rod(16, 20, 53.6, YELLOW),
            blob((20, 22, 5), RED, (-1, 0, 25.2)),
            rod(42, 52, 53, ALUMINIUM, taper=0.82),
        ),
        shiny=True,
    ),
    Solid(
        "black marker",
        (
            rod(-52, 18, 17, BLACK),
            rod(18, 52, 19, BLACK, taper=0.8),
            box((26, 4, 3), DARK, (32, 0, 10)),
        ),
    ),
    Solid(
        "battery",
        (rod(-24, 8, 26, BLACK), rod(8, 24, 26, (0.65, 0.4, 0.2)), rod(24, 26, 7, STEEL)),
        shiny=True,
    ),
    Solid(
        "spanner",
        (
            box((66, 12, 7), STEEL),
            disc(24, 9, STEEL, (42, 0, 0), bore=14),
            box((8, 26, 9), STEEL, (-35, 0, 0)),
            *(box((16, 7, 9), STEEL, (-45, y, 0)) for y in (-9.5, 9.5)),
        ),
        shiny=True,
    ),
    Solid(
        "black lighter",
        (
            box((62, 23, 12), BLACK),
            box((14, 21, 11), STEEL, (38, 0, 0)),
            box((8, 9, 12), RED, (35, 6, 1)),
        ),
    ),
    Solid("pebble", (blob((52, 36, 24), GREY), blob((30, 30, 20), GREY, (10, 5, -2)))),
    Solid("grey eraser", (box((58, 24, 13), GREY), box((32, 24.6, 13.6), DARK, (8, 0, 0)))),
    Solid("bottle cap", (disc(30, 12, DARK), disc(24, 13, DARK))),
    Solid(
        "screwdriver", (rod(-55, -5, 22, RED, sides=6), rod(-5, 4, 13, BLACK), rod(4, 55, 7, STEEL))
    ),
)


def _board() -> Solid:
    """As it is printed: its x runs along the rows, and its first square lies at +y."""
    side, (columns, rows) = SQUARE_MM, SQUARES
    squares = [
        box(
            (side, side, 0.2),
            BLACK,
            ((x - (columns - 1) / 2) * side, (y - (rows - 1) / 2) * side, 0.1),
        )
        for x, y in np.ndindex(columns, rows)
        if (x + y) % 2 == 0
    ]
    return Solid("board", (box(((columns + 2) * side, (rows + 2) * side, 0.2), WHITE), *squares))


BOARD = _board()


def clutter(rng: Rng) -> Solid:
    """Random parts in a row, which teach the network what a thing of no class looks like."""
    parts: list[Part] = []
    count, x, colour = int(rng.integers(1, 4)), 0.0, _random_colour(rng)
    scale = rng.uniform(25, 110) / count
    for _ in range(count):
        length, width = scale * rng.uniform(0.6, 1.3), rng.uniform(12, 48)
        size, centre = (length, width, rng.uniform(9, 35)), (x + length / 2, 0, 0)
        colour = _random_colour(rng) if rng.random() < 0.5 else colour
        sides = int(rng.choice([6, 24, 24]))
        choices = (
            box(size, colour, centre),
            blob(size, colour, centre),
            rod(x, x + length, width, colour, taper=float(rng.choice([1, rng.uniform(0.3, 0.9)]))),
            disc(min(length, 50), size[2], colour, (x + min(length, 50) / 2, 0, 0), sides=sides),
        )
        parts.append(choices[rng.integers(len(choices))])
        x += 0.9 * parts[-1].size[0]
    return Solid(REFUSED, tuple(parts), shiny=bool(rng.random() < 0.5))


def _random_colour(rng: Rng) -> Colour:
    red, green, blue = rng.random(3).tolist()
    grey = 0.05 + 0.8 * red**1.5
    return (grey, grey, grey) if rng.random() < 0.7 else (red, green, blue)
