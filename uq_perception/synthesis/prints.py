"""What is printed, drawn or stuck on tables. None of it is an object."""

import cv2
import numpy as np

from uq_perception.arrays import Array, Image, Rng
from uq_perception.synthesis.textures import random_colour

_MARKERS = cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_50)


def print_on(table: Image, rng: Rng) -> None:
    kinds = _checks, _checks, _grid, _grid, _lettering, _lettering, _marks, _marks, _logo, _tape
    ink = np.zeros(table.shape[:2], np.uint8)
    kinds[rng.integers(len(kinds))](ink, rng)
    colour = random_colour(rng) if rng.random() < 0.6 else np.full(3, rng.choice([20, 235]))
    cover = ink * np.float32(min(rng.uniform(0.25, 1.2), 1) / 255)
    solid = cv2.add(table // 8, (*(colour * 7 / 8).tolist(), 0))
    table[:] = cv2.blendLinear(solid, table, cover, 1 - cover)


def _checks(ink: Array, rng: Rng) -> None:
    """A board of squares, which may end within the picture."""
    pitch, count = np.exp(rng.uniform(2.4, 4.6)), rng.choice([60, 8, int(rng.integers(5, 12))])
    board = (np.indices((count, count)).sum(axis=0) % 2 * 255).astype(np.uint8)
    _stamp(ink, np.kron(board, np.ones((12, 12), np.uint8)), pitch / 12, rng)


def _grid(ink: Array, rng: Rng) -> None:
    """A cutting mat, squared paper, tiles or dots."""
    sheet, pitch = np.zeros((600, 600), np.uint8), int(rng.integers(9, 70))
    width, kind = int(rng.integers(1, 4)), rng.integers(4)
    lines = np.arange(600) % pitch < (width if kind else 1 + pitch // 5)
    sheet[(lines[:, None] & lines) if kind == 0 else (lines[:, None] | (lines & (kind > 1)))] = 255
    _stamp(ink, sheet, rng.uniform(0.9, 1.6), rng)


def _lettering(ink: Array, rng: Rng) -> None:
    sheet, size = np.zeros((400, 400), np.uint8), np.exp(rng.uniform(-1.1, 0.6))
    for _ in range(rng.integers(3, 25)):
        word = "".join(map(chr, rng.integers(48, 123, rng.choice([1, 4, 12]))))
        origin, weight = rng.integers(0, 380, 2).tolist(), 1 + int(size * rng.uniform(0, 2))
        cv2.putText(sheet, word, origin, int(rng.integers(5)), size, 255, weight, cv2.LINE_AA)
    _stamp(ink, sheet, rng.uniform(0.8, 1.4), rng)


def _marks(ink: Array, rng: Rng) -> None:
    """Fiducials, targets and drawn frames."""
    for _ in range(rng.integers(1, 5)):
        sheet, kind, weight = np.zeros((96, 96), np.uint8), rng.integers(5), rng.integers(2, 6)
        if kind == 0:
            sheet = 255 - cv2.aruco.generateImageMarker(_MARKERS, int(rng.integers(50)), 96)
        elif kind == 1:
            cv2.drawMarker(sheet, (48, 48), 255, int(rng.integers(3)), 90, weight)
            cv2.circle(sheet, (48, 48), int(rng.integers(10, 44)), 255, weight)
        elif kind > 2:
            radii = np.hypot(*(np.indices(sheet.shape) - 47.5)) / 47
            sheet[(radii < 1) & (radii * rng.integers(2, 5) % 1 > rng.uniform(0.3, 0.6))] = 255
        else:
            cv2.rectangle(sheet, (4, 4), (92, int(rng.integers(40, 92))), 255, 1)
        _stamp(ink, sheet, rng.uniform(0.2, 0.7) if kind != 2 else rng.uniform(1, 3), rng)


def _logo(ink: Array, rng: Rng) -> None:
    """A few flourishes above a word, or a hatched border."""
    sheet, along = np.zeros((200, 200), np.uint8), np.linspace(0, 1, 30)
    for _ in range(rng.integers(1, 4)):
        wave = 60 + rng.uniform(10, 40) * np.sin(along * rng.uniform(2, 9) + rng.uniform(0, 7))
        edges = [
            np.c_[20 + 160 * along, wave + s * np.sin(np.pi * along)] for s in rng.uniform(-7, 7, 2)
        ]
        cv2.fillPoly(sheet, [np.int32(np.r_[edges[0], edges[1][::-1]])], 255, cv2.LINE_AA)
    word = "".join(map(chr, rng.integers(65, 91, 5)))
    cv2.putText(sheet, word, (20, 150), int(rng.integers(5)), 1.4, 255, 3, cv2.LINE_AA)
    if rng.random() < 0.25:
        sheet = (np.indices((int(rng.integers(10, 30)), 700)).sum(axis=0) // 10 % 2 * 255).astype(
            np.uint8
        )
    _stamp(ink, sheet, rng.uniform(0.5, 1.2), rng)


def _tape(ink: Array, rng: Rng) -> None:
    """It runs through the whole picture, which no tool does."""
    for _ in range(rng.integers(1, 3)):
        _stamp(ink, np.full((int(rng.integers(3, 30)), 1000), 255, np.uint8), 2, rng)


def _stamp(ink: Array, sheet: Array, zoom: float, rng: Rng) -> None:
    angle = rng.choice([0, 90, rng.uniform(0, 360)]) + rng.normal(0, 2)
    middle = np.array(sheet.shape[::-1]) / 2
    matrix = cv2.getRotationMatrix2D(middle.tolist(), angle, zoom)
    matrix[:, 2] += rng.uniform(0, 1, 2) * ink.shape[::-1] - middle
    np.maximum(ink, cv2.warpAffine(sheet, matrix, ink.shape[::-1]), out=ink)
