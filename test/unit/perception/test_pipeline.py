import json
import re
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from samples import write_bag

import uq_perception
from uq_perception.errors import FrameError, UQError
from uq_perception.geometry.agreement import NO_TABLE, TableReading
from uq_perception.geometry.box import Box, match
from uq_perception.geometry.camera import Plane
from uq_perception.geometry.depth_table import DepthTable
from uq_perception.geometry.known_plane import KnownPlane
from uq_perception.geometry.poses import transform
from uq_perception.geometry.resampling import resize
from uq_perception.io.datasets.loading import load_dataset
from uq_perception.io.images import list_images, read_image
from uq_perception.io.ros_images import in_metres
from uq_perception.perception.annotate import annotate
from uq_perception.perception.crop_store import CropStore
from uq_perception.perception.pipeline import Perception
from uq_perception.perception.settings import Settings
from uq_perception.perception.stream import Stream
from uq_perception.robot.settings import BehaviourSettings
from uq_perception.robot.youbot import kinematics
from uq_perception.sim.episode import TABLE_TOP
from uq_perception.sim.flaws import CAMERA


@pytest.fixture(scope="module")
def sim_model():
    return uq_perception.load("sim", backend="cpu", finder="depth")


@pytest.fixture(scope="module")
def table(rendered):
    return TableReading.of(rendered.image, CAMERA, in_metres(rendered.depth))


def errors_of(placement, rendered):
    """From the nearest true object: metres, radians, and the object."""
    camera = kinematics.forward(rendered.joints) @ transform(*BehaviourSettings().camera_mount)
    x, y, z, _ = camera @ [*placement.position, 1]
    along = camera[:3, :3] @ placement.rotation[:, 0]
    item = min(rendered.episode.items, key=lambda i: np.hypot(i.x - x, i.y - y))
    turn = abs((np.arctan2(along[1], along[0]) - item.yaw + np.pi / 2) % np.pi - np.pi / 2)
    assert z - placement.size[2] / 2 == pytest.approx(TABLE_TOP, abs=0.002)
    return np.hypot(item.x - x, item.y - y), turn, item.solid


def test_depth_gives_position_yaw_and_size(sim_model, rendered, table):
    detections = sim_model.detect(rendered.image, table)
    assert len(detections) == len(rendered.episode.items)
    for found in detections:
        distance, turn, solid = errors_of(found.placement, rendered)
        assert distance < 0.007 and (turn < 0.12 or solid.name == "M30")
        assert found.placement.size == pytest.approx(solid.bounds[1], abs=0.012)
        assert found.reasons[:1] == (("unknown",) if solid.name in ("carrot", "beer can") else ())
        assert found.uncertain or found.label == solid.name


def test_a_plane_gives_poses_without_depth(sim_model, rendered, table):
    flat = KnownPlane(CAMERA, Plane.of(0, 0, 2, -2 * table.table.plane.offset), rendered.image)
    accepted = (found for found in sim_model.detect(rendered.image, table) if not found.uncertain)
    (screw,) = (found for found in accepted if found.label == "M20_100")
    distance, turn, _ = errors_of(flat.locate(rendered.image, screw.box)[0], rendered)
    assert distance < 0.015 and turn < 0.2


def test_the_depth_finder_refuses_a_frame_without_depth(sim_model, rendered):
    with pytest.raises(FrameError, match="needs aligned depth"):
        sim_model.predict(rendered.image)


def test_on_a_still_picture_the_finder_rests_until_something_appears(
    sim_model, rendered, carrot_box, monkeypatch
):
    stream = Stream(Perception(sim_model.bundle, Settings(), sim_model.engine))
    bare = rendered.image.copy()
    bare[carrot_box.slices] = np.median(rendered.image, axis=(0, 1))
    first = stream.process(bare, NO_TABLE, reuse=True)
    monkeypatch.setattr(sim_model.engine, "find", None)  # so that it cannot be called
    noisy = bare + np.random.default_rng(0).normal(0, 3, bare.shape)
    again = stream.process(noisy.round().clip(0, 255).astype(np.uint8), NO_TABLE, reuse=True)
    assert first and [d.box for d in again] == [d.box for d in first]
    monkeypatch.undo()
    stream.process(rendered.image, NO_TABLE, reuse=True)
    assert any(found.box.iou(carrot_box) > 0.5 for found in stream.newcomers)


def test_scores_are_reused_only_while_the_pixels_stay(sim_model, rendered, table, monkeypatch):
    stream = Stream(sim_model)
    first = stream.process(rendered.image, table, reuse=True)
    grain = np.random.default_rng(0).integers(-2, 3, rendered.image.shape)
    monkeypatch.setattr(sim_model.engine, "classify", None)  # so that it cannot be called
    again = stream.process(
        (rendered.image + grain).clip(0, 255).astype(np.uint8), table, reuse=True
    )
    assert [(d.id, d.entropy) for d in again] == [(d.id, d.entropy) for d in first]
    assert not stream.newcomers
    monkeypatch.undo()

    nut = next(found for found in first if found.label == "M30" and not found.uncertain)
    carrot = next(found for found in first if found.uncertain)
    swapped = rendered.image.copy()
    swapped[nut.box.slices] = resize(rendered.image[carrot.box.slices], *map(int, nut.box[2:]))
    (successor,) = (
        found for found in stream.process(swapped, table, reuse=True) if found.box == nut.box
    )
    assert successor.uncertain

    still = stream.process(rendered.image, table, reuse=True)
    moved = stream.process(np.roll(rendered.image, 4, axis=1), table, reuse=True)
    assert len(moved) == 5 and all(
        a.entropy != b.entropy for a, b in zip(still, moved, strict=True)
    )


