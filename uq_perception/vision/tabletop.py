"""What stands on the table, and where: from depth, or from a known plane without it."""

from dataclasses import dataclass

import cv2
import numpy as np

from uq_perception.arrays import Array, Image
from uq_perception.vision.box import Box
from uq_perception.vision.geometry import Camera, Plane, fit_plane, ray_grid

_WORKING_WIDTH = 320  # pixels of depth; finer costs time and adds only noise
_MIN_HEIGHT, _MAX_HEIGHT = 0.005, 0.2  # metres
_MIN_AREA = 80e-6  # square metres
_LABEL_MARGIN = 1.1  # the classifier is trained on boxes as loose as people draw them
_KERNEL = np.ones((3, 3), np.uint8)


@dataclass(frozen=True)
class Placement:
    position: Array  # the centre, in the image's frame
    rotation: Array  # 3 x 3: x along the object, z up from the table
    size: tuple[float, float, float]  # length, width, height


class Tabletop:
    """One frame's view of the table."""

    def __init__(self, camera: Camera, plane: Plane, points: Array | None = None) -> None:
        self.camera, self.plane, self._points = camera, plane, points
        if points is not None:
            self._factor = camera.width / points.shape[1]
            heights = plane.height_of(points)
            standing = ((heights > _MIN_HEIGHT) & (heights < _MAX_HEIGHT)).astype(np.uint8)
            # Shiny metal leaves holes. Those within or between an object's parts belong to it.
            bridged = cv2.morphologyEx(standing, cv2.MORPH_CLOSE, _KERNEL, iterations=4)
            solid = standing | (bridged & np.isnan(heights))
            _, self._parts, self._stats, _ = cv2.connectedComponentsWithStats(solid)
            self._standing = standing.astype(bool)

    @classmethod
    def seen(cls, camera: Camera, depth: Array | None, plane: Plane | None) -> "Tabletop | None":
        """`depth` is aligned with the image, in metres, NaN for holes. It wins over `plane`."""
        if depth is not None:
            step = max(1, depth.shape[1] // _WORKING_WIDTH)
            rays = ray_grid(camera.resized(*depth.shape[1::-1]))[::step, ::step]
            points = rays * depth[::step, ::step, None]
            if fitted := fit_plane(points[::3, ::3].reshape(-1, 3)):
                return cls(camera, fitted, points)
        return cls(camera, plane) if plane else None

    @property
    def has_depth(self) -> bool:
        return self._points is not None

    def boxes(self) -> list[Box]:
        """Whatever stands on the plane, largest first."""
        pixel_area = (self._factor * self.plane.offset / self.camera.fx) ** 2
        rows = sorted(self._stats[1:].tolist(), key=lambda row: -row[cv2.CC_STAT_AREA])
        return [
            Box(*row[:4]).scaled(self._factor).grown(_LABEL_MARGIN)
            for row in rows
            if row[cv2.CC_STAT_AREA] * pixel_area >= _MIN_AREA
        ]

    def metres_per_pixel(self, box: Box) -> float:
        """On the table under `box`; NaN above the horizon."""
        return float(
            self.plane.meet(self.camera.rays(np.array([box.centre])))[0, 2] / self.camera.fx
        )

    def place(self, image: Image, box: Box) -> Placement | None:
        """None for an object that the frame cuts off: its centre is not known."""
        if box.touches_edge(image):
            return None
        points = self._object_points(box)
        if len(points) < 8:
            points = self.plane.meet(self.camera.rays(_outline_pixels(image, box)))
        if not np.isfinite(points).all():
            return None
        axes = self.plane.axes
        flat = (points @ axes[:, :2] * 1000).astype(np.float32)
        (x, y), (length, width), degrees = cv2.minAreaRect(flat)
        if length < width:
            length, width, degrees = width, length, degrees + 90
        height = max(0.0, float(np.percentile(self.plane.height_of(points), 95)))
        turn = cv2.Rodrigues(np.array([0, 0, np.radians((degrees + 90) % 180 - 90)]))[0]
        position = axes @ [x / 1000, y / 1000, height / 2 - self.plane.offset]
        return Placement(position, axes @ turn, (length / 1000, width / 1000, round(height, 6)))

    def _object_points(self, box: Box) -> Array:
        """Of the one part that fills most of the box: a neighbour may reach into its corner."""
        if self._points is None:
            return np.empty((0, 3))
        window = box.scaled(1 / self._factor).slices
        parts = self._parts[window] * self._standing[window]
        counts = np.bincount(parts.ravel(), minlength=2)[1:]
        return np.asarray(self._points[window][parts == 1 + counts.argmax()])


def _outline_pixels(image: Image, box: Box) -> Array:
    """n x 2: the pixels in `box` that differ from its rim, or its corners where none stand out."""
    region = cv2.blur(image[box.slices], (3, 3)).astype(np.int16)
    rim = np.concatenate([region[0], region[-1], region[:, 0], region[:, -1]])
    contrast = np.abs(region - np.median(rim, axis=0)).max(axis=2).astype(np.uint8)
    _, mask = cv2.threshold(contrast, 0, 1, cv2.THRESH_BINARY | cv2.THRESH_OTSU)
    count, parts, stats, _ = cv2.connectedComponentsWithStats(mask)
    if count < 2:
        return np.array([[x, y] for x in (box.x, box.right) for y in (box.y, box.bottom)])
    largest = parts == 1 + stats[1:, cv2.CC_STAT_AREA].argmax()
    return np.asarray(np.argwhere(largest)[:, ::-1] + np.array([box.x, box.y]))
