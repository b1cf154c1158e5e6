"""Divides what stands on the table into objects, by where depth jumps or folds inwards."""

from dataclasses import dataclass

import cv2
import numpy as np

from uq_perception.arrays import Array

_MIN_HEIGHT = 0.005  # metres, or more where depth is noisy
_NOISE_MARGIN = 4.0  # standard deviations of the table's own height
_MAX_HEIGHT, _MAX_HEIGHT_SHARE = 0.2, 0.65  # metres, or this share of the camera's own height
_MIN_JUMP, _JUMP_SHARE = 0.02, 0.025  # metres, or this share of the distance
_SHADOW = 4  # pixels; a depth camera sees nothing beside an edge, or on shiny metal
_LARGE = 0.15  # metres across; a smaller part stays whole, since one tool has creases of its own
_CREASE_REACH, _CREASE_ANGLE = 0.009, np.radians(40)  # metres to each side; and how far it folds
_FEWEST_TO_SPLIT = 200  # pixels
_MIN_PIECE = 8e-4  # square metres
_KERNEL = np.ones((3, 3), np.uint8)


@dataclass(frozen=True)
class Parts:
    labels: Array  # each pixel's object, from 1; 0 for none
    stats: Array  # OpenCV's x, y, width, height and area, for each label
    standing: Array  # the pixels that were measured above the table
    least_height: float  # of those, in metres
    most_height: float


def find_parts(points: Array, heights: Array, camera_height: float, focal: float) -> Parts:
    """Both arrays are in metres, with NaN for holes. `focal` is in their pixels."""
    depth, holes = points[..., 2], np.isnan(heights)
    sample = heights[::4, ::4]
    below = sample[(sample < 0) & (sample > -_MIN_JUMP)]  # only noise lies under the table
    noise = 1.48 * float(np.median(-below)) if len(below) else 0.0
    lowest = max(_MIN_HEIGHT, _NOISE_MARGIN * noise)
    highest = max(_MAX_HEIGHT, _MAX_HEIGHT_SHARE * camera_height)
    standing = ((heights > lowest) & (heights < highest)).astype(np.uint8)
    # Holes within or between an object's parts belong to it.
    bridged = cv2.morphologyEx(standing, cv2.MORPH_CLOSE, _KERNEL, iterations=_SHADOW)
    solid = standing | (bridged & holes)
    # A hole takes the distance of what is nearest to the camera around it.
    distance = np.where(standing, depth, np.inf).astype(np.float32)
    for _ in range(_SHADOW):
        distance = np.where(np.isinf(distance) & (solid > 0), _nearest(distance), distance)
    distance = np.minimum(distance, 1e3)
    # Where one object hides another, the first pixel of the farther one is left out.
    behind = distance - _nearest(distance) > np.maximum(_MIN_JUMP, _JUMP_SHARE * distance)
    solid[behind & (distance < 1e3)] = 0
    _, labels, stats, _ = cv2.connectedComponentsWithStats(solid)
    is_split = False
    for label in 1 + np.flatnonzero(stats[1:, cv2.CC_STAT_AREA] > _FEWEST_TO_SPLIT):
        x, y, width, height, _ = stats[label]
        window = slice(y, y + height), slice(x, x + width)
        part = labels[window] == label
        pixel = float(np.median(distance[window][part])) / focal  # in metres
        if max(width, height) * pixel > _LARGE:
            solid[window][_seams(points[window], part, pixel)] = 0
            is_split = True
    if is_split:
        _, labels, stats, _ = cv2.connectedComponentsWithStats(solid)
    return Parts(labels, stats, standing.astype(bool), lowest, highest)


def _seams(points: Array, part: Array, pixel: float) -> Array:
    """Lines between the pieces of a part. Things that touch meet in a crease; a box has none."""
    smooth = part & ~_creases(points, part, max(2, round(_CREASE_REACH / pixel)))
    cores = cv2.morphologyEx(smooth.astype(np.uint8), cv2.MORPH_OPEN, _KERNEL)
    _, pieces, stats, _ = cv2.connectedComponentsWithStats(cores, connectivity=4)
    large = 1 + np.flatnonzero(stats[1:, cv2.CC_STAT_AREA] * pixel**2 >= _MIN_PIECE)
    if len(large) < 2:
        return np.zeros_like(part)
    distances = [
        cv2.distanceTransform((pieces != k).astype(np.uint8), cv2.DIST_L2, 3) for k in large
    ]
    owner = np.argmin(distances, axis=0).astype(np.uint8)
    return np.asarray(part & (cv2.dilate(owner, _KERNEL) != owner))


def _creases(points: Array, part: Array, reach: int) -> Array:
    """Where the surface bends towards the camera on both sides, in any of four directions."""
    # Smoothed, or noise would fold too. A box filter would smear one NaN along the whole row.
    points = cv2.GaussianBlur(np.where(part[..., None], points, np.nan), (3, 3), 0)
    padded = np.pad(points, ((reach, reach), (reach, reach), (0, 0)), constant_values=np.nan)
    (height, width), creases = part.shape, np.isnan(points[..., 2])
    for down, across in reach * np.array([(0, 1), (1, 0), (1, 1), (1, -1)]):
        ends = (padded[reach + s * down :, reach + s * across :][:height, :width] for s in (1, -1))
        first, second = (_unit(end - points) for end in ends)
        is_concave = ((first + second) * points).sum(axis=2) < 0
        creases |= is_concave & ((first * second).sum(axis=2) > -np.cos(_CREASE_ANGLE))
    return np.asarray(creases)


def _unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=2, keepdims=True))


def _nearest(distance: Array) -> Array:
    return np.asarray(cv2.erode(distance, _KERNEL))
