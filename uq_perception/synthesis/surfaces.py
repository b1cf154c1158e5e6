"""Bare tables of any kind, with the edges, seams, stains and light that are no objects."""

from collections.abc import Sequence

import cv2
import numpy as np

from uq_perception.arrays import Array, Image, Rng
from uq_perception.synthesis import textures
from uq_perception.synthesis.textures import fractal, random_colour, to_uint8

_SIDE = 256


class Surfaces:
    def __init__(self, tiles: Sequence[Image], rng: Rng, generated: int) -> None:
        """`tiles` are photographs of materials that repeat without a seam."""
        kinds = (
            textures.random_texture,
            textures.plain,
            _studded,
            textures.ruled,
            _linked,
            _patterned,
        )
        self._tiles = tiles
        self._generated = [kinds[i % len(kinds)](rng, _SIDE) for i in range(generated)]

    def table(self, width: int, height: int, rng: Rng) -> Image:
        image = self._material(width, height, rng)
        if rng.random() < 0.22:  # the table's edge, or a mat on it
            side = max(width, height)
            size = side * rng.uniform(0.7, 2), side * rng.uniform(0.7, 2)
            centre = rng.uniform(0, 1) * width, rng.uniform(0, 1) * height
            angle = rng.choice([rng.normal(0, 4), rng.uniform(0, 90)])
            corners = cv2.boxPoints((centre, size, angle)).astype(np.int32)
            mat = cv2.fillPoly(np.zeros((height, width), np.uint8), [corners], 1)
            cv2.copyTo(self._material(width, height, rng), mat, image)
        if rng.random() < 0.2:
            _draw_seams(image, rng)
        if rng.random() < 0.3:
            _draw_stains(image, rng)
        if rng.random() < 0.12:
            _draw_sheen(image, rng)
        return image

    def _material(self, width: int, height: int, rng: Rng) -> Image:
        is_photo = len(self._tiles) and rng.random() < 0.55
        pool = self._tiles if is_photo else self._generated
        tile = pool[int(rng.integers(len(pool)))]
        zoom = max(width, height) / len(tile) * np.exp(rng.uniform(-1.1 if is_photo else -0.1, 0.5))
        angle = rng.choice([0, 90, rng.uniform(0, 360)]) + rng.normal(0, 3)
        matrix = cv2.getRotationMatrix2D(rng.uniform(0, len(tile), 2).tolist(), angle, zoom)
        border = cv2.BORDER_WRAP if is_photo else cv2.BORDER_REFLECT
        image = cv2.warpAffine(tile, matrix, (width, height), borderMode=border)
        contrast, mean = rng.uniform(0.7, 1.6), float(tile[::8, ::8].mean())
        shift = mean * (np.exp(rng.uniform(-0.5, 0.3)) - contrast)
        return cv2.addWeighted(image, contrast, image, 0, shift)


def uneven_light(image: Image, rng: Rng) -> Image:
    """Gradients, soft shadows and the sheen of a lamp."""
    cells = int(rng.integers(2, 6))
    gain = np.exp(rng.normal(0, rng.uniform(0, 0.25), (cells, cells, 1))) * np.ones(3)
    field = cv2.resize(to_uint8(gain * 128), image.shape[1::-1], interpolation=cv2.INTER_CUBIC)
    return cv2.multiply(image, field, scale=1 / 128)


def _studded(rng: Rng, size: int) -> Image:
    """An embossed or perforated mat."""
    pitch = size / rng.integers(6, 32)
    rows, columns = np.indices((size, size), np.float32) / pitch
    columns += np.floor(rows) * rng.choice([0, 0.5])
    offsets = np.abs(np.stack([rows % 1 - 0.5, (columns % 1 - 0.5) * rng.choice([1, 1, 2])]))
    studs = np.linalg.norm(offsets, rng.choice([1, 2, 2, 6]), axis=0) < rng.uniform(0.15, 0.45)
    relief: Array = cv2.GaussianBlur(studs.astype(np.float32), (0, 0), 0.9)
    shine = cv2.Sobel(relief, cv2.CV_32F, 1, 0) * rng.uniform(0, 45) * (1 + fractal(rng, size) / 2)
    shade = 1 + relief * rng.uniform(-0.6, 0.3)
    return to_uint8(random_colour(rng, 0.8) * shade[..., None] + shine[..., None])


