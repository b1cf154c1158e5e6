"""The simulated robot and workstation: physics, the cameras, and the score."""

import os

os.environ.setdefault("MUJOCO_GL", "osmesa")  # read on import; it needs no GPU and no display

import copy
from collections import deque
from collections.abc import Sequence

import cv2
import mujoco
import numpy as np

from uq_perception.arrays import Array, Image
from uq_perception.robot.settings import BehaviourSettings
from uq_perception.robot.youbot.kinematics import ARM_JOINTS, FINGER_JOINTS
from uq_perception.sim import mjcf
from uq_perception.sim.episode import Episode, Score, score_item, score_touches
from uq_perception.sim.flaws import FlawedCamera

JOINTS = ARM_JOINTS + FINGER_JOINTS

_CONTROL_PERIOD = 0.02  # seconds
_STILL = 0.01  # radians, or metres, a second
_DEPTH_NOISE = 0.0006  # metres
_DEPTH_HOLES = 0.01  # of the pixels
_NOISE_FIELDS = 3
_SPECKLE = np.ones((5, 5), np.uint8)
_SHADOW_DEPTH = 0.25
_FINGER_SPEED = 0.05  # metres a second
_STORE = (-2.0, 0.0, 0.0)  # where unloaded objects are put, on the floor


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
        self._items = [self._model.body(f"item{i}").geomadr[0] for i in range(len(episode.items))]
        self._owners = np.arange(self._model.ngeom)  # an item is known by its first geom
        for first in self._items:
            self._owners[self._model.geom_bodyid == self._model.geom_bodyid[first]] = first
        self._fingers = [self._model.geom(name).id for name in FINGER_JOINTS]
        self._touched: set[int] = set()  # on the table, by a finger or by what they held
        self._neighbours: set[int] = set()  # those that another object's grasp touched
        self._unloaded: set[int] = set()
        self._camera = episode.flaws and FlawedCamera(episode.flaws, self._rng)
        lag = round(episode.flaws.latency / _CONTROL_PERIOD) if episode.flaws else 0
        self._past: deque[tuple[Array, float]] = deque(maxlen=1 + lag)  # positions, and a speed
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
        self._past.clear()
        self._remember()

    def follow(self, joints: Sequence[str], times: Array, path: Array) -> None:
        """In place of any earlier motion of these joints. `times` run from 0, which is now."""
        for name, positions in zip(joints, path.T, strict=True):
            self._motions[JOINTS.index(name)] = self.time + times, positions

    def move_fingers(self, names: Sequence[str], position: float) -> None:
        for name in names:
            start = self.targets[JOINTS.index(name)]
            times = np.array([0, abs(position - start) / _FINGER_SPEED + 1e-3])
            self.follow([name], times, np.array([[start], [position]]))

    def unload_tray(self) -> None:
        for geom in self._touching(self._model.geom("tray").id) & set(self._items):
            self._unloaded.add(geom)
            joint = self._data.joint(self._model.body_jntadr[self._model.geom_bodyid[geom]])
            joint.qpos[:3] = np.add(_STORE, (0, 0.3 * len(self._unloaded), 0))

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
            self._remember()
        left, right = (self._touching(finger) & set(self._items) for finger in self._fingers)
        self._grasped |= left & right
        self._note_touches(left | right, held=left & right)

    def photograph(self) -> tuple[Image, Array]:
        """From the wrist: RGB, and depth as uint16 millimetres with 0 for a hole."""
        data, (positions, speed) = self._data, self._past[0]
        if self._camera:
            data = copy.copy(data)
            data.qpos[:] = positions
            mujoco.mj_fwdPosition(self._model, data)
        colour = self._render("wrist", data)
        self._renderer.enable_depth_rendering()
        depth = self._renderer.render()
        self._renderer.disable_depth_rendering()
        grain, error, holes = np.roll(self._noise, self._rng.integers(self._noise.size))
        if self._camera:
            colour = self._camera.colour(colour, speed * mjcf.CAMERA.fx, grain)
            depth = self._camera.depth(depth, self._shiny_pixels())
            return colour, np.rint(depth * 1000).astype(np.uint16)
        colour = (colour + (1.5 * grain)[..., None]).clip(0, 255).astype(np.uint8)
        millimetres = np.rint((depth + _DEPTH_NOISE * error) * 1000).astype(np.uint16)
        millimetres[np.abs(holes) < _DEPTH_HOLES * np.sqrt(np.pi / 2)] = 0
        return colour, millimetres

    def spectate(self) -> Image:
        return self._render("spectator", self._data)

    def score(self) -> Score:
        on_table, on_tray = (self._touching(self._model.geom(n).id) for n in ("table", "tray"))
        on_tray |= self._unloaded
        total = score_touches(len(self._neighbours) if self.episode.flaws else 0)
        for geom, item in zip(self._items, self.episode.items, strict=True):
            lost = geom not in on_table | on_tray
            total += score_item(item, geom in self._grasped, geom in on_tray, lost)
        return total

    def close(self) -> None:
        self._renderer.close()

    def _render(self, camera: str, data: mujoco.MjData) -> Image:
        """Without a GPU, MuJoCo's shadows come with speckle. Keep their shapes only, softened."""
        self._renderer.update_scene(data, camera)
        renders = []
        for shadows in (True, False):
            self._renderer.scene.flags[mujoco.mjtRndFlag.mjRND_SHADOW] = shadows
            renders.append(self._renderer.render())
        shaded, plain = (cv2.cvtColor(image, cv2.COLOR_RGB2GRAY) for image in renders)
        shadow = cv2.morphologyEx((shaded < plain).astype(np.uint8), cv2.MORPH_OPEN, _SPECKLE)
        light = 1 - _SHADOW_DEPTH * cv2.GaussianBlur(shadow.astype(np.float32), (0, 0), 2)
        return np.asarray((renders[1] * light[..., None]).astype(np.uint8))

    def _shiny_pixels(self) -> Array:
        """Of the scene that was last rendered."""
        self._renderer.enable_segmentation_rendering()
        geoms = self._renderer.render()[..., 0]
        self._renderer.disable_segmentation_rendering()
        is_shiny = np.append(self._model.geom_matid == self._model.material("shiny").id, False)
        return np.asarray(is_shiny[geoms])

    def _remember(self) -> None:
        speed = float(np.abs(self._data.qvel[: len(ARM_JOINTS)]).max())
        self._past.append((self._data.qpos.copy(), speed))

    def _note_touches(self, by_fingers: set[int], held: set[int]) -> None:
        """Whatever was touched before a grasp, or during it, and is not what it holds."""
        if not by_fingers:
            return
        touched = by_fingers.union(*map(self._touching, held))
        self._touched |= touched & self._touching(self._model.geom("table").id)
        if held:
            self._neighbours |= self._touched - held
            self._touched = set()

    def _touching(self, geom: int) -> set[int]:
        pairs = self._owners[self._data.contact.geom]
        return set(pairs[(pairs == geom).any(axis=1)].ravel().tolist()) - {geom}
