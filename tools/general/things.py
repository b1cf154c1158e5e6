"""The rendered sprites that the finder's scenes are composed of."""

import pickle
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation
from tqdm import trange

from tools.general import solids
from tools.general.meshes import Mesh, Solid, scans
from tools.general.rendering import rendered
from uq_perception.arrays import Array, Image, Rng
from uq_perception.io.files import atomic_file
from uq_perception.synthesis import textures
from uq_perception.synthesis.sprites import Sprite

_COUNT = 3600  # from above; half as many are seen aslant
_SCAN_SHARE, _LIMB_SHARE = 0.17, 0.03
_SKIN = np.array([[235, 185, 160], [95, 60, 45]])


@dataclass(frozen=True)
class Things:
    from_above: list[Sprite]  # with their length along the rows
    aslant: list[Sprite]
    limbs: list[Sprite]  # hands and grippers, which point to the right
    prints: list[Image]  # of packets and labels

    @classmethod
    def made(
        cls, scanned: Sequence[Mesh], tiles: Sequence[Image], rng: Rng, count: int = _COUNT
    ) -> "Things":
        prints = [mesh.texture for mesh in scanned if mesh.texture is not None]
        kinds = textures.printed, textures.random_texture
        skins = [*prints, *prints, *tiles[::3], *(kinds[i % 2](rng, 192) for i in range(200))]

        def solid() -> Solid:
            if scanned and rng.random() < _SCAN_SHARE:
                return [_laid_down(scanned[int(rng.integers(len(scanned)))], rng)]
            return solids.invented_solid(rng)

        def sprite(tilt: float, yaw: float) -> Sprite:
            turn = Rotation.from_euler("z", yaw, degrees=True).as_matrix()
            return rendered([part.turned(turn) for part in solid()], tilt, skins, rng)

        def limb() -> Sprite:
            if rng.random() < 0.3:
                return rendered(solids.gripper(rng), rng.normal(0, 15), skins, rng)
            return rendered(solids.hand(rng), rng.normal(0, 15), skins, rng, _skin_colour(rng))

        return cls(
            [sprite(rng.normal(0, 14), 0) for _ in trange(count, desc="from above")],
            [
                sprite(rng.uniform(30, 68), rng.uniform(0, 360))
                for _ in trange(count // 2, desc="aslant")
            ],
            [limb() for _ in range(1 + round(count * _LIMB_SHARE))],
            prints,
        )

    @classmethod
    def cached(cls, path: Path, scan_folder: Path, tiles: Sequence[Image]) -> "Things":
        if not path.exists():
            things = cls.made(list(scans(scan_folder)), tiles, np.random.default_rng(0))
            with atomic_file(path) as scratch:
                scratch.write_bytes(pickle.dumps(things))
        return pickle.loads(path.read_bytes())


def _laid_down(mesh: Mesh, rng: Rng) -> Mesh:
    """On its broadest side, or at times on another."""
    axes = np.linalg.eigh(np.cov(mesh.triangles[:, 0].T))[1].T[::-1]
    order = [[0, 1, 2], [0, 1, 2], [0, 1, 2], [0, 2, 1], [1, 2, 0]][rng.integers(5)]
    stretch = np.exp(rng.normal(0, 0.15, (3, 1))) * rng.choice([-1, 1], (3, 1))
    return mesh.turned(axes[order] * stretch)


def _skin_colour(rng: Rng) -> Array:
    """Or a glove's."""
    if rng.random() < 0.25:
        return textures.random_colour(rng)
    return np.asarray(_SKIN[0] + rng.random() * (_SKIN[1] - _SKIN[0]))
