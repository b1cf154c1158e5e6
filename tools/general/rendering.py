"""From a solid to a sprite: in any material, in any light, from above or aslant."""

from collections.abc import Sequence

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from tools.general.meshes import Mesh, Solid
from uq_perception.arrays import Array, Image, Rng
from uq_perception.synthesis.sprites import Sprite, trimmed
from uq_perception.synthesis.textures import fractal, random_colour, to_uint8

_LONGEST, _MOST_PIXELS = 300, 150**2  # of a sprite
_SKY_SIDE = 48
_METALS = np.array([[1, 1, 1]] * 6 + [[1, 0.82, 0.45], [1, 0.62, 0.45], [0.3, 0.3, 0.3]])


def rendered(
    solid: Solid, tilt: float, skins: Sequence[Image], rng: Rng, paint: Array | None = None
) -> Sprite:
    """`tilt` is the camera's angle from the vertical, in degrees. Up is then up in the sprite."""
    view = Rotation.from_euler("x", tilt, degrees=True).as_matrix()
    corners = np.concatenate([part.turned(view).triangles for part in solid])
    low, sides = corners.min(axis=(0, 1)), np.ptp(corners, axis=(0, 1))
    scale = min(_LONGEST / sides[:2].max(), np.sqrt(_MOST_PIXELS / sides[:2].prod()))
    corners = (corners - low) * np.float32(scale) + 3
    width, height = (sides[:2] * scale + 7).astype(int).tolist()
    pixels, faces, shares = _rasterised(corners, width, height)

    def mapped(values: Array) -> Array:
        image = np.zeros((height * width, values.shape[1]), np.float32)
        image[pixels] = values
        return image.reshape(height, width, -1)

    seen = corners[faces]
    normals = np.cross(seen[:, 1] - seen[:, 0], seen[:, 2] - seen[:, 0])
    normals = _unit(normals) * np.sign(normals[:, 2:])
    normals = _unit(cv2.GaussianBlur(mapped(normals), (0, 0), 0.8).reshape(-1, 3)[pixels])
    places = np.einsum("nc,ncd->nd", shares, seen)
    colours, studio, first = np.zeros_like(places), _Studio(skins, paint, rng), 0
    for part in solid:
        own = (faces >= first) & (faces < first + len(part.triangles))
        printed = None
        if own.any() and part.texture is not None and part.texels is not None:
            texels = np.einsum("nc,ncd->nd", shares[own], part.texels[faces[own] - first])
            printed = _looked_up(part.texture, texels)
        colours[own] = studio.shaded(places[own] / _LONGEST, normals[own], part, printed)
        first += len(part.triangles)
    mask, depth = mapped(np.ones((len(pixels), 1)))[..., 0], mapped(places[:, 2:])[..., 0]
    sunken = (_spread(depth, mask, 5) - depth).clip(0, 12) / 12
    image = mapped(colours) * (1 - rng.uniform(0.1, 0.7) * sunken)[..., None]
    image = np.where(mask[..., None] > 0, image, _spread(image, mask[..., None], 1.5))
    return trimmed(
        to_uint8(np.dstack([cv2.GaussianBlur(c, (0, 0), 0.55) for c in (image, mask * 255)]))
    )


