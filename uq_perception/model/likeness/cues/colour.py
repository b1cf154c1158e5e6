"""The colours of an object: a soft histogram in Lab, under the Hellinger distance."""

import cv2
import numpy as np

from uq_perception.arrays import Array, Image
from uq_perception.model.croppers.outline import shown_in

_LIGHTNESS = np.linspace(5, 95, 6)
_CHROMA = np.array([-60, -38, -22, -10, 0, 10, 22, 38, 60])
WIDTH = len(_LIGHTNESS) * len(_CHROMA) ** 2
_SOFTNESS = 0.7  # bins
_RIM = 3.5  # pixels that count for less, since the table shows in them
_UNIT = 0.22
_SAMPLED_WIDTH, _MOST_SAMPLES = 112, 600
_HUES, _GREY_BELOW, _VIVID_FROM = 8, 12, 35  # a tint from the lamp or the table is still grey


def describe(crop: Image) -> Array:
    step = max(1, crop.shape[1] // _SAMPLED_WIDTH)
    rows, columns = (side // step for side in crop.shape[:2])
    crop = cv2.resize(
        crop[: rows * step, : columns * step], (columns, rows), interpolation=cv2.INTER_NEAREST
    )
    depth = cv2.distanceTransform(shown_in(crop), cv2.DIST_L2, 3)
    if not len(places := np.flatnonzero(depth > 0)):
        return np.zeros((1, WIDTH), np.float32)
    places = places[np.linspace(0, len(places) - 1, min(len(places), _MOST_SAMPLES)).astype(int)]
    weights = np.minimum(depth.take(places) / _RIM, 1) ** 2
    pixels = crop.reshape(1, -1, 3).take(places, axis=1) / np.float32(255)
    lightness, *chroma = cv2.cvtColor(pixels, cv2.COLOR_RGB2Lab)[0].T
    # Dim light takes chroma away, and exposure explains half of a change in lightness.
    red, yellow = (_binned(axis * 75 / (lightness + 25), _CHROMA) for axis in chroma)
    lightness = lightness - (lightness - 50) @ weights / weights.sum() / 2
    light = _binned(lightness, _LIGHTNESS) * weights
    counts = (light[:, None] * red).reshape(-1, len(weights)) @ yellow.T
    return np.asarray(np.sqrt(counts.reshape(1, -1) / counts.sum()) / _UNIT, np.float32)


def hues(descriptions: Array) -> Array:
    """Objects x hues: the share of each that is clearly of that hue."""
    shares = (descriptions.astype(np.float32) * _UNIT) ** 2
    return np.asarray(shares.reshape(-1, len(_LIGHTNESS), len(_TO_HUES)).sum(axis=1) @ _TO_HUES)


def change_of_hue(first: Array, second: Array) -> Array:
    """For each pair of rows of `hues`, the share of one that has another hue than the other.

    Grey may gain a hue from the table, in a bore or as a reflection. One hue in place of another
    has no such cause, and counts three times.
    """
    gained = (first[:, None] - _in_any_light(second)).clip(min=0).sum(axis=2)
    lost = (second - _in_any_light(first)[:, None]).clip(min=0).sum(axis=2)
    return np.asarray(np.maximum(gained, lost) + 2 * np.minimum(gained, lost))


def _in_any_light(shares: Array) -> Array:
    """The most of each hue that another lamp could show: more vivid, or moved to a neighbour."""
    return np.asarray(2 * shares + (np.roll(shares, 1, axis=1) + np.roll(shares, -1, axis=1)) / 2)


def _binned(values: Array, centres: Array) -> Array:
    """Bins x values."""
    bins = np.arange(len(centres), dtype=np.float32)
    places = np.interp(values, centres, bins).astype(np.float32)
    shares = np.exp(-0.5 * ((places - bins[:, None]) / _SOFTNESS) ** 2)
    return np.asarray(shares / shares.sum(axis=0))


def _to_hues() -> Array:
    chroma = (_CHROMA[:, None] + 1j * _CHROMA).ravel()
    vividness = np.interp(np.abs(chroma), (_GREY_BELOW, _VIVID_FROM), (0, 1))[:, None]
    turns = np.angle(chroma[:, None] / np.exp(2j * np.pi * np.arange(_HUES) / _HUES))
    sectors = np.maximum(1 - np.abs(turns) * _HUES / (2 * np.pi), 0)
    return np.asarray(vividness * sectors, np.float32)


_TO_HUES = _to_hues()
