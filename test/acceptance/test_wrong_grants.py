"""Conditions under which a wrong object was once granted."""

from dataclasses import replace
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
import shifts
from samples import camera_info, raw
from std_msgs.msg import Header

import uq_perception
from uq_perception.errors import FrameError
from uq_perception.geometry.agreement import NO_TABLE, TableReading
from uq_perception.geometry.box import Box
from uq_perception.geometry.camera import Camera, Plane
from uq_perception.io.datasets.loading import load_dataset
from uq_perception.io.recordings.frame import Frame
from uq_perception.perception.stream import Stream
from uq_perception.sim.flaws import CAMERA


@pytest.fixture(scope="module")
def scenes(data):
    return load_dataset(data / "stations").splits["test"]


def scenes_with(label, scenes):
    for scene in scenes:
        image = scene.read()
        for annotation in scene.annotations:
            if annotation.label == label:
                yield image, annotation.box(image)


def at(box, detections):
    return max(detections, key=lambda found: found.box.iou(box))


@pytest.fixture(scope="module")
def nut(stations, scenes):
    """An accepted M30 whose scene has other objects, all accepted."""
    for image, box in scenes_with("M30", scenes):
        found = stations.predict(image)
        if not any(one.uncertain for one in found) and {one.label for one in found} - {
            "M20",
            "M30",
        }:
            return SimpleNamespace(image=image, box=box)
    raise AssertionError("there is no such scene")


@pytest.mark.slow
@pytest.mark.parametrize("shift", shifts.SHIFTS)
def test_each_shift_gives_at_most_three_wrong_accepts_and_keeps_a_third(stations, scenes, shift):
    coverage, wrong = shifts.measure(stations, scenes, shift)
    assert wrong.count <= 3 and coverage.share >= 1 / 3


@pytest.mark.parametrize("depth", [None, "zeros", "another shape"])
def test_with_depth_lost_only_the_pair_that_size_separates_is_ambiguous(stations, nut, depth):
    camera, header = Camera(598, 442, 630.0, 630.0, 299.0, 221.0), Header(frame_id="eye")
    depths = {"zeros": np.zeros((442, 598), "u2"), "another shape": np.full((400, 800), 400, "u2")}
    frame = Frame(
        "",
        1,
        message=raw(nut.image, "rgb8", header=header),
        depth=depth and raw(depths[depth], "16UC1", header=header),
        info=camera_info(header, camera),
        expects_depth=True,
    )
    reading = frame.table_reading(nut.image)
    found = stations.detect(nut.image, reading)
    assert "depth" in reading.problem and at(nut.box, found).reasons == ("ambiguous",)
    others = [one for one in found if one.label not in ("M20", "M30")]
    assert others and not any(one.uncertain for one in others)


def test_a_frame_of_another_shape_has_no_scale(stations, nut):
    wide = cv2.copyMakeBorder(nut.image, 0, 0, 0, 60, cv2.BORDER_REPLICATE)
    assert at(nut.box, stations.predict(wide)).reasons == ("ambiguous",)


def test_earlier_frames_give_the_scale_away_for_a_nut_that_lies_alone(stations, scenes):
    small = [shifts.zoomed(scene, 0.7) for scene in scenes]
    image, box = next(scenes_with("M30", [s for s in small if "grey" in s.name]))
    stream = Stream(stations)
    for scene in small[:8]:
        stream.process(scene.read(), NO_TABLE, reuse=True)
    (alone,) = stream.process(image, NO_TABLE, reuse=True, given=[box.rounded()])
    assert alone.uncertain and "smaller" in stream.scale_problem
    assert stations.predict(image, boxes=[box])[0].label == "M20"  # which one image cannot help


def test_half_an_object_is_cut_off_but_a_whole_frame_is_not(stations, scenes):
    image, box = next(scenes_with("F20_20_G", scenes))
    shift = np.float32([[1, 0, -box.centre[0]], [0, 1, 0]])
    half = cv2.warpAffine(image, shift, image.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)
    assert at(box._replace(x=0, width=box.width / 2), stations.predict(half)).reasons == (
        "cut_off",
    )
    assert "cut_off" not in stations.classify(image[box.slices]).reasons


def test_glare_flags_the_object_that_it_spoils_and_no_other(stations, nut):
    image = nut.image.copy()
    image[nut.box.slices] = cv2.convertScaleAbs(image[nut.box.slices], alpha=8)
    boxes = [found.box for found in stations.predict(nut.image)]
    found = stations.predict(image, boxes=boxes)
    assert at(nut.box, found).reasons == ("glare",) and sum(one.uncertain for one in found) == 1


def test_blur_gives_a_reason_of_its_own(stations, scenes):
    smeared = [(cv2.blur(image, (13, 1)), box) for image, box in scenes_with("BEARING", scenes)]
    found = [at(box, stations.predict(image, boxes=[box])) for image, box in smeared]
    assert ("blurred",) in [one.reasons for one in found]


@pytest.fixture(scope="module")
def sim_nut(rendered):
    model = uq_perception.load("sim", backend="cpu", finder="depth")
    found = model.predict(rendered.image, depth=rendered.depth, camera=CAMERA)
    box = next(one.box for one in found if one.label == "M30" and not one.uncertain)
    return lambda depth: model.predict(rendered.image, [box], depth, CAMERA)[0], box


@pytest.mark.parametrize("hole", [1.0, 0.75])
def test_a_hole_in_depth_gives_no_height_and_no_acceptance(sim_nut, rendered, hole):
    (predict, box), depth = sim_nut, rendered.depth.copy()
    depth[box.grown(hole).slices] = 0
    found = predict(depth)
    assert found.placement.size[2] == 0 and found.reasons == ("ambiguous",)


def test_an_object_under_something_higher_is_cut_off(stations, sim_nut, rendered):
    (predict, box), depth = sim_nut, rendered.depth.copy()
    depth[Box(box.centre[0], box.y - 10, 60, box.height + 20).slices] = 170
    assert stations.predict(rendered.image, [box], depth, CAMERA)[0].reasons == ("cut_off",)
    assert predict(depth).uncertain
    if predict(depth).reasons != ("cut_off",):
        pytest.xfail("an outline takes in the cover, so the nut is refused as `wrong_size`")


def test_camera_info_of_another_shape_gives_no_pose_and_a_message(stations, rendered):
    wide = replace(CAMERA, width=848)
    reading = TableReading.of(rendered.image, wide, None, Plane.of(0, 0, -1, 0.3))
    found = stations.detect(rendered.image, reading)
    assert found and not any(one.placement for one in found) and "848x480" in reading.problem


@pytest.mark.parametrize(("columns", "rows"), [(10, 7), (12, 9), (16, 12)])
def test_a_crowd_is_found_up_to_the_limit_and_refused_past_it(stations, scenes, columns, rows):
    image, box = next(scenes_with("M20", [s for s in scenes if "grey" in s.name]))
    crowd = cv2.resize(np.tile(image[box.slices], (rows, columns, 1)), (598, 442))
    if columns * rows <= 100:
        assert len(stations.predict(crowd)) == columns * rows
    else:
        with pytest.raises(FrameError, match="limit"):
            stations.predict(crowd)
