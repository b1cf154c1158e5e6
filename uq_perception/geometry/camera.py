"""The camera and the table, in the image's optical frame: x right, y down, z ahead, in metres."""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from uq_perception.arrays import Array

_FIT_POINTS = 1500
_FIT_TRIALS = 60
_ON_PLANE, _ON_PLANE_GROWTH = 0.003, 0.006  # metres; and for each square metre of distance
_MIN_PLANE_SHARE = 0.25


@dataclass(frozen=True)
class Camera:
    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float
    distortion: tuple[float, ...] = ()  # OpenCV's plumb-bob or rational coefficients

    def resized(self, width: int, height: int) -> "Camera":
        x, y = width / self.width, height / self.height
        centre = (self.cx + 0.5) * x - 0.5, (self.cy + 0.5) * y - 0.5
        return Camera(width, height, self.fx * x, self.fy * y, *centre, self.distortion)

    def rays(self, pixels: Array) -> Array:
        """n x 2 columns and rows, to n x 3 directions with z = 1."""
        if any(self.distortion):
            matrix = np.array([[self.fx, 0, self.cx], [0, self.fy, self.cy], [0, 0, 1]])
            points = np.ascontiguousarray(pixels, np.float64)[:, None]
            flat = cv2.undistortPoints(points, matrix, np.array(self.distortion)).reshape(-1, 2)
        else:
            flat = (pixels - np.array([self.cx, self.cy])) / [self.fx, self.fy]
        return np.column_stack([flat, np.ones(len(flat))])


@lru_cache(maxsize=4)
def ray_grid(camera: Camera) -> Array:
    """height x width x 3: each pixel's ray."""
    pixels = np.indices((camera.width, camera.height)).T.reshape(-1, 2)
    return camera.rays(pixels).astype(np.float32).reshape(camera.height, camera.width, 3)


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


def fit_plane(points: Array) -> Plane | None:
    """The plane that most of the n x 3 points lie on, by seeded RANSAC and least squares."""
    points = points[:: max(1, len(points) // _FIT_POINTS)].astype(np.float64)
    points = points[np.isfinite(points[:, 2])]
    if len(points) < 50:
        return None
    # The noise of a depth camera grows with the square of the distance.
    tolerance = np.maximum(_ON_PLANE, _ON_PLANE_GROWTH * points[:, 2] ** 2)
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
