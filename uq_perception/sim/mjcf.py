"""Writes an episode as a MuJoCo model. The origin is the arm's base plate."""

from collections.abc import Iterable
from dataclasses import replace

import cv2
import numpy as np

from uq_perception.arrays import Array, Image, Rng
from uq_perception.geometry.poses import to_quaternion, transform
from uq_perception.robot.youbot import kinematics
from uq_perception.sim.episode import FLOOR, Episode, Item
from uq_perception.sim.flaws import CAMERA, Flaws
from uq_perception.sim.solids import Part, Solid, mesh_of
from uq_perception.synthesis import textures

TRAY_TOP = -0.02
_DENSITY = 1500  # kg a cubic metre
GRIPPER_STROKE = 0.035
CAMERA_MOUNT = (0.06, 0.0, 0.0, -0.353553, 0.353553, -0.612372, 0.612372)

_RINGS_A_PIECE = 5  # of a loft, which is touched as a chain of convex pieces
_MESHED = ("turned", "loft")
_ORANGE, _DARK = 'rgba=".95 .42 .05 1"', 'rgba=".13 .13 .14 1"'
_SURFACES = (  # darkest and lightest colour, and how far the grain is drawn out
    ((165, 125, 85), (215, 185, 140), 12.0),  # wood
    ((30, 75, 25), (95, 150, 60), 1.0),  # grass
    ((70, 60, 85), (135, 115, 130), 2.0),  # rug
    ((200, 200, 198), (222, 222, 220), 1.0),  # laminate
    ((75, 95, 135), (95, 115, 155), 1.0),  # mat
)
SURFACES = len(_SURFACES) + 1  # the last is foil. An episode's `look` chooses among them in turn


def build_model(episode: Episode) -> tuple[str, dict[str, bytes]]:
    """The XML, and the files that it names."""
    rng = np.random.default_rng(episode.look)
    surface = cv2.imencode(".png", _surface(episode.look, rng)[..., ::-1])[1].tobytes()
    light = rng.uniform(0.4, 0.65) * rng.uniform(0.92, 1, 3)
    parts = [part for item in episode.items for part in item.solid.parts if part.shape in _MESHED]
    meshes = dict.fromkeys([*parts, *(piece for part in parts for piece in _pieces(part))])
    names = {part: f"mesh{index}" for index, part in enumerate(meshes)}
    items = (_item(row, item, names, episode.table_top) for row, item in enumerate(episode.items))
    xml = f"""
<mujoco model="workstation">
  <compiler angle="radian"/>
  <option timestep="0.004" integrator="implicitfast" cone="elliptic" impratio="10"/>
  <visual>
    <global offwidth="{CAMERA.width}" offheight="{CAMERA.height}"/>
    <quality shadowsize="1024" offsamples="0" numslices="16" numstacks="8"/>
    <headlight ambient="{_text([rng.uniform(0.3, 0.45)] * 3)}" diffuse=".2 .2 .2" specular="0 0 0"/>
    <map znear="0.02" zfar="8"/>
  </visual>
  <statistic extent="0.7" center="0.1 0 0"/>
  <default>
    <geom contype="0" conaffinity="0" density="0"/>
    <default class="solid">
      <geom conaffinity="1" condim="4" friction="1.2 0.02 0.001" solref="0.01 1"/>
      <default class="rest"><geom contype="1" conaffinity="0" group="3"/></default>
      <default class="body"><geom contype="2" conaffinity="2" group="3"/></default>
      <default class="hand"><geom contype="3" conaffinity="0"/></default>
    </default>
  </default>
  <asset>
    <texture name="surface" type="2d" file="surface.png"/>
    <material name="surface" texture="surface" specular="0.05"/>
    <material name="matt" specular="0.1" shininess="0.2"/>
    <material name="shiny" specular="0.45" shininess="0.5"/>
    {"".join(_mesh(name, part) for part, name in names.items())}
  </asset>
  <worldbody>
    <light directional="true" pos="0.1 0 1" dir="{_text([*rng.uniform(-0.5, 0.5, 2), -1])}"
           diffuse="{_text(light)}"/>
    <camera name="spectator" pos="0.66 -0.5 0.56"
            xyaxes="0.68 0.73 0 -0.4 0.375 0.835" fovy="44"/>
    <geom class="solid" type="plane" size="4 4 1" pos="0 0 {FLOOR - 0.002}" rgba=".8 .82 .85 1"/>
    <geom name="table" class="solid" type="box" size="0.22 0.42 0.05"
          pos="0.285 0 {episode.table_top - 0.05}" material="surface"/>
    {_camera("stand", episode.stand) if episode.stand is not None else ""}
    {_platform()}
    {_arm(episode.flaws)}
    {"".join(items)}
  </worldbody>
  <equality>
    <joint joint1="{kinematics.FINGER_JOINTS[0]}" joint2="{kinematics.FINGER_JOINTS[1]}"/>
  </equality>
  <actuator>
    {"".join(f'<position joint="{name}" kp="600" kv="30"/>' for name in kinematics.ARM_JOINTS)}
    {"".join(_finger_motor(name) for name in kinematics.FINGER_JOINTS)}
  </actuator>
</mujoco>"""
    return xml, {"surface.png": surface}