def test_resolution_does_not_change_the_result(stations, data):
    paths = list_images(data / "stations/images/val")[::5]
    assert len(paths) > 10
    for path in paths:
        small, large = (
            stations.predict(resize(read_image(path), 640 * k, 480 * k)) for k in (1, 2)
        )
        pairs = match([d.box.scaled(2) for d in small], [d.box for d in large], min_iou=0.8)
        assert small and len(pairs) == len(small) == len(large)
        assert all(small[i].label == large[j].label for i, j in pairs.items())


def test_many_objects_go_in_chunks_and_too_many_are_refused(rendered):
    perception = uq_perception.load("stations", backend="cpu")
    perception.finder = lambda *_: [Box(200, 200, 90, 90)] * count
    count = 40
    entropies = [found.entropy for found in perception.predict(rendered.image)]
    assert len(entropies) == 40 and np.ptp(entropies) < 1e-3
    count = 101
    with pytest.raises(FrameError, match="limit of 100"):
        perception.predict(rendered.image)


def test_a_users_threshold_and_the_studys_rule(rendered, table):
    def accepted(**settings):
        model = uq_perception.load("sim", backend="cpu", finder="depth", **settings)
        return [found for found in model.detect(rendered.image, table) if not found.uncertain]

    assert len(accepted(rule="threshold", threshold=5)) == 3  # novelty still stops the decoys
    assert not accepted(rule="threshold", threshold=0)
    studied = accepted(rule="rank-histogram")
    assert studied and all(d.scaled_entropy <= 0.01 and d.passes_used == 8 for d in studied)
    with pytest.raises(UQError, match="did you mean 'threshold'"):
        accepted(treshold=1)


def test_a_grey_image_is_warned_of_once(rendered, warnings_logged):
    perception = uq_perception.load("stations", backend="cpu")
    for _ in range(2):
        perception.predict(rendered.image[..., 0])
    assert ["no colour" in message for message in warnings_logged] == [True]


def test_saved_crops_are_distinct_capped_and_trainable_once_sorted(sim_model, rendered, table):
    flagged = [found for found in sim_model.detect(rendered.image, table) if found.uncertain]
    store = CropStore(Path("crops"), 1e6)
    assert [store.save(rendered.image, table, found, "id") for found in flagged * 2] == [
        True,
        True,
        False,
        False,
    ]
    assert not CropStore(Path("crops"), 1e6).save(rendered.image, table, flagged[0], "id")
    picture = next(Path("crops/_unsorted").glob("*.png"))
    assert json.loads(picture.with_suffix(".json").read_text())["reasons"][0] == "unknown"
    Path("crops/carrot").mkdir()
    picture.rename("crops/carrot/a.png")
    assert load_dataset(Path("crops")).classes == ("carrot",)
    small = CropStore(Path("small"), 1000)
    assert not small.save(rendered.image, table, flagged[0], "id") and small.full


def test_a_refusal_is_explained_in_print_and_in_the_overlay(cli, sim_model, rendered, table):
    carrot = next(found for found in sim_model.detect(rendered.image, table) if found.uncertain)
    reason, test, value, limit = carrot.failed_tests[0]
    assert (reason, test, value) == ("unknown", "novelty", carrot.novelty)
    assert limit == sim_model.scorer.thresholds.novelty < value
    plain = annotate(rendered.image, [replace(carrot, failed_tests=())])
    for drawn in (annotate(rendered.image, [carrot]), annotate(plain, [], stamp_ns=10**9)):
        assert (drawn != plain).any()
    bag = write_bag(Path("bag"), [np.full_like(rendered.image, (250, 120, 0))])
    text = cli("predict", bag, "--finder", "whole-frame").out
    assert "at 100.000 s" in text and re.search(r"(novelty|blown out) [\d.]+ > -?[\d.]+", text)


@pytest.mark.parametrize("noise", [0.0006, 0.002])
def test_objects_that_touch_or_hide_each_other_are_told_apart_in_depth(noise):
    """From above: a slab, a block that stands on it, and a tall box that leans over the slab."""
    depth = np.full((480, 640), 0.75)
    slab, block, tall = Box(150, 150, 220, 160), Box(190, 190, 70, 70), Box(340, 180, 110, 90)
    for box, height in ((slab, 0.04), (block, 0.11), (tall, 0.22)):
        depth[box.slices] = 0.75 - height
    depth[Box(334, 180, 6, 90).slices] = np.nan  # the projector's shadow
    depth += np.random.default_rng(0).normal(0, noise, depth.shape)
    table = DepthTable.of(CAMERA, depth)
    assert len(table.boxes()) == len(match(table.boxes(), [slab, block, tall], min_iou=0.7)) == 3
    # The slab is the surface that the block lies on, and an obstacle.
    heights = [table.locate(depth, box)[0].size[2] for box in (block, tall)]
    assert heights == pytest.approx([0.07, 0.22], abs=0.005)
    pieces = table.overview([block.corners, tall.corners]).unclaimed
    assert pieces and all(one.height == pytest.approx(0.04, abs=0.002) for one in pieces)
    sides = np.ptp(np.vstack([one.corners for one in pieces]), axis=0)[:2]
    assert sides == pytest.approx(np.multiply(slab[2:], 0.71 / CAMERA.fx), abs=0.008)


def test_graphs_that_load_side_by_side_first_run_one_at_a_time(monkeypatch):
    spans = []

    def slow_check(*_):
        start = time.monotonic()
        time.sleep(1.5)  # longer than the other graph takes to compile
        spans.append((start, time.monotonic()))

    monkeypatch.setattr("uq_perception.engine.engine.fault_of", slow_check)
    uq_perception.load("stations", backend="cpu")
    first, second = sorted(spans)
    assert first[1] <= second[0]
