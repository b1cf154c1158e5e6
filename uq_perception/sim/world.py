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
from uq_perception.geometry.poses import to_quaternion
from uq_perception.robot.settings import BehaviourSettings
from uq_perception.robot.trajectory import Trajectory
from uq_perception.robot.youbot.kinematics import ARM_JOINTS, FINGER_JOINTS, MAX_SPEED
from uq_perception.sim import mjcf
from uq_perception.sim.controller import Controller, YouBotController
from uq_perception.sim.episode import Episode, Score, score_item, score_touches
from uq_perception.sim.flaws import FlawedCamera
from uq_perception.sim.touches import Touches

JOINTS = ARM_JOINTS + FINGER_JOINTS
_ARM, _FINGERS = slice(len(ARM_JOINTS)), slice(len(ARM_JOINTS), len(JOINTS))

_CONTROL_PERIOD = 0.02  # seconds
_STILL = 0.003  # radians a second
_DEPTH_NOISE = 0.0006  # metres
_DEPTH_HOLES = 0.01  # of the pixels
_NOISE_FIELDS = 3
_SPECKLE = np.ones((5, 5), np.uint8)
_SHADOW_DEPTH = 0.25
_FINGER_SPEED = 0.05  # metres a second
_SQUEEZE = 0.0075  # metres of a finger's spring, past which its motor stalls
_STORE = (-2.0, 0.0, 0.0)  # where unloaded objects are put, on the floor