def _text(values: Iterable[float]) -> str:
    return " ".join(f"{value:.5g}" for value in values)


def _surface(look: int, rng: Rng) -> Image:
    kind = look % SURFACES
    if kind == len(_SURFACES):  # foil
        grey = textures.crumpled(rng, 512).mean(axis=2, keepdims=True)
        return textures.to_uint8((grey - grey.mean() + 165).repeat(3, axis=2))
    dark, light, stretch = _SURFACES[kind]
    grain = 0.5 + 0.2 * textures.fractal(rng, 512, stretch) + rng.normal(0, 0.1, (512, 512))
    return textures.to_uint8(dark + grain[..., None] * (np.array(light) - dark))


def _platform() -> str:
    wheels = "".join(
        f'<geom type="cylinder" size=".047 .02" pos="{x} {y} -.093" zaxis="0 1 0" {_DARK}/>'
        for x in (0.005, -0.42)
        for y in (-0.17, 0.17)
    )
    return f"""{wheels}
    <geom type="box" size=".27 .145 .035" pos="-.21 0 -.08" {_ORANGE}/>
    <geom type="cylinder" size=".055 .023" pos="0 0 -.023" {_DARK}/>
    <geom name="tray" class="solid" type="box" size=".125 .28 .006" pos="-.19 0 {TRAY_TOP - 0.006}"
          rgba=".55 .58 .62 1"/>
    <geom type="box" size=".1 .1 .008" pos="-.19 0 -.04" {_DARK}/>"""


def _place(camera: Array) -> str:
    x, y, z, w = to_quaternion(camera[:3, :3] * [1, -1, -1])  # MuJoCo's cameras look along -z
    return f'pos="{_text(camera[:3, 3])}" quat="{_text([w, x, y, z])}"'


def _camera(name: str, pose: Array) -> str:
    field_of_view = np.degrees(2 * np.arctan(CAMERA.height / 2 / CAMERA.fy))
    return f'<camera name="{name}" {_place(pose)} fovy="{field_of_view:.4f}"/>'


def _arm(flaws: Flaws | None) -> str:
    mount, offsets = transform(*CAMERA_MOUNT), kinematics.OFFSETS
    if flaws:
        mount, offsets = mount @ flaws.mount_error, offsets + flaws.joint_offsets
    hinge = f'<geom type="cylinder" size="{{}} {{}}" zaxis="0 1 0" {_DARK}/>'
    limb = f'<geom type="capsule" size="{{}}" fromto="0 0 0 0 0 {{}}" {_ORANGE}/>'
    shapes = [
        f'<geom type="cylinder" size=".045 .03" pos="0 0 -.02" {_ORANGE}/>',
        hinge.format(0.032, 0.04) + limb.format(0.028, 0.155),
        hinge.format(0.029, 0.035) + limb.format(0.025, 0.135),
        hinge.format(0.026, 0.031) + limb.format(0.023, 0.1),
        f"""<geom name="palm" class="hand" type="box"
              size=".016 .042 .023" pos="0 0 .023" {_DARK}/>
        {_camera("wrist", mount)}
        <body {_place(mount)} gravcomp="1">
          <geom type="box" size=".045 .012 .012" pos="0 0 .014" rgba=".75 .76 .78 1"/>
        </body>
        <geom type="box" size=".025 .01 .003" pos=".025 0 0" {_DARK}/>
        {"".join(map(_finger, kinematics.FINGER_JOINTS, (1, -1)))}""",
    ]
    links = "".join(
        f"""<body pos="{_text(kinematics.ORIGINS[i])}" gravcomp="1"
              axisangle="{_text([*kinematics.AXES[i], offsets[i]])}">
        <inertial mass="0.7" pos="0 0 0.04" diaginertia="0.002 0.002 0.001"/>
        <joint name="{name}" axis="{_text(kinematics.AXES[i] * kinematics.SIGNS[i])}" armature="0.2"
               range="{_text(kinematics.END_STOPS[:, i])}"/>{shapes[i]}"""
        for i, name in enumerate(kinematics.ARM_JOINTS)
    )
    base = f'<geom type="cylinder" size=".05 .024" pos=".024 0 .024" {_ORANGE}/>'
    return base + links + "</body>" * len(shapes)


