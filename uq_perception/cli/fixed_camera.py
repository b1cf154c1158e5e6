import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeVar

import numpy as np

from uq_perception.arrays import Array, Image
from uq_perception.cli import board_options
from uq_perception.cli import options as shared
from uq_perception.errors import UQError
from uq_perception.geometry.agreement import about_camera
from uq_perception.geometry.camera import Camera
from uq_perception.geometry.poses import to_quaternion
from uq_perception.geometry.rig import lens_values
from uq_perception.io.files import atomic_file
from uq_perception.io.images import list_images, read_image, write_image
from uq_perception.io.outputs import check_writable
from uq_perception.io.recordings.topics import camera_topics
from uq_perception.io.text import validated
from uq_perception.perception.knocks import reference_png
from uq_perception.perception.settings import Settings
from uq_perception.robot.board import NUMBERED, find_crossings
from uq_perception.robot.fixed_camera import Measurement, Place, about_touches, measure
from uq_perception.robot.lens import FEWEST_VIEWS, calibrate_lens
from uq_perception.ros.parameter_files import EditedFile

if TYPE_CHECKING:
    from uq_perception.ros.tools.cell_link import CellLink

_LENS_VIEWS, _PLACES = 9, 3
_SPOTS = (
    "in the middle",
    "at the top left",
    "at the top right",
    "at the bottom right",
    "at the bottom left",
    "at the top",
    "at the right",
    "at the bottom",
    "at the left",
)
_SHEET = 2.2  # by so much the printed sheet is larger than its numbered crossings

T = TypeVar("T")


class _View(NamedTuple):
    image: Image
    pixels: Array


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "photos",
        metavar="PHOTO",
        type=Path,
        nargs="*",
        help="of the board flat on the table, one for each place (default: the live camera)",
    )
    parser.add_argument(
        "--out",
        metavar="YAML",
        type=Path,
        default=Path("cell.yaml"),
        help="the parameter file to write or to update (default: cell.yaml)",
    )
    parser.add_argument(
        "--topic", default="/image_raw", help="the image topic (default: /image_raw)"
    )
    parser.add_argument(
        "--frame", default="base_link", help="the robot's frame (default: base_link)"
    )
    parser.add_argument(
        "--tool-frame", metavar="FRAME", help="read each touch from /tf (default: you type it)"
    )
    parser.add_argument(
        "--tool-mm",
        metavar="MM",
        type=float,
        default=0.0,
        help="from that frame to the tip that touches, along its z",
    )
    parser.add_argument(
        "--places",
        metavar="N",
        type=shared.at_least(1),
        help=f"at how many places you lay the board and touch it (default: {_PLACES})",
    )
    lens = parser.add_mutually_exclusive_group()
    lens.add_argument(
        "--lens-views",
        metavar="N",
        type=shared.at_least(FEWEST_VIEWS),
        help=f"calibrate the lens from so many views (default: {_LENS_VIEWS}, if it is not known)",
    )
    lens.add_argument("--lens-photos", metavar="DIR", type=Path, help="or from these photos")
    board_options.add_arguments(parser)
    shared.add_json(parser)


def run(options: Namespace) -> None:
    if options.board:
        board_options.write_board(options.board)
        return
    square_mm, file = board_options.square_mm(options), EditedFile(options.out, "uq_perception")
    check_writable(options.out.parent)
    if options.photos and (options.tool_frame or options.lens_views or options.places):
        raise UQError("--tool-frame, --places and --lens-views need the live camera; give no photo")
    if not options.frame.strip():
        raise UQError("--frame is empty; name the robot's frame, such as base_link")
    if options.tool_mm and not options.tool_frame:
        raise UQError("--tool-mm goes with --tool-frame; type the place of the tip itself")
    with ExitStack() as stack:
        link = None if options.photos else stack.enter_context(_live(options))
        camera, places, views = _lens(options, link, file), [], []
        for view in _on_the_table(options, link):
            views.append(view)
            places.append(Place(view.pixels, _touches(options, link, square_mm)))
    camera = _fitted(camera, [view.image for view in views])
    measured = measure(places, camera, square_mm)
    if len(places) < 2:
        _say("Warning: with one place, a wrong start of the touches turns the axes unnoticed.")
    _report(options, measured, _save(options, file, measured, views[-1]))


def _live(options: Namespace) -> "AbstractContextManager[CellLink]":
    from uq_perception.ros.tools.cell_link import cell_link  # only a live camera needs ROS

    return cell_link(camera_topics(options.topic), bool(options.tool_frame))


def _lens(options: Namespace, link: "CellLink | None", file: EditedFile) -> Camera:
    if options.lens_photos:
        return _calibrated(list(_usable(list_images(options.lens_photos))))
    earlier = validated(Settings, {"lens": file.values.get("lens", ())}, options.out).rig.lens
    if not options.lens_views and (known := earlier or (link and link.camera)):
        _say(f"The lens is that of {options.out if earlier else 'camera_info'}.")
        return known
    if not link:
        raise UQError(
            "photos have no camera info; add --lens-photos, with the board tilted in each"
        )
    views: list[_View] = []
    while True:
        spot = _SPOTS[len(views) % len(_SPOTS)]
        question = f"Lens, view {len(views) + 1}: hold the board tilted, {spot} of the picture."
        views.append(_until_answered(question, lambda _: _view_of(link.picture().decode())))
        if len(views) >= (options.lens_views or _LENS_VIEWS):
            try:
                return _calibrated(views)
            except UQError as error:
                _say(f"Not yet: {error}.")


