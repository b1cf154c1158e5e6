"""Procedural textures, for tables and for the skins of decoys."""

from collections.abc import Callable

import cv2
import numpy as np

from uq_perception.arrays import Array, Image, Rng


def to_uint8(image: Array) -> Image:
    return np.asarray(np.clip(image, 0, 255), dtype=np.uint8)


def random_colour(rng: Rng, grey_share: float = 0.5) -> Array:
    """Often a near grey, because workshops are."""
    if rng.random() < grey_share:
        return np.clip(rng.uniform(10, 245) * rng.uniform(0.92, 1.08, 3), 0, 255)
    return rng.uniform(0, 255, 3)


def fractal(rng: Rng, size: int, stretch: float = 1.0) -> Array:
    """size x size noise of unit spread, with detail at every scale."""
    total = np.zeros((size, size), np.float32)
    roughness = rng.uniform(0.2, 1.3)
    for cells in (3, 6, 12, 24, 48, 96):
        coarse = rng.standard_normal((cells, max(1, round(cells / stretch))), np.float32)
        total += cv2.resize(coarse, (size, size), interpolation=cv2.INTER_CUBIC) / cells**roughness
    return np.asarray((total - total.mean()) / (total.std() + 1e-6))


def plain(rng: Rng, size: int) -> Image:
    return to_uint8(random_colour(rng, 0.7) + fractal(rng, size)[..., None] * rng.uniform(0, 7))


def mottled(rng: Rng, size: int) -> Image:
    """Stone, carpet, grass or, when stretched, wood."""
    grain = fractal(rng, size, stretch=rng.choice([1, 1, 12]))[..., None]
    blend = 1 / (1 + np.exp(-grain * rng.uniform(0.5, 3)))
    first = random_colour(rng)
    second = first * rng.uniform(0.4, 0.9) if rng.random() < 0.6 else random_colour(rng)
    return to_uint8(first * blend + second * (1 - blend))


def crumpled(rng: Rng, size: int) -> Image:
    """Foil or cloth: a rough surface lit from one side."""
    slope = cv2.Sobel(np.abs(fractal(rng, size)), cv2.CV_32F, 1, 0)
    light = 1 + slope / (slope.std() + 1e-6) * rng.uniform(0.1, 0.35)
    return to_uint8(random_colour(rng, 0.7) * light[..., None])


def ruled(rng: Rng, size: int) -> Image:
    """Stripes or checks."""
    rows, columns = np.mgrid[:size, :size] / (size * rng.uniform(0.03, 0.3))
    angle = rng.uniform(0, np.pi)
    cells = np.floor(columns * np.cos(angle) + rows * np.sin(angle))
    if rng.random() < 0.5:
        cells += np.floor(rows * np.cos(angle) - columns * np.sin(angle))
    return to_uint8(np.where(cells[..., None] % 2, random_colour(rng), random_colour(rng)))


def printed(rng: Rng, size: int) -> Image:
    """Packaging: blocks of colour, and lettering."""
    image = plain(rng, size)
    for _ in range(rng.integers(1, 5)):
        corners = rng.integers(-size // 4, size * 5 // 4, (2, 2)).tolist()
        cv2.rectangle(image, corners[0], corners[1], random_colour(rng, 0.3).tolist(), -1)
    for _ in range(rng.integers(3, 14)):
        word = "".join(map(chr, rng.integers(48, 123, rng.integers(3, 12))))
        origin = rng.integers(-size // 4, size, 2).tolist()
        scale, weight = rng.uniform(0.2, 1.3) * size / 128, int(rng.integers(1, 4))
        colour = random_colour(rng).tolist()
        cv2.putText(image, word, origin, int(rng.integers(5)), scale, colour, weight, cv2.LINE_AA)
    return image


def heaped(rng: Rng, size: int) -> Image:
    """Overlapping blobs of all sizes, which share the statistics of natural photographs."""
    image = plain(rng, size)
    palette = np.array([random_colour(rng, 0.3) for _ in range(rng.integers(1, 6))])
    elongation = rng.uniform(1, 5)
    for radius in np.sort(size * 0.02 / rng.uniform(0.07, 1, rng.integers(30, 200)))[::-1]:
        colour = (rng.choice(palette) * rng.uniform(0.4, 1.3)).tolist()
        centre, axes = rng.integers(0, size, 2).tolist(), (int(radius * elongation), int(radius))
        cv2.ellipse(image, centre, axes, rng.uniform(0, 180), 0, 360, colour, -1, cv2.LINE_AA)
    return to_uint8(image * (1 + 0.12 * fractal(rng, size)[..., None]))


def static(rng: Rng, size: int) -> Image:
    """What a broken camera sends: noise, or one flat value."""
    level = rng.choice([0, 255, rng.uniform(0, 255), 128])
    spread = rng.choice([0, rng.uniform(0, 25), rng.uniform(0, 100)])
    return to_uint8(rng.normal(level, spread, (size, size, rng.choice([1, 3]))) * np.ones(3))


_KINDS: tuple[Callable[[Rng, int], Image], ...] = (
    *(plain,) * 3,
    *(mottled,) * 2,
    crumpled,
    ruled,
    printed,
    heaped,
)


def random_texture(rng: Rng, size: int) -> Image:
    return _KINDS[rng.integers(len(_KINDS))](rng, size)