class _Studio:
    """One object's light and materials. Most of its parts share a material."""

    def __init__(self, skins: Sequence[Image], paint: Array | None, rng: Rng) -> None:
        self._skins, self._rng, self._is_plain = skins, rng, paint is not None
        self._paint = self._any_paint() if paint is None else paint
        self._wrapper = skins[int(rng.integers(1 + len(skins) // 4))]  # the first are packets' own
        self._metal = _METALS[rng.integers(len(_METALS))] * rng.uniform(70, 220)
        self._lamp = _unit(np.array([*rng.normal(0, 0.6, 2), 1]))
        self._ambient, self._variety = rng.uniform(0.25, 0.8), rng.choice([0, 0.6, 1])
        sky = np.exp(fractal(rng, _SKY_SIDE) * rng.uniform(0.2, 0.9))
        self._sky = cv2.GaussianBlur(sky, (0, 0), rng.uniform(0.5, 4)) / sky.mean()

    def shaded(self, places: Array, normals: Array, part: Mesh, printed: Array | None) -> Array:
        rng = self._rng
        skin = (
            self._wrapper if part.is_printed else self._skins[int(rng.integers(len(self._skins)))]
        )
        flat = places @ rng.normal(0, 1, (3, 2)) * 0.3 + places[:, :2] * rng.uniform(0.7, 2.5)
        grain = _looked_up(skin, flat)
        wear = 1 + (grain.mean(axis=1, keepdims=True) / (skin.mean() + 1) - 1) * rng.uniform(0, 0.4)
        mirrored = 2 * normals[:, 2:] * normals - [0, 0, 1]
        sky = _looked_up(self._sky[..., None], 0.5 + 0.3 * mirrored[:, :2] + 0.15 * places[:, :2])
        diffuse = self._ambient + (1.15 - self._ambient) * (normals @ self._lamp).clip(0)[:, None]
        sheen = (mirrored @ self._lamp).clip(0, 1)[:, None] ** np.exp(rng.uniform(1.5, 5))
        if part.is_metal:
            polish = rng.uniform(0.3, 1)
            light = polish * sky * (0.4 + 0.6 * normals[:, 2:]) + (1 - polish) * diffuse
            return np.asarray(self._metal * wear * light + sheen * rng.uniform(0, 200))
        colour = wear * (self._any_paint() if rng.random() < self._variety else self._paint)
        if printed is not None:
            colour = printed * rng.uniform(0.8, 1.3)
        elif part.is_printed or (not self._is_plain and rng.random() < 0.25):
            colour = grain
        return np.asarray(colour * diffuse + rng.random() ** 2 * (200 * sheen + 20 * sky))

    def _any_paint(self) -> Array:
        is_black = self._rng.random() < 0.2
        return np.full(3, self._rng.uniform(8, 45)) if is_black else random_colour(self._rng, 0.3)


def _rasterised(corners: Array, width: int, height: int) -> tuple[Array, Array, Array]:
    """The pixels that are covered, the nearest face at each, and its corners' shares there."""
    xs, ys = corners[..., 0].T, corners[..., 1].T
    left, top = (np.ceil(np.minimum.reduce(list(v))).astype(np.int32) for v in (xs, ys))
    right, bottom = (np.maximum.reduce(list(v)).astype(np.int32) + 1 for v in (xs, ys))
    (ax, bx), (ay, by) = xs[1:] - xs[0], ys[1:] - ys[0]
    area = ax * by - ay * bx
    counts = (right - left) * (bottom - top) * (np.abs(area) > 1e-6)
    faces = np.repeat(np.arange(len(corners)), counts)
    within = np.arange(len(faces)) - np.repeat(np.cumsum(counts) - counts, counts)
    down, across = np.divmod(within, (right - left)[faces])
    x, y = left[faces] + across, top[faces] + down
    dx, dy = (x - xs[0][faces]) / area[faces], (y - ys[0][faces]) / area[faces]
    u, v = dx * by[faces] - dy * bx[faces], dy * ax[faces] - dx * ay[faces]
    inside = np.flatnonzero((u >= -1e-4) & (v >= -1e-4) & (u + v <= 1 + 1e-4))
    faces, shares = faces[inside], np.c_[1 - u[inside] - v[inside], u[inside], v[inside]]
    depth = ((shares * corners[faces, :, 2]).sum(axis=1) * 64).astype(np.int64)
    nearest = np.full(width * height, -1, np.int64)
    order = (depth << 32) + np.arange(len(faces))
    np.maximum.at(nearest, (y * width + x)[inside], order)
    pixels = np.flatnonzero(nearest >= 0)
    winners = nearest[pixels] & 0xFFFFFFFF
    return pixels, faces[winners], shares[winners].astype(np.float32)


def _looked_up(texture: Array, shares: Array) -> Array:
    columns, rows = ((shares % 1) * (np.array(texture.shape[1::-1]) - 1)).astype(int).T
    return texture[rows, columns].astype(np.float32)


def _spread(values: Array, mask: Array, reach: float) -> Array:
    """The mean of the object's own pixels around each pixel."""
    weight = cv2.GaussianBlur(mask, (0, 0), reach).reshape(mask.shape)
    return np.asarray(cv2.GaussianBlur(values, (0, 0), reach) / np.maximum(weight, 1e-6))


def _unit(vectors: Array) -> Array:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9))
