"""The ways in which one simulated robot differs from what its controller believes."""

import functools
import math
from dataclasses import dataclass
from statistics import NormalDist

import cv2
import numpy as np

from uq_perception.arrays import Array, Image, Rng
from uq_perception.geometry.camera import Camera, ray_grid

CAMERA = Camera(640, 480, 460.0, 460.0, 319.5, 239.5)  # what the renderer draws
# A flawed robot's lens shows nearly the same field, and shrinks its corners by a sixth.
BARREL_LENS = Camera(640, 480, 532.0, 532.0, 321.0, 238.0, (-0.24, 0.07, 0.0008, -0.0006, 0.0))

_MOUNT_SHIFT, _MOUNT_TURN = (0.002, 0.005), (1.0, 2.0)  # metres and degrees, from and to
_JOINT_OFFSET = math.radians(0.3)  # at most
_EXPOSURE_TIME = 0.015  # seconds
_DEPTH_NOISE = 0.009  # metres at one metre; it grows with the square of the distance
_EDGE_JITTER = 1.2  # pixels
_SHADOW_BASELINE = 23.0  # pixel metres: a D435's 50 mm between its two cameras
_HOLES = 0.01  # of all pixels


@dataclass(frozen=True)
class Flaws:
    mount_error: Array  # 4 x 4: the true camera, in the frame of the believed one
    joint_offsets: Array  # the true angles, less the reported ones
    depth_scale: float
    latency: float  # seconds by which a picture is older than its stamp

    @classmethod
    def drawn(cls, seed: int) -> "Flaws":
        rng, error = np.random.default_rng([seed, 1]), np.eye(4)
        error[:3, 3] = _direction(rng) * rng.uniform(*_MOUNT_SHIFT)
        error[:3, :3] = cv2.Rodrigues(_direction(rng) * math.radians(rng.uniform(*_MOUNT_TURN)))[0]
        offsets = rng.uniform(-_JOINT_OFFSET, _JOINT_OFFSET, 5)
        return cls(error, offsets, rng.uniform(0.995, 1.005), rng.uniform(0.04, 0.08))


class FlawedCamera:
    """Spoils perfect pictures. Exposure, focus and how badly metal shines differ by table."""

    def __init__(self, flaws: Flaws, rng: Rng) -> None:
        self._flaws, self._rng = flaws, rng
        self._gain = math.exp(rng.uniform(-0.3, 0.3))
        self._defocus, self._shiny_holes = rng.uniform(0.4, 1.0), rng.uniform(0.15, 0.5)

    def colour(self, image: Image, pixels_a_second: float, grain: Array) -> Image:
        image = cv2.GaussianBlur(_through_lens(image, cv2.INTER_LINEAR), (0, 0), self._defocus)
        image = cv2.blur(image, (1 + int(pixels_a_second * _EXPOSURE_TIME), 1))
        gain = self._gain * self._rng.normal(1, 0.003)
        return cv2.addWeighted(image, gain, cv2.merge([grain] * 3), 2, 0, dtype=cv2.CV_8U)

    def depth(self, depth: Array, is_shiny: Array) -> Array:
        """In metres, with 0 for a hole. Stereo errs in blotches, and not pixel by pixel."""
        depth = _through_lens(depth, cv2.INTER_LINEAR)
        is_shiny = _through_lens(is_shiny.view(np.uint8), cv2.INTER_NEAREST) > 0
        height, width = depth.shape

        def blotches(size: int) -> Array:
            """Normally distributed, in patches of about so many pixels."""
            field = self._rng.standard_normal((height // size, width // size), np.float32)
            return cv2.resize(field / 0.67, (width, height))

        rows, columns = np.indices(depth.shape, np.float32)
        # A nearer edge hides what lies just left of it from the second camera.
        in_second = columns - _SHADOW_BASELINE / depth
        is_hidden = np.minimum.accumulate(in_second[:, ::-1], axis=1)[:, ::-1] < in_second - 1
        is_hole = is_hidden | (is_shiny & (blotches(8) < _quantile(self._shiny_holes)))
        is_hole |= blotches(4) < _quantile(_HOLES)
        ragged = (axis + _EDGE_JITTER * blotches(5) for axis in (columns, rows))
        depth = cv2.remap(depth, *ragged, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        depth = cv2.blur(depth, (3, 3)) * self._flaws.depth_scale
        return np.where(is_hole, 0, depth + _DEPTH_NOISE * depth**2 * blotches(6))


def _through_lens(picture: Array, interpolation: int) -> Array:
    return cv2.remap(picture, _sources(), None, interpolation, borderMode=cv2.BORDER_REPLICATE)


@functools.cache
def _sources() -> Array:
    """For each of the lens's pixels, where the renderer has drawn what it sees."""
    return np.asarray((ray_grid(BARREL_LENS) @ CAMERA.matrix.T)[..., :2], np.float32)


def _quantile(share: float) -> float:
    return NormalDist().inv_cdf(share)


def _direction(rng: Rng) -> Array:
    vector = rng.standard_normal(3)
    return vector / np.linalg.norm(vector)
