"""The camera and the table, in the image's optical frame: x right, y down, z ahead, in metres."""

from dataclasses import dataclass, replace
from functools import lru_cache

import cv2
import numpy as np

from uq_perception.arrays import Array

_NEWTON_STEPS, _SETTLED = 25, 0.005  # the second is in pixels
_FIT_POINTS = 1500
_FIT_TRIALS = 60
_ON_PLANE, _ON_PLANE_GROWTH = 0.003, 0.006  # metres; and for each square metre of distance
_MIN_PLANE_SHARE = 0.25


@dataclass(frozen=True)
class Camera:
    """Every size, ray and pose goes through this lens. A pixel's centre has whole coordinates."""

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float
    distortion: tuple[float, ...] = ()  # OpenCV's: 4, 5, 8, 12 or 14, or a fisheye's 4
    is_fisheye: bool = False
    is_cropped: bool = False  # so that its centre may lie anywhere

    @property
    def matrix(self) -> Array:
        return np.array([[self.fx, 0, self.cx], [0, self.fy, self.cy], [0, 0, 1]])

    def resized(self, width: int, height: int) -> "Camera":
        x, y = width / self.width, height / self.height
        cx, cy = (self.cx + 0.5) * x - 0.5, (self.cy + 0.5) * y - 0.5
        return replace(
            self, width=width, height=height, fx=self.fx * x, fy=self.fy * y, cx=cx, cy=cy
        )

    def rays(self, pixels: Array) -> Array:
        """n x 2 columns and rows, to n x 3 directions with z = 1; NaN where the lens gives none."""
        flat = (pixels - np.array([self.cx, self.cy])) / [self.fx, self.fy]
        if len(flat) and (self.is_fisheye or any(self.distortion)):
            flat = self._undistorted(np.asarray(pixels, float), flat)
        return np.column_stack([flat, np.ones(len(flat))])

    def pixels(self, points: Array) -> Array:
        """n x 3 points ahead of the camera, to n x 2 columns and rows."""
        return self._projected(points)[0]

    def _projected(self, points: Array) -> tuple[Array, Array]:
        """The pixels, and how each moves with its point's x and y."""
        points, still = np.ascontiguousarray(points, float)[:, None], np.zeros(3)
        lens = self.matrix, np.array(self.distortion or (0,) * 4, float)
        if self.is_fisheye:
            pixels, slopes = cv2.fisheye.projectPoints(points, still, still, *lens)
            return pixels[:, 0], slopes[:, 11:13].reshape(-1, 2, 2)
        pixels, slopes = cv2.projectPoints(points, still, still, *lens)
        return pixels[:, 0], slopes[:, 3:5].reshape(-1, 2, 2)

    def _undistorted(self, pixels: Array, guess: Array) -> Array:
        """By Newton's method. OpenCV's own iteration is far off at the edge of a wide lens."""
        flat, unsettled = np.full_like(pixels, np.nan), np.arange(len(pixels))
        with np.errstate(all="ignore"):
            for _ in range(_NEWTON_STEPS):
                seen, slopes = self._projected(np.c_[guess, np.ones(len(guess))])
                (x, y), ((a, b), (c, d)) = (pixels[unsettled] - seen).T, slopes.transpose(1, 2, 0)
                is_unfolded = (a * d > b * c) & (a > 0)
                is_settled = is_unfolded & (np.hypot(x, y) < _SETTLED)
                flat[unsettled[is_settled]] = guess[is_settled]
                step = np.c_[d * x - b * y, a * y - c * x] / (a * d - b * c)[:, None]
                goes_on = is_unfolded & ~is_settled
                guess, unsettled = (guess + step)[goes_on], unsettled[goes_on]
                if not len(guess):
                    break
        return flat


@lru_cache(maxsize=4)
def ray_grid(camera: Camera, step: int = 1) -> Array:
    """rows x columns x 3: the ray of every `step`th pixel."""
    columns = np.arange(0, camera.width, step)
    rows = (np.c_[columns, np.full(len(columns), y)] for y in range(0, camera.height, step))
    return np.array([camera.rays(row) for row in rows], np.float32)


@dataclass(frozen=True)
class Plane:
    """Points p with normal . p + offset = 0. The normal points up, to the camera's side."""

    normal: Array
    offset: float

    @classmethod
    def of(cls, a: float, b: float, c: float, d: float) -> "Plane":
        """From ax + by + cz + d = 0, at any scale or sign."""
        scale = np.copysign(np.linalg.norm([a, b, c]), d)
        return cls(np.array([a, b, c]) / scale, float(d / scale))

    def raised(self, height: float) -> "Plane":
        return Plane(self.normal, self.offset - height)

    def height_of(self, points: Array) -> Array:
        return np.asarray(points @ self.normal.astype(points.dtype) + self.offset)

    def meet(self, rays: Array) -> Array:
        """Where each ray hits the plane; NaN for one that points away from it."""
        slope = rays @ self.normal
        return np.asarray(rays * (-self.offset / np.where(slope < -1e-6, slope, np.nan))[:, None])

    @property
    def axes(self) -> Array:
        """3 x 3 with the columns x, y and up; x is as near to the image's rows as can be."""
        reference = np.eye(3)[0 if abs(self.normal[0]) < 0.9 else 1]
        across = np.cross(self.normal, reference)
        across /= np.linalg.norm(across)
        return np.column_stack([np.cross(across, self.normal), across, self.normal])


def depth_tolerance(distance: Array) -> Array:
    """How far off its plane a point may be. Noise grows with the square of the distance."""
    return np.asarray(np.maximum(_ON_PLANE, _ON_PLANE_GROWTH * distance**2))


def fit_plane(points: Array) -> Plane | None:
    """The plane that most of the n x 3 points lie on, by seeded RANSAC and least squares."""
    points = points[:: max(1, len(points) // _FIT_POINTS)].astype(np.float64)
    points = points[np.isfinite(points).all(axis=1)]
    if len(points) < 50:
        return None
    tolerance = depth_tolerance(points[:, 2])
    a, b, c = points[np.random.default_rng(0).integers(len(points), size=(3, _FIT_TRIALS))]
    normals = np.cross(b - a, c - a)
    lengths = np.linalg.norm(normals, axis=1, keepdims=True)
    normals /= np.where(lengths > 0, lengths, np.nan)
    near = np.abs(points @ normals.T - (a * normals).sum(axis=1)) < tolerance[:, None]
    inliers = near[:, near.sum(axis=0).argmax()]
    for _ in range(2):
        if inliers.mean() < _MIN_PLANE_SHARE:
            return None
        centre = points[inliers].mean(axis=0)
        normal = np.linalg.eigh(np.cov(points[inliers].T))[1][:, 0]
        inliers = np.abs((points - centre) @ normal) < tolerance
    return Plane.of(normal[0], normal[1], normal[2], -normal @ centre)
