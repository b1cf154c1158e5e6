"""Sizes and poses through any lens, and the suspect where the camera's parts disagree."""

from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from uq_perception.errors import FrameError
from uq_perception.geometry.agreement import TableReading, about_frame
from uq_perception.geometry.box import Box
from uq_perception.geometry.camera import Camera, Plane
from uq_perception.io.camera_info import camera_of, info_for

WIDTH, HEIGHT, TABLE, THICKNESS = 1280, 960, 0.25, 0.012
BARREL = (0.55, 0.04, 0.0, 0.0, 0.001, 0.88, 0.16, 0.008)
LENSES = {
    "pinhole": ("plumb_bob", (0.0,) * 5),
    "four": ("plumb_bob", (-0.06, 0.004, 0.001, -0.001)),
    "five": ("plumb_bob", (-0.12, 0.03, 0.0005, 0.0005, -0.002)),
    "rational": ("rational_polynomial", BARREL),
    "prism": ("rational_polynomial", (*BARREL, 0.002, 0.0, -0.002, 0.0)),
    "tilted": ("rational_polynomial", (*BARREL, 0.0, 0.0, 0.0, 0.0, 0.01, -0.01)),
    "fisheye": ("equidistant", (-0.02, 0.01, -0.003, 0.0005)),
    "ideal fisheye": ("equidistant", (0.0,) * 4),
}
IMAGE = np.zeros((HEIGHT, WIDTH, 3), np.uint8)


def info(model="plumb_bob", d=(), focal=900.0, centre=(639.5, 479.5), p_focal=0.0, **changes):
    k = [focal, 0, centre[0], 0, focal, centre[1], 0, 0, 1]
    p = [p_focal, 0, centre[0], 0, 0, p_focal, centre[1], 0, 0, 0, 1, 0]
    roi = SimpleNamespace(x_offset=0, y_offset=0, width=0, height=0)
    fields = {"header": None, "width": WIDTH, "height": HEIGHT, "roi": roi, "k": k, "p": p}
    return SimpleNamespace(**fields | changes, distortion_model=model, d=d)


def seen(points, message):
    """By OpenCV alone, so that the rendering owes nothing to our camera."""
    project = cv2.fisheye if message.distortion_model == "equidistant" else cv2
    lens = np.reshape(message.k, (3, 3)).astype(float), np.array(message.d)
    return project.projectPoints(points[:, None], np.zeros(3), np.zeros(3), *lens)[0][:, 0]


def lens_with(name, degrees):
    """The field of view is that across the image's width."""
    edge = np.array([[np.tan(np.radians(degrees / 2)), 0, 1]])
    return info(*LENSES[name], focal=WIDTH / 2 / seen(edge, info(*LENSES[name], 1.0, (0, 0)))[0, 0])


