"""What another day's light and another camera do to an image."""

import cv2
import numpy as np

from uq_perception.arrays import Image, Rng
from uq_perception.synthesis.textures import to_uint8

_LEVELS = np.linspace(0, 1, 256)[:, None]


def vary_exposure(image: Image, rng: Rng) -> Image:
    """Exposure moves by a third at most: brightness is all that tells black from grey."""
    gain = np.exp(rng.uniform(-0.3, 0.3) + rng.normal(0, 0.05, 3))
    curve = _LEVELS ** np.exp(rng.uniform(-0.22, 0.22)) * gain * 255 + rng.normal(0, 5)
    image = cv2.LUT(image, to_uint8(curve)[:, None])
    if rng.random() < 0.3:
        grey = cv2.cvtColor(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
        saturation = rng.uniform(0.5, 1.3)
        image = cv2.addWeighted(image, saturation, grey, 1 - saturation, 0)
    if rng.random() < 0.35:
        image = cv2.GaussianBlur(image, (0, 0), rng.uniform(0.3, 0.9))
    if rng.random() < 0.3:
        grain = rng.standard_normal((*image.shape[:2], 1), np.float32) * rng.uniform(1, 5)
        image = to_uint8(image + grain)
    return image
