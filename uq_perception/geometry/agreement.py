"""Whether camera info, depth, frame and table agree. Where they do not, the suspect is named.

The node's diagnostics, `doctor` and the commands all say what these checks say.
"""

import math
from dataclasses import dataclass

import numpy as np

from uq_perception.arrays import Array, Image
from uq_perception.geometry.camera import Camera, Plane
from uq_perception.geometry.depth_table import DepthTable
from uq_perception.geometry.known_plane import KnownPlane
from uq_perception.geometry.tabletop import Tabletop
from uq_perception.geometry.transforms import TransformError, TransformTree

ALIGN_DEPTH = "give depth that is aligned to colour (a RealSense needs align_depth.enable:=true)"
_CHECK_UNIT = "is its unit wrong? Publish integers in millimetres, or floats in metres"
_SAME_ASPECT = 0.02
_OFF_CENTRE = 0.1  # of the image's side; a real lens is within 0.075
_SHORTEST_FOCUS = 1 / 8  # of the image's width
_NEAREST_TABLE, _FURTHEST_TABLE = 0.07, 2.0  # metres; outside, depth's unit is off by a factor
_OTHER_UNIT = math.log(1.8)
_LEVEL, _STEEP = math.cos(math.radians(15)), math.cos(math.radians(30))
_OPTICAL_IN_BODY = np.array([[0, 0, 1], [-1, 0, 0], [0, -1, 0]])  # REP 103


@dataclass(frozen=True)
class TableReading:
    """The table in one frame; or, in `problem`, why depth or the camera's info was of no use."""

    table: Tabletop | None = None
    expects_depth: bool = False  # so that without it, the camera may be at any height
    problem: str = ""

    @classmethod
    def of(
        cls, image: Image, camera: Camera, depth: Array | None, plane: Plane | None = None
    ) -> "TableReading":
        """Depth wins over `plane`."""
        if problem := about_camera(camera, image):
            return cls(None, depth is not None or plane is not None, problem)
        camera = camera.resized(*image.shape[1::-1])
        if depth is not None and not (problem := about_alignment(depth, image)):
            table = DepthTable.of(camera, depth)
            if not (problem := about_table(table, plane)):
                return cls(table, expects_depth=True)
            if not about_table(table, None):  # then either of the two may be the wrong one
                plane = None
        return cls(KnownPlane(camera, plane, image) if plane else None, depth is not None, problem)

    @property
    def has_depth(self) -> bool:
        return self.measured is not None

    @property
    def measured(self) -> DepthTable | None:
        return self.table if isinstance(self.table, DepthTable) else None


NO_TABLE = TableReading()


def about_camera(camera: Camera, image: Image) -> str:
    size, cure = f"{camera.width}x{camera.height}", "so there are no poses"
    if not _is_shaped_like(image, camera.width, camera.height):
        return (
            f"camera_info is for {size} and the image is {image.shape[1]}x{image.shape[0]}, "
            f"{cure}; give this image's own camera_info"
        )
    off_centre = max(abs(camera.cx / camera.width - 0.5), abs(camera.cy / camera.height - 0.5))
    if off_centre > _OFF_CENTRE and not camera.is_cropped:
        return (
            f"camera_info puts the centre of a {size} image at {camera.cx:.0f}, {camera.cy:.0f}, "
            f"{cure}; its K seems to be for another resolution, so calibrate at this one, or "
            "state a crop in `roi`"
        )
    if min(camera.fx, camera.fy) < _SHORTEST_FOCUS * camera.width:
        return f"camera_info's focal length is {camera.fx:.3g}, {cure}; give it in pixels"
    return ""


def about_alignment(depth: Array, image: Image) -> str:
    if _is_shaped_like(image, *depth.shape[1::-1]):
        return ""
    return (
        f"the depth image is {depth.shape[1]}x{depth.shape[0]} and the colour image "
        f"{image.shape[1]}x{image.shape[0]}; {ALIGN_DEPTH}"
    )


def about_table(table: Tabletop | None, stated: Plane | None) -> str:
    if table is None:
        return "the depth image shows no table; is the camera too near, or blinded?"
    found = f"depth puts the table {table.plane.offset:.3g} m below the camera"
    if not _NEAREST_TABLE <= table.plane.offset <= _FURTHEST_TABLE:
        return f"{found}; {_CHECK_UNIT}"
    if stated and abs(math.log(table.plane.offset / stated.offset)) > _OTHER_UNIT:
        return f"{found}, and table_plane {stated.offset:.3g} m; correct that, or {_CHECK_UNIT}"
    return ""


def about_frame(up: Array, camera_pose: Array) -> str:
    """`up` is the table's normal as the image has it, and `camera_pose` is in a frame with z up."""
    upwards = camera_pose[2, :3]
    if upwards @ up > _STEEP or upwards @ _OPTICAL_IN_BODY @ up < _LEVEL:
        return ""
    return (
        "the image's frame_id is not an optical frame: the table is level only if x points ahead; "
        "stamp the images with a frame whose z points ahead, and whose y points down"
    )


def about_frame_in(tree: TransformTree, frame: str, time: float, reading: TableReading) -> str:
    """Against the robot's base (REP 105), where the tree links the two."""
    try:
        pose = tree.lookup("base_link", frame, time)
    except TransformError:
        return ""
    return about_frame(reading.table.plane.normal, pose) if reading.table else ""


def about_sizes(errors: Array) -> str:
    """`errors` are of a frame's objects that are known by their shape, as logarithms."""
    if len(errors) < 2 or np.abs(errors).min() < _OTHER_UNIT / 2:
        return ""
    return (
        "every object that looks known measures far from its size; check depth's unit, and the "
        "focal length in camera_info"
    )


def _is_shaped_like(image: Image, width: int, height: int) -> bool:
    return bool(abs(width / height * image.shape[0] / image.shape[1] - 1) <= _SAME_ASPECT)