class World:
    def __init__(self, episode: Episode, controller: Controller | None = None) -> None:
        """Without a `controller`, the arm is a stock youBot's."""
        self.episode, self.controller = episode, controller or YouBotController()
        self.top_speed = 0.0  # that the controller has commanded of any joint
        self.finger_steps = np.zeros(len(FINGER_JOINTS))  # metres, as their motors count them
        self._model = mujoco.MjModel.from_xml_string(*mjcf.build_model(episode))
        self._data = mujoco.MjData(self._model)
        self._renderer = mujoco.Renderer(self._model, mjcf.CAMERA.height, mjcf.CAMERA.width)
        self._rng = np.random.default_rng(episode.look)
        shape = (_NOISE_FIELDS, mjcf.CAMERA.height, mjcf.CAMERA.width)
        self._noise = self._rng.standard_normal(shape, np.float32)
        self._finger_targets, self._speed = self.finger_steps.copy(), 0.0
        self._touches = Touches()
        self._items = [self._model.body(f"item{i}").geomadr[0] for i in range(len(episode.items))]
        self._owners = np.arange(self._model.ngeom)  # an item is known by its first geom
        for first in self._items:
            self._owners[self._model.geom_bodyid == self._model.geom_bodyid[first]] = first
        self._fingers = [self._model.geom(name).id for name in FINGER_JOINTS]
        self._palm = self._model.geom("palm").id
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
    def arm_joints(self) -> Array:
        return self.positions[_ARM]

    @property
    def arm_is_still(self) -> bool:
        return max(self._speed, np.abs(self._data.qvel[_ARM]).max()) < _STILL

    @property
    def fingers_are_busy(self) -> bool:
        return bool((self.finger_steps != self._finger_targets).any())

    @property
    def is_closing(self) -> bool:
        """Or closed."""
        return not self._finger_targets.any()

    def teleport(self, joints: Array) -> None:
        self._data.qpos[: len(joints)] = self._data.ctrl[: len(joints)] = joints
        mujoco.mj_forward(self._model, self._data)
        self._past.clear()
        self._remember()

    def hold(self, item: int, pose: Array) -> None:
        """Puts an item's centre at this 4 x 4 pose, as a person's hand would."""
        x, y, z, w = to_quaternion(pose[:3, :3])
        joint = self._data.joint(self._model.body(f"item{item}").jntadr[0])
        joint.qpos[:], joint.qvel[:] = (*pose[:3, 3], w, x, y, z), 0
        self.teleport(self.arm_joints)

    def follow(self, trajectory: Trajectory) -> None:
        self.controller.follow(trajectory, self.time, self._data.ctrl[_ARM].copy())

    def move_fingers(self, names: Sequence[str], position: float) -> None:
        self._finger_targets[list(map(FINGER_JOINTS.index, names))] = position

    def unload_tray(self) -> None:
        for geom in self._touching(self._model.geom("tray").id) & set(self._items):
            self._unloaded.add(geom)
            joint = self._data.joint(self._model.body_jntadr[self._model.geom_bodyid[geom]])
            joint.qpos[:3] = np.add(_STORE, (0, 0.3 * len(self._unloaded), 0))

    def advance(self, seconds: float) -> None:
        for _ in range(round(seconds / _CONTROL_PERIOD)):
            self._drive_arm()
            self._drive_fingers()
            mujoco.mj_step(
                self._model, self._data, round(_CONTROL_PERIOD / self._model.opt.timestep)
            )
            self._remember()
            self._note_touches()

    def photograph(self) -> tuple[Image, Array | None]:
        """RGB; and from the wrist, depth as uint16 millimetres with 0 for a hole."""
        data, (positions, speed) = self._data, self._past[0]
        if self._camera:
            data = copy.copy(data)
            data.qpos[:] = positions
            mujoco.mj_fwdPosition(self._model, data)
        grain, error, holes = np.roll(self._noise, self._rng.integers(self._noise.size))
        if self.episode.stand is not None:
            assert self._camera, "a camera on a stand has flaws"
            return self._camera.colour(self._render("stand", data), 0, grain), None
        colour = self._render("wrist", data)
        self._renderer.enable_depth_rendering()
        depth = self._renderer.render()
        self._renderer.disable_depth_rendering()
        if self._camera:
            colour = self._camera.colour(colour, speed * mjcf.CAMERA.fx, grain)
            depth = self._camera.depth(depth, self._shiny_pixels())
            return colour, np.rint(depth * 1000).astype(np.uint16)
        colour = (colour + (1.5 * grain)[..., None]).clip(0, 255).astype(np.uint8)
        millimetres = np.rint((depth + _DEPTH_NOISE * error) * 1000).astype(np.uint16)
        millimetres[np.abs(holes) < _DEPTH_HOLES * np.sqrt(np.pi / 2)] = 0
        return colour, millimetres

    def items_in_view(self) -> Array:
        """For each pixel of the last photograph, its item's number from 1 on, or else 0."""
        numbers = np.zeros(self._model.ngeom + 1, np.uint8)
        numbers[self._items] = range(1, len(self._items) + 1)
        return np.asarray(np.append(numbers[self._owners], np.uint8(0))[self._geoms_in_view()])

    def spectate(self) -> Image:
        return self._render("spectator", self._data)

    def score(self) -> Score:
        on_table, on_tray = (self._touching(self._model.geom(n).id) for n in ("table", "tray"))
        on_tray |= self._unloaded
        total = score_touches(self._touches.count)
        for geom, item in zip(self._items, self.episode.items, strict=True):
            lost = geom not in on_table | on_tray
            total += score_item(item, geom in self._touches.grasped, geom in on_tray, lost)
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
        is_shiny = np.append(self._model.geom_matid == self._model.material("shiny").id, False)
        return np.asarray(is_shiny[self._geoms_in_view()])

    def _geoms_in_view(self) -> Array:
        """For each pixel of the scene that was last rendered; -1 where there is none."""
        self._renderer.enable_segmentation_rendering()
        geoms = self._renderer.render()[..., 0]
        self._renderer.disable_segmentation_rendering()
        return np.asarray(geoms)

    def _remember(self) -> None:
        speed = float(np.abs(self._data.qvel[: len(ARM_JOINTS)]).max())
        self._past.append((self._data.qpos.copy(), speed))

    def _drive_arm(self) -> None:
        setpoint = self._data.ctrl[_ARM]
        speeds = self.controller.speeds(self.time, _CONTROL_PERIOD, self._data.qpos[_ARM], setpoint)
        self._speed = float(np.abs(speeds).max())
        self.top_speed = max(self.top_speed, self._speed)
        setpoint += speeds.clip(-MAX_SPEED, MAX_SPEED) * _CONTROL_PERIOD

    def _drive_fingers(self) -> None:
        """The youBot's are steppers: where they stall, they lose steps and count on."""
        most, before = _FINGER_SPEED * _CONTROL_PERIOD, self.finger_steps
        self.finger_steps = self._finger_targets.clip(before - most, before + most)
        if not isinstance(self.controller, YouBotController):
            self._data.ctrl[_FINGERS] = self.finger_steps
            return
        stalled = np.maximum(self._data.qpos[_FINGERS] - _SQUEEZE, 0)
        setpoint = self._data.ctrl[_FINGERS] + self.finger_steps - before
        self._data.ctrl[_FINGERS] = setpoint.clip(stalled, mjcf.GRIPPER_STROKE)

    def _note_touches(self) -> None:
        left, right, palm = (
            self._touching(geom).intersection(self._items) for geom in (*self._fingers, self._palm)
        )
        met = left | right | palm
        contacts = met.union(*map(self._touching, met)).intersection(self._items)
        self._touches.note(contacts, left & right, self.is_closing)

    def _touching(self, geom: int) -> set[int]:
        pairs = self._owners[self._data.contact.geom]
        return set(pairs[(pairs == geom).any(axis=1)].ravel().tolist()) - {geom}
