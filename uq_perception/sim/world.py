"""The simulated robot and workstation: physics, the cameras, and the score."""

import os

os.environ.setdefault("MUJOCO_GL", "osmesa")  # read on import; it needs no GPU and no display

from collections.abc import Sequence

import cv2
import mujoco
import numpy as np

from uq_perception.arrays import Array, Image
from uq_perception.behaviour.settings import BehaviourSettings
from uq_perception.behaviour.youbot.kinematics import ARM_JOINTS, FINGER_JOINTS
from uq_perception.sim import mjcf
from uq_perception.sim.episode import Episode, Score, score_item

JOINTS = ARM_JOINTS + FINGER_JOINTS

_CONTROL_PERIOD = 0.02  # seconds
_STILL = 0.01  # radians, or metres, a second
_DEPTH_NOISE = 0.0006  # metres
_DEPTH_HOLES = 0.01  # of the pixels
_NOISE_FIELDS = 3
_SPECKLE = np.ones((5, 5), np.uint8)
_SHADOW_DEPTH = 0.25


class World:
    def __init__(self, episode: Episode) -> None:
        self.episode = episode
        self._model = mujoco.MjModel.from_xml_string(*mjcf.build_model(episode))
        self._data = mujoco.MjData(self._model)
        self._renderer = mujoco.Renderer(self._model, mjcf.CAMERA.height, mjcf.CAMERA.width)
        self._rng = np.random.default_rng(episode.look)
        shape = (_NOISE_FIELDS, mjcf.CAMERA.height, mjcf.CAMERA.width)
        self._noise = self._rng.standard_normal(shape, np.float32)
        self._motions: dict[int, tuple[Array, Array]] = {}  # by joint: times and positions
        self._grasped: set[int] = set()
        self._items = [self._model.geom(f"item{i}").id for i in range(len(episode.items))]
        self._fingers = [self._model.geom(name).id for name in FINGER_JOINTS]
        self.teleport(BehaviourSettings().looks[0])

    @property
    def time(self) -> float:
        return float(self._data.time)

    @property
    def positions(self) -> Array:
        """Of JOINTS."""
        return np.array(self._data.qpos[: len(JOINTS)])

    @property
    def targets(self) -> Array:
        """Where the controllers hold JOINTS just now."""
        return np.array(self._data.ctrl)

    @property
    def is_commanded(self) -> bool:
        return bool(self._motions)

    @property
    def is_still(self) -> bool:
        return not self._motions and np.abs(self._data.qvel[: len(ARM_JOINTS)]).max() < _STILL

    def teleport(self, joints: Array) -> None:
        self._data.qpos[: len(joints)] = self._data.ctrl[: len(joints)] = joints
        mujoco.mj_forward(self._model, self._data)

    def follow(self, joints: Sequence[str], times: Array, path: Array) -> None:
        """In place of any earlier motion of these joints. `times` run from 0, which is now."""
        for name, positions in zip(joints, path.T, strict=True):
            self._motions[JOINTS.index(name)] = self.time + times, positions

    def stop(self, joints: Sequence[str]) -> None:
        for name in joints:
            self._motions.pop(JOINTS.index(name), None)

    def is_following(self, joints: Sequence[str]) -> bool:
        return any(JOINTS.index(name) in self._motions for name in joints)

    def advance(self, seconds: float) -> None:
        for _ in range(round(seconds / _CONTROL_PERIOD)):
            for joint, (times, positions) in list(self._motions.items()):
                self._data.ctrl[joint] = np.interp(self.time + _CONTROL_PERIOD, times, positions)
                if self.time >= times[-1]:
                    del self._motions[joint]
            mujoco.mj_step(
                self._model, self._data, round(_CONTROL_PERIOD / self._model.opt.timestep)
            )
        left, right = map(self._touching, self._fingers)
        self._grasped |= left & right

    def photograph(self) -> tuple[Image, Array]:
        """From the wrist: RGB, and depth as uint16 millimetres with 0 for a hole."""
        colour = self._render("wrist")
        self._renderer.enable_depth_rendering()
        depth = self._renderer.render()
        self._renderer.disable_depth_rendering()
        grain, error, holes = np.roll(self._noise, self._rng.integers(self._noise.size))
        colour = (colour + (1.5 * grain)[..., None]).clip(0, 255).astype(np.uint8)
        millimetres = np.rint((depth + _DEPTH_NOISE * error) * 1000).astype(np.uint16)
        millimetres[np.abs(holes) < _DEPTH_HOLES * np.sqrt(np.pi / 2)] = 0
        return colour, millimetres

    def spectate(self) -> Image:
        return self._render("spectator")

    def score(self) -> Score:
        on_table, on_tray = (self._touching(self._model.geom(n).id) for n in ("table", "tray"))
        total = Score()
        for geom, item in zip(self._items, self.episode.items, strict=True):
            lost = geom not in on_table | on_tray
            total += score_item(item, geom in self._grasped, geom in on_tray, lost)
        return total

    def close(self) -> None:
        self._renderer.close()

    def _render(self, camera: str) -> Image:
        """Without a GPU, MuJoCo's shadows come with speckle. Keep their shapes only, softened."""
        self._renderer.update_scene(self._data, camera)
        renders = []
        for shadows in (True, False):
            self._renderer.scene.flags[mujoco.mjtRndFlag.mjRND_SHADOW] = shadows
            renders.append(self._renderer.render())
        shaded, plain = (cv2.cvtColor(image, cv2.COLOR_RGB2GRAY) for image in renders)
        shadow = cv2.morphologyEx((shaded < plain).astype(np.uint8), cv2.MORPH_OPEN, _SPECKLE)
        light = 1 - _SHADOW_DEPTH * cv2.GaussianBlur(shadow.astype(np.float32), (0, 0), 2)
        return np.asarray((renders[1] * light[..., None]).astype(np.uint8))

    def _touching(self, geom: int) -> set[int]:
        pairs = self._data.contact.geom
        return set(pairs[(pairs == geom).any(axis=1)].ravel().tolist()) - {geom}