def _linked(rng: Rng, size: int) -> Image:
    """A belt of moulded links, a brick wall or a parquet floor."""
    pitch = size / rng.uniform(2.5, 9), size / rng.uniform(3, 14)
    rows, columns = np.indices((size, size), np.float32) / np.array(pitch)[:, None, None]
    rows += np.floor(columns) * rng.choice([0, 0.5, rng.random()])
    columns += (rows % 1 < 0.5) * rng.choice([0, rng.uniform(0.1, 0.4)])
    is_joint = (rows % 1 < 1.5 / pitch[0]) | (columns % 1 < rng.uniform(1, 3) / pitch[1])
    relief: Array = cv2.GaussianBlur(is_joint.astype(np.float32), (0, 0), rng.uniform(0.5, 1.5))
    shine = cv2.Sobel(relief, cv2.CV_32F, 1, 0) * rng.uniform(0, 18)
    shade = 1 - relief * rng.uniform(0.1, 0.8) * (1 + fractal(rng, size) / 3)
    return to_uint8(random_colour(rng, 0.4) * shade[..., None] + shine[..., None])


def _patterned(rng: Rng, size: int) -> Image:
    """Printed cloth, with folds."""
    pattern = textures.heaped(rng, size // 2) if rng.random() < 0.4 else None
    cells = int(rng.integers(25, 80))
    blots = cv2.resize(rng.standard_normal((cells, cells), np.float32), (size, size), None, 0, 0, 2)
    first, second = random_colour(rng), random_colour(rng)
    cloth = np.where(blots[..., None] > rng.uniform(0, 1), (first + second) / 2, first)
    if pattern is not None:
        cloth = (cloth + np.tile(pattern, (2, 2, 1))) / 2
    folds = np.abs(cv2.resize(rng.standard_normal((7, 3), np.float32), (size, size), None, 0, 0, 2))
    return to_uint8(cloth * (1 - rng.uniform(0.1, 0.7) * np.exp(-4 * folds))[..., None])


def _draw_seams(image: Image, rng: Rng) -> None:
    """Joints run from one side of the frame to the other, which no tool does."""
    side = max(image.shape)
    colour = (image[::16, ::16].mean(axis=(0, 1)) * rng.uniform(0.3, 1.4)).tolist()
    angle, width = rng.choice([0, rng.uniform(0, 3)]) + rng.normal(0, 0.05), rng.integers(1, 5)
    for _ in range(rng.integers(1, 5)):
        turn = angle + rng.choice([0, np.pi / 2])
        reach = 2 * side * np.array([np.cos(turn), np.sin(turn)])
        point = rng.uniform(0, 1, 2) * image.shape[1::-1]
        ends = [(point + sign * reach).astype(int).tolist() for sign in (-1, 1)]
        cv2.line(image, *ends, colour, int(width), cv2.LINE_AA)


def _draw_sheen(image: Image, rng: Rng) -> None:
    """A lamp's reflection in a glossy table: bright, soft and streaked."""
    sheen = np.zeros((48, 48), np.float32)
    for _ in range(rng.integers(1, 4)):
        axes = rng.integers(1, (30, 6)).tolist()
        cv2.ellipse(
            sheen, rng.integers(48, size=2).tolist(), axes, rng.uniform(0, 180), 0, 360, 1, -1
        )
    sheen = cv2.resize(cv2.GaussianBlur(sheen, (0, 0), rng.uniform(1.5, 5)), image.shape[1::-1])
    streaks = 1 + rng.uniform(0, 0.2) * rng.standard_normal(image.shape[1], np.float32)
    cv2.add(image, cv2.merge([to_uint8(sheen * streaks * rng.uniform(80, 350))] * 3), image)


def _draw_stains(image: Image, rng: Rng) -> None:
    height, width = image.shape[:2]
    stained = image.copy()
    for _ in range(rng.integers(1, 12)):
        centre = int(rng.integers(width)), int(rng.integers(height))
        axes = (rng.exponential(width / 90, 2) + 1).astype(int).tolist()
        cv2.ellipse(
            stained,
            centre,
            axes,
            rng.uniform(0, 180),
            0,
            360,
            (255 * int(rng.integers(2)),) * 3,
            -1,
        )
    strength = rng.uniform(0.1, 0.4)
    faded = cv2.addWeighted(cv2.blur(stained, (5, 5)), 1, cv2.blur(image, (5, 5)), -1, 128)
    cv2.addWeighted(image, 1, faded, strength, -128 * strength, image)