def _finger(name: str, side: int) -> str:
    return f"""<body pos="0 0 0.046" gravcomp="1">
      <joint name="{name}" type="slide" axis="0 {side} 0" range="-0.001 {GRIPPER_STROKE + 0.001}"
             armature="0.5" damping="20"/>
      <geom name="{name}" class="hand" type="box"
            size=".008 .0025 .0275" mass="0.03"
            pos="0 {side * 0.0025} .0275" rgba=".8 .8 .82 1"/>
    </body>"""


def _finger_motor(name: str) -> str:
    return f'<position joint="{name}" kp="2000" kv="40" forcerange="-15 15"/>'


def _mesh(name: str, part: Part) -> str:
    vertices, triangles = mesh_of(part)
    faces = " ".join(map(str, triangles.ravel()))
    return (
        f'<mesh name="{name}" inertia="shell" vertex="{_text(vertices.ravel())}" face="{faces}"/>'
    )


def _contact_shapes(part: Part, solid: Solid, meshes: dict[Part, str]) -> list[str]:
    """MuJoCo's are convex. All but a loft's have the part's outline and the solid's height."""
    centre, (*_, height) = solid.bounds
    position, size = np.divide(part.centre, 1000) - centre, np.divide(part.size, 2000)
    if part.shape == "loft":
        return [f'type="mesh" mesh="{meshes[p]}" pos="{_text(position)}"' for p in _pieces(part)]
    position[2], size[2] = 0, height / 2
    is_round = part.shape == "turned" and not part.lying and part.sides > 4
    kind, size = ("cylinder", size[1:]) if is_round else ("box", size)
    return [f'type="{kind}" size="{_text(size)}" pos="{_text(position)}"']


def _pieces(part: Part) -> list[Part]:
    starts = range(0, len(part.rings) - 1, _RINGS_A_PIECE)
    return [replace(part, rings=part.rings[at : at + _RINGS_A_PIECE + 1]) for at in starts]


def _item(index: int, item: Item, meshes: dict[Part, str], table_top: float) -> str:
    """The hand meets its parts. It rests on the box around them, so that it does not roll."""
    centre, size = item.solid.bounds
    material = "shiny" if item.solid.shiny else "matt"
    geoms = []
    for part in item.solid.parts:
        shape = f'type="{part.shape}" size="{_text(np.array(part.size) / 2000)}"'
        if part in meshes:
            shape = f'type="mesh" mesh="{meshes[part]}"'
        position = _text(np.array(part.centre) / 1000 - centre)
        colour = _text([*part.colour, 1])
        geoms.append(f'<geom {shape} pos="{position}" material="{material}" rgba="{colour}"/>')
    # A loft's pieces are hollow meshes, so its mass is that of its box.
    is_loft = any(part.shape == "loft" for part in item.solid.parts)
    geoms += [
        f'<geom class="body" {shape} density="{_DENSITY * (not is_loft)}"/>'
        for part in item.solid.parts
        for shape in _contact_shapes(part, item.solid, meshes)
    ]
    rest = f'type="box" size="{_text(size / 2)}" density="{_DENSITY * is_loft}"'
    geoms.append(f'<geom class="rest" {rest}/>')
    return f"""<body name="item{index}" euler="0 0 {item.yaw}"
          pos="{_text([item.x, item.y, table_top + size[2] / 2])}">
      <freejoint/>{"".join(geoms)}
    </body>"""
