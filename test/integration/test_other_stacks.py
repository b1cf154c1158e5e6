"""Other teams' cameras, transforms, detectors and requests."""

import sys
import threading
from pathlib import Path

import depth_finder
import numpy as np
import pytest
from demo_camera import camera_over_the_table, link
from rosbags.highlevel import AnyReader
from samples import camera_info, write_messages
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage
from uq_perception_msgs.srv import Detect
from vision_msgs.msg import Detection2D, Detection2DArray, Detection3DArray

import uq_perception
from uq_perception.engine.engine import Engine
from uq_perception.errors import UQError
from uq_perception.geometry.camera import Camera
from uq_perception.geometry.poses import transform
from uq_perception.ros.messages import image_message, time_message
from uq_perception.ros.perception.node import PerceptionNode
from uq_perception.ros.perception.worker import Worker
from uq_perception.ros.transforms import QOS
from uq_perception.sim.mjcf import CAMERA

KINECT = Camera(640, 480, 525.0, 525.0, 319.5, 239.5)


def test_the_depth_finder_on_real_kinect_frames(data):
    rates = depth_finder.measure(data)
    assert rates["found"].total == 33 and rates["found"].share >= 0.7
    assert (rates["with a pose"].share, rates["accepted"].count) == (1, 0)


def test_a_kinect_bag_with_a_moving_tf_replays_into_base_frame_detections(cli, data):
    """`--rule none`, since none of these boxes and tins is otherwise accepted."""
    frames = list(depth_finder.kinect_frames(data))[:4]
    messages = [("/tf_static", link("wrist", "optical", 0, yaw=0.5))]
    for index, (_, image, depth) in enumerate(frames):
        now = (100 + index) * 10**9
        millimetres = np.rint(np.nan_to_num(depth) * 1000).astype(np.uint16)
        header = Header(stamp=time_message(now), frame_id="optical")
        messages += [
            ("/tf", link("base_link", "wrist", now - 10**8, x=index - 0.1)),
            ("/camera/color/camera_info", camera_info(header, KINECT)),
            ("/camera/color/image_raw", image_message(header, image)),
            ("/camera/aligned_depth_to_color/image_raw", image_message(header, millimetres)),
            ("/tf", link("base_link", "wrist", now + 3 * 10**8, x=index + 0.3)),
        ]
    options = ["--model", "stations", "--finder", "depth", "--rule", "none"]
    options += ["--target-frame", "base_link"]
    done = cli("replay", write_messages(Path("bag"), messages), *options, "--record", "out")
    assert done.status == 0, done.err
    with AnyReader([Path("out")]) as reader:
        connections = reader.topics["/detections_3d"].connections
        arrays = [reader.deserialize(raw, c.msgtype) for c, _, raw in reader.messages(connections)]
    model = uq_perception.load("stations", backend="cpu", finder="depth")
    for index, (array, (_, image, depth)) in enumerate(zip(arrays, frames, strict=True)):
        to_base = transform(index, 0, 0, 0, 0, np.sin(0.25), np.cos(0.25))
        seen = model.predict(image, depth=depth, camera=KINECT)
        expected = [(to_base @ [*one.placement.position, 1])[:3] for one in seen]
        centres = [one.bbox.center.position for one in array.detections]
        assert array.header.frame_id == "base_link" and len(centres) >= 2
        np.testing.assert_allclose([[p.x, p.y, p.z] for p in centres], expected, atol=1e-4)


@pytest.mark.parametrize(("driver", "launch"), [("/camera/camera", "/camera"), ("/camera",) * 2])
def test_both_generations_of_realsense_names_give_accepted_objects_in_3d(
    ros, camera, driver, launch
):
    shoot = camera(driver, launch)
    accepted = ros.listen(Detection3DArray, "detections_3d")
    assert len(shoot().objects) == 5
    labels = [d.results[0].hypothesis.class_id for d in ros.wait(lambda: accepted)[0].detections]
    assert sorted(labels) == ["F20_20_G", "M20_100", "M30"]
    assert ros.facts(ros.diagnosed("ok", exactly=True))["certified"] == "True"


def test_missing_and_unaligned_depth_are_diagnosed_with_the_cure(ros, camera):
    shoot = camera(model="stations", finder="learned")
    assert not any(found.has_pose for found in shoot(depth_frame="depth_optical").objects)
    assert "align_depth.enable:=true" in ros.diagnosed("in the frame 'depth_optical'").message
    shoot(depth_frame=None)
    status = ros.diagnosed("no depth came")
    assert "/aligned_depth_to_color/image_raw" in status.message
    assert "scale" in ros.facts(status)["uncertified_because"]


