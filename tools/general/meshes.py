"""Triangle meshes: swept along a path, raised from a mask, or read from a scan."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np

from uq_perception.arrays import Array, Image
from uq_perception.io.images import read_image

_STATIONS = 70  # along a path, besides its corners
_PLATE_CELLS = 96
_TEXTURE_SIDE = 384


@dataclass(frozen=True)
class Mesh:
    triangles: Array  # n x 3 corners x 3; the table's normal is z
    is_metal: bool = False
    is_printed: bool = False  # all over, as a packet or a wrapper is
    texture: Image | None = None
    texels: Array | None = None  # n x 3 corners x 2, as shares of the texture

    def moved(self, shift: Array | tuple[float, float, float]) -> "Mesh":
        return replace(self, triangles=self.triangles + np.asarray(shift, np.float32))

    def turned(self, matrix: Array) -> "Mesh":
        corners = self.triangles.reshape(-1, 3) @ matrix.T.astype(np.float32)
        return replace(self, triangles=corners.reshape(-1, 3, 3))


Solid = list[Mesh]


def lathed(profile: Array, section: Array, is_metal: bool, bore: float = 0) -> Mesh:
    """`profile` (x, radius) around the x axis. `section` has a factor for each angle."""
    x, radius = _resampled(np.r_[[[profile[0, 0], bore]], profile, [[profile[-1, 0], bore]]]).T
    angles = np.linspace(0, 2 * np.pi, len(section) + 1)
    outwards = ((radius - bore) / max(profile[:, 1].min() - bore, 1e-3)).clip(0, 1)
    radii = radius[:, None] * (1 + outwards[:, None] * (np.r_[section, section[0]] - 1))
    if bore:
        x, radii = np.r_[x, x[0]], np.r_[radii, radii[:1]]
    along = np.broadcast_to(x[:, None], radii.shape)
    grid = np.dstack([along, radii * np.cos(angles), radii * np.sin(angles)])
    return Mesh(_triangles(grid), is_metal)


def tube(path: Array, radius: Array | float, is_metal: bool, around: int = 14) -> Mesh:
    """Along `path` (n x 3), with both ends closed."""
    heading = np.gradient(path, axis=0)
    heading /= np.linalg.norm(heading, axis=1, keepdims=True) + 1e-9
    side = np.cross(heading, [0.02, 0.01, 1])
    side /= np.linalg.norm(side, axis=1, keepdims=True) + 1e-9
    angles = np.linspace(0, 2 * np.pi, around + 1)[:, None]
    ring = side[:, None] * np.cos(angles) + np.cross(heading, side)[:, None] * np.sin(angles)
    radii = np.r_[0, np.broadcast_to(radius, len(path)), 0]
    rows = np.r_[0, np.arange(len(path)), len(path) - 1]
    return Mesh(_triangles(path[rows, None] + ring[rows] * radii[:, None, None]), is_metal)


def raised(mask: Array, height: float, bevel: float, is_metal: bool) -> Mesh:
    """A square mask, spanning -1 to 1, as a plate whose edge is rounded over `bevel`."""
    inside = cv2.distanceTransform(mask, cv2.DIST_L2, 5) * 2 / len(mask)
    inside = cv2.resize(inside, (_PLATE_CELLS,) * 2, interpolation=cv2.INTER_AREA)
    rise = np.sqrt(1 - (1 - np.minimum(inside / bevel, 1)) ** 2)
    grid = np.dstack([*np.meshgrid(*[np.linspace(-1, 1, _PLATE_CELLS)] * 2), height * rise])
    triangles = _triangles(grid)
    return Mesh(triangles[(triangles[..., 2] > 0).sum(axis=1) >= 1], is_metal)


def scans(folder: Path) -> Iterator[Mesh]:
    """Each Wavefront file, with the picture that lies beside it as its texture."""
    for path in sorted(folder.rglob("textured.obj")):
        rows = [line.split() for line in path.read_text().splitlines() if line.strip()]
        points, texels = (
            np.array([row[1 : 1 + count] for row in rows if row[0] == kind], np.float32)
            for kind, count in (("v", 3), ("vt", 2))
        )
        corners = [
            [f"{row[i]}/".split("/")[:2] for i in (1, last - 1, last)]
            for row in rows
            if row[0] == "f"
            for last in range(3, len(row))
        ]
        numbers = np.array([[[int(n or 1) - 1 for n in one] for one in face] for face in corners])
        mesh = Mesh(points[numbers[..., 0]])
        pictures = [*path.parent.glob("*.jpg"), *path.parent.glob("*.png")]
        if pictures and len(texels):
            texture = cv2.resize(read_image(pictures[0])[::-1], (_TEXTURE_SIDE,) * 2, None, 0, 0, 3)
            mesh = replace(mesh, texture=texture, texels=texels[numbers[..., 1]])
        yield mesh


def _triangles(grid: Array) -> Array:
    a, b, c, d = (
        part.reshape(-1, 3) for part in (grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:])
    )
    return np.r_[np.stack([a, b, c], axis=1), np.stack([a, c, d], axis=1)].astype(np.float32)


def _resampled(corners: Array) -> Array:
    """Short triangles are quicker to draw than long ones."""
    way = np.r_[0, np.cumsum(np.linalg.norm(np.diff(corners, axis=0), axis=1) + 1e-6)]
    stations = np.union1d(way, np.linspace(0, way[-1], _STATIONS))
    return np.stack([np.interp(stations, way, column) for column in corners.T], axis=1)