def rendered(message, centre, sides, yaw):
    """A slab's top, as depth and as its outline."""
    around = np.concatenate(
        [
            np.linspace(a, b, 30)
            for a, b in zip(
                *[np.roll(Box(-1, -1, 2, 2).corners, n, 0) for n in (0, -1)], strict=True
            )
        ]
    )
    flat = around * sides / 2 @ Rotation.from_euler("z", yaw).as_matrix()[:2, :2].T + centre
    rim = seen(np.c_[flat, np.full(len(flat), TABLE - THICKNESS)], message)
    fine = np.zeros((4 * HEIGHT, 4 * WIDTH), np.uint8)
    cv2.fillPoly(fine, [np.int32(np.round((4 * rim + 1.5) * 16))], 255, shift=4)
    top = cv2.resize(fine, (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA) > 127
    return np.float32(TABLE - THICKNESS * top), np.float32(rim + 0.5)


def test_a_parts_size_is_right_within_3_percent_and_its_place_within_2_mm():
    has_pose = []

    @settings(max_examples=48)
    @given(
        st.sampled_from(sorted(LENSES)),
        st.sampled_from([60, 90, 120]),
        st.tuples(st.floats(-0.85, 0.85), st.floats(-0.6, 0.6)),
        st.tuples(st.floats(0.07, 0.12), st.floats(0.045, 0.06)),
        st.floats(0, np.pi),
    )
    def check(name, degrees, place, sides, yaw):
        message, sides = lens_with(name, degrees), np.array(sides)
        centre = np.array(place) * TABLE * np.tan(np.radians(degrees / 2))
        depth, rim = rendered(message, centre, sides, yaw)
        box, table = Box.enclosing(rim), TableReading.of(IMAGE, camera_of(message), depth).table
        if box.is_cut_off(IMAGE):
            return
        placement, _ = table.locate(IMAGE, box, rim)
        has_pose.append(placement is not None)
        if placement:
            assert placement.size == pytest.approx((*sides, THICKNESS), rel=0.03)
            assert np.linalg.norm(placement.position - [*centre, TABLE - THICKNESS / 2]) < 0.002

    check()
    assert len(has_pose) > 30 and np.mean(has_pose) >= 0.95


@pytest.mark.parametrize("name", LENSES)
def test_the_scale_of_a_small_part_is_the_same_anywhere_in_the_frame(name):
    message, angles = lens_with(name, 110), np.linspace(0, 2 * np.pi, 40, endpoint=False)
    table = TableReading.of(IMAGE, camera_of(message), None, Plane.of(0, 0, -1, TABLE)).table
    for centre in ((0, 0), (0.15, 0.05), (-0.27, -0.12)):
        ring = centre + 0.02 * np.c_[np.cos(angles), np.sin(angles)]
        rim = seen(np.c_[ring, np.full(40, TABLE)], message) + 0.5
        pixels = np.hypot(*cv2.minAreaRect(np.float32(rim))[1])
        diagonal = pixels * table.metres_per_pixel(Box.enclosing(rim), rim)
        assert diagonal == pytest.approx(0.04 * 2**0.5, rel=0.03)


@pytest.mark.parametrize("topic", ["/cam/image_rect_color", "/zed/rgb/image_rect/compressed"])
def test_a_rectified_image_is_not_undistorted_again(topic):
    message = info(*LENSES["rational"], p_focal=700.0)
    assert camera_of(info_for(topic, message)) == Camera(WIDTH, HEIGHT, 700, 700, 639.5, 479.5)
    assert info_for("/correct/image_raw", message) is message


@pytest.mark.parametrize("ending", ["", "/compressed"])
def test_the_distortion_of_a_d405_is_applied_whatever_its_topic_says(ending):
    message = info("plumb_bob", (-0.052, 0.056, -0.0008, 0.0014, -0.019))
    camera = camera_of(info_for(f"/camera/camera/color/image_rect_raw{ending}", message))
    assert camera.distortion == tuple(message.d)


@pytest.mark.parametrize("d", [(-0.1, 0.0), (0.0, 0.0, 0.0, 0.0, 0.0, 0.0)])
def test_a_lens_that_we_do_not_know_is_refused_unless_it_does_not_distort(d):
    if not any(d):
        assert not camera_of(info("double_sphere", d)).distortion
    else:
        with pytest.raises(FrameError, match="distortion, 'double_sphere'"):
            camera_of(info("double_sphere", d))


def test_where_a_lens_folds_over_there_is_no_ray():
    rays = camera_of(info(d=(-0.4, 0, 0, 0), focal=500.0)).rays(np.array([[700.0, 480], [0, 0]]))
    assert np.isfinite(rays[0]).all() and np.isnan(rays[1, :2]).all()


@pytest.mark.parametrize(
    ("message", "metres", "suspect"),
    [
        (info(centre=(320, 240)), TABLE, "another resolution"),
        (info(centre=(3840, 2880)), TABLE, "another resolution"),
        (info(centre=(0.377 * WIDTH, HEIGHT / 2)), TABLE, "another resolution"),  # 640 for 848
        (info(focal=3.6), TABLE, "focal length"),
        (info(), 10 * TABLE, "unit"),
        (info(), 4 * TABLE, "table_plane"),
    ],
)
def test_what_cannot_be_right_gives_no_depth_and_names_the_suspect(message, metres, suspect):
    depth, plane = np.full((HEIGHT, WIDTH), metres, np.float32), Plane.of(0, 0, -1, TABLE)
    reading = TableReading.of(IMAGE, camera_of(message), depth, plane)
    assert suspect in reading.problem and not reading.has_depth
    assert reading.table is None or suspect == "unit"  # only then is the plane beyond doubt


def test_a_stated_crop_may_have_its_centre_anywhere():
    roi = SimpleNamespace(x_offset=600, y_offset=400, width=640, height=480)
    depth = np.full((480, 640), TABLE, np.float32)
    assert TableReading.of(IMAGE[::2, ::2], camera_of(info(roi=roi)), depth).has_depth


@pytest.mark.parametrize("pitch", [35, 60, 90])
def test_a_body_frame_is_told_from_an_optical_one(pitch):
    body, optical = np.eye(4), np.eye(4)
    body[:3, :3] = Rotation.from_euler("y", pitch, degrees=True).as_matrix()
    optical[:3, :3] = body[:3, :3] @ Rotation.from_quat([-0.5, 0.5, -0.5, 0.5]).as_matrix()
    up = optical[2, :3]
    assert "not an optical frame" in about_frame(up, body) and not about_frame(up, optical)


def test_a_footprint_is_solid_where_depth_has_holes_and_keeps_the_outlines_notch():
    camera = Camera(640, 480, 460.0, 460.0, 319.5, 239.5)
    rim = np.float32(
        [
            [260, 200],
            [380, 200],
            [380, 280],
            [350, 280],
            [350, 250],
            [330, 250],
            [330, 280],
            [260, 280],
        ]
    )
    depth = cv2.fillPoly(np.full((480, 640), 0.3, np.float32), [np.int32(rim)], 0.28)
    depth[195:245, 280:320] = np.nan
    image = np.zeros((480, 640, 3), np.uint8)
    _, footprint = TableReading.of(image, camera, depth).table.locate(
        image, Box.enclosing(rim), rim
    )
    places = 0.28 * camera.rays(np.array([[300.0, 220], [340, 272]]))[:, :2]
    plan = np.float32(footprint.corners[:, :2])
    assert [cv2.pointPolygonTest(plan, place, False) for place in places.tolist()] == [1, -1]