def test_target_frame_gives_no_pose_until_there_is_a_transform(ros, camera):
    shoot = camera(target_frame="base_link")
    result = shoot()
    assert result.header.frame_id == "base_link" and len(result.objects) == 5
    assert not any(found.has_pose for found in result.objects)
    assert ros.diagnosed("links 'camera' to 'base_link'")
    ros.speak(TFMessage, "/tf_static", QOS["/tf_static"]).publish(
        link("base_link", "camera", 0, x=5)
    )
    assert [round(found.pose.position.x) for found in shoot().objects] == [5] * 5


def test_the_users_boxes_are_paired_with_their_own_image(ros, camera, rendered):
    shoot, detector = camera(finder="external"), ros.speak(Detection2DArray, "detections")
    ours = uq_perception.load("sim", finder="depth").predict(
        rendered.image, None, rendered.depth, CAMERA
    )
    nut = next(found.box for found in ours if found.label == "M30" and not found.uncertain)
    first = ros.header()
    for header in (first, None, None):  # the detector is slower than the camera
        shoot(header, wait=False)
    ros.pause(0.3)
    assert not shoot.results
    box = Detection2D()
    box.bbox.center.position.x, box.bbox.center.position.y = map(float, nut.centre)
    box.bbox.size_x, box.bbox.size_y = float(nut.width), float(nut.height)
    (found,) = ros.ask(
        detector, Detection2DArray(header=first, detections=[box]), shoot.results
    ).objects
    assert (found.label, found.uncertain, found.has_pose) == ("M30", False, True)
    assert (found.roi.x_offset, found.roi.width) == (nut.x, nut.width)


def test_detect_answers_from_a_later_frame_and_the_node_idles_in_between(ros, camera):
    shoot, client = camera(continuous=False), ros.node.create_client(Detect, "uq_perception/detect")
    ros.wait(client.service_is_ready)
    old = ros.header()
    shoot(wait=False)
    answer = client.call_async(Detect.Request(timeout=20.0))
    ros.pause(0.3)
    shoot(old, wait=False)
    ros.pause(0.5)
    assert not answer.done() and not shoot.results
    new = shoot().header
    assert ros.result(answer).success and answer.result().result.header == new
    answer = client.call_async(Detect.Request(timeout=20.0, labels=["M30"]))
    ros.pause(0.3)
    assert len(shoot().objects) == 5
    assert {found.label for found in ros.result(answer).result.objects} == {"M30"}
    misspelt = ros.result(client.call_async(Detect.Request(labels=["m30"])))
    assert not misspelt.success and "did you mean 'M30'" in misspelt.message
    late = ros.result(client.call_async(Detect.Request(timeout=0.2)))
    assert not late.success and "no frame" in late.message and len(shoot.results) == 2


def test_without_vision_msgs_only_its_features_are_off(ros, tiny, monkeypatch, warnings_logged):
    monkeypatch.delitem(sys.modules, "uq_perception.ros.perception.vision_messages", raising=False)
    monkeypatch.delattr("uq_perception.ros.perception.vision_messages", raising=False)
    monkeypatch.setitem(sys.modules, "vision_msgs.msg", None)
    ros.start(PerceptionNode, model=str(tiny), finder="whole-frame")
    assert any("detections_3d needs vision_msgs" in message for message in warnings_logged)
    with pytest.raises(UQError, match="the external finder needs vision_msgs"):
        ros.start(PerceptionNode, model=str(tiny), finder="external")


@pytest.mark.parametrize("target_frame", ["base_link", ""])
def test_a_frame_that_is_not_optical_gives_no_poses(ros, camera, rendered, target_frame):
    shoot = camera(target_frame=target_frame)
    shoot()  # with no target, this makes the node listen to /tf
    camera_over_the_table(ros, rendered, "body")
    assert [found.has_pose for found in shoot().objects] == [False] * 5
    assert ros.diagnosed("not an optical frame")


def test_results_go_on_while_another_bundles_engine_is_built(ros, camera, rendered, monkeypatch):
    shoot, is_built, heard = camera(), threading.Event(), []
    (node,) = [one for one in ros.executor.get_nodes() if isinstance(one, PerceptionNode)]
    shoot()
    load, process = Engine.load, Worker._process
    monkeypatch.setattr(Worker, "_process", lambda *given: (process(*given), heard.append(1)))

    def slowly(engine, name):
        assert engine.bundle.manifest.is_teachable or is_built.wait(20)
        return load(engine, name)

    def send():
        topics = {publisher.topic_name: publisher for publisher in ros.node.publishers}
        while len(heard) < 3 and not is_built.wait(0.3):
            header = ros.header()
            topics["/aligned_depth_to_color/image_raw"].publish(
                image_message(header, rendered.depth)
            )
            topics["/color/image_raw"].publish(image_message(header, rendered.image))
        is_built.set()

    monkeypatch.setattr(Engine, "load", slowly)
    sender = threading.Thread(target=send)
    sender.start()
    swap = ros.set(node, model="stations")
    is_built.set()
    sender.join()
    assert swap.successful and len(heard) >= 3, swap.reason