def _calibrated(views: Sequence[_View]) -> Camera:
    sizes = {view.image.shape[1::-1] for view in views}
    if len(sizes) > 1:
        raise UQError("the lens's photos differ in size; take all with one camera and setting")
    camera, misfit = calibrate_lens([view.pixels for view in views], *max(sizes, default=(0, 0)))
    _say(f"The lens fits {len(views)} views within {misfit:.2f} pixels.")
    return camera


def _fitted(camera: Camera, images: Sequence[Image]) -> Camera:
    for image in images:
        if image.shape != images[0].shape:
            raise UQError("the photos differ in size; take all with one camera and setting")
        if problem := about_camera(camera, image):
            raise UQError(f"{problem}, or calibrate the lens again")
    return camera.resized(*images[0].shape[1::-1])


def _on_the_table(options: Namespace, link: "CellLink | None") -> Iterator[_View]:
    views = [_view_of(read_image(path), path) for path in options.photos]
    for path, view in zip(options.photos, views, strict=True):
        _say(f"{path}:")
        yield view
    count = options.places or _PLACES
    for number in range(1, 1 + count) if link else ():
        assert link
        where = "at an edge of the work area" if number == 1 else "far from its earlier places"
        question = f"Place {number} of {count}: tape the board flat {where}."
        question += " Move the arm away."
        yield _until_answered(question, lambda _: _view_of(link.picture().decode()))


def _touches(options: Namespace, link: "CellLink | None", square_mm: float) -> Array:
    def position(typed: str) -> Array:
        if link and options.tool_frame and not typed:
            pose = link.tool_pose(options.frame, options.tool_frame)
            return np.asarray(pose[:3, 3] + pose[:3, 2] * options.tool_mm / 1000)
        with suppress(ValueError):
            values = np.array(typed.replace(",", " ").replace(";", " ").split(), float)
            if len(values) == 3 and np.isfinite(values).all():
                return values / 1000
        raise UQError("that is not three numbers, as in 312.5 -40 12")

    how = "" if options.tool_frame else f" Type x y z in millimetres, in {options.frame}."
    while True:
        questions = (f"Touch crossing {n + 1}.{how}" for n in range(len(NUMBERED)))
        touches = np.array([_until_answered(question, position) for question in questions])
        if not (problem := about_touches(touches, square_mm)):
            return touches
        _say(f"Again: {problem}.")


def _until_answered(question: str, read: Callable[[str], T]) -> T:
    """A slip costs one step, and not the work so far."""
    while True:
        print(f"{question} [Enter] ", end="", file=sys.stderr, flush=True)
        if not (line := sys.stdin.readline()):
            raise UQError("the input ended before the last step, so nothing was written")
        try:
            return read(line.strip())
        except UQError as error:
            _say(f"Again: {error}.")


def _usable(paths: Sequence[Path]) -> Iterator[_View]:
    for path in paths:
        try:
            yield _view_of(read_image(path), path)
        except UQError as error:
            _say(f"Left out: {error}.")


def _view_of(image: Image, name: object = "the picture") -> _View:
    if (pixels := find_crossings(image)) is None:
        raise UQError(f"{name} does not show the whole board; bring it into view, out of glare")
    return _View(image, pixels)


def _save(options: Namespace, file: EditedFile, measured: Measurement, last: _View) -> Path:
    """Returns the picture to look at."""
    axes, view = (options.out.resolve().with_suffix(x) for x in (".axes.jpg", ".view.png"))
    write_image(axes, measured.drawn_on(last.image))
    middle = last.pixels.mean(axis=0)
    with atomic_file(view) as scratch:
        scratch.write_bytes(
            reference_png(last.image, middle + _SHEET * (last.pixels[NUMBERED] - middle))
        )
    file.save(
        {
            "lens": lens_values(measured.camera),
            "table_plane": (*measured.plane.normal, measured.plane.offset),
            "target_frame": options.frame,
            "camera_pose": (*measured.pose[:3, 3], *to_quaternion(measured.pose[:3, :3])),
            "camera_view": str(view) if file.values.get("camera_view") != "" else "",
        }
    )
    return options.out.with_suffix(".axes.jpg")


def _report(options: Namespace, measured: Measurement, picture: Path) -> None:
    scatter, doubt, height = 1000 * np.array(
        [measured.scatter, measured.doubt, measured.table_height]
    )
    x, y, z = (1000 * measured.pose[:3, 3]).tolist()
    if options.json:
        figures = {"scatter_mm": scatter, "error_mm": doubt, "table_z_mm": height}
        shared.print_json({"out": str(options.out), "camera_mm": [x, y, z], **figures})
        return
    print(
        f"{len(measured.touches)} touches agree with the picture within {scatter:.1f} mm. Near the "
        f"corners of the view, expect {doubt:.1f} mm.\n"
        f"In {options.frame}, the camera is at {x:.0f}, {y:.0f}, {z:.0f} mm, and the table at "
        f"z = {height:.0f} mm.\nWrote {options.out}. Check the robot's axes in {picture}."
    )


def _say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)
