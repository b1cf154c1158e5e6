import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticArray
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from rclpy.parameter import Parameter
from rclpy.qos import qos_profile_sensor_data
from samples import COLOURS, shape_image
from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import Header
from uq_perception_msgs.msg import ClassifiedObject, ClassifiedObjectArray, GraspDecisionArray
from visualization_msgs.msg import MarkerArray

from uq_perception.model.store import load_bundle
from uq_perception.perception.stream import Stream
from uq_perception.ros.behaviour.node import BehaviourNode
from uq_perception.ros.messages import image_message, time_message
from uq_perception.ros.perception.node import PerceptionNode
from uq_perception.ros.sim.node import CAMERA_TOPICS, SimNode
from uq_perception.ros.stale_ports import listening_ports
from uq_perception.ros.tools.processes import NodeProcess

GREY = np.full((48, 64, 3), 128, np.uint8)
NUT = ClassifiedObject(label="M20", confidence=0.9, uncertain=False)


@pytest.fixture
def perception(ros, tiny):
    def start(**parameters):
        defaults = {"model": str(tiny), "finder": "whole-frame", "reliability": "reliable"}
        return ros.start(PerceptionNode, **defaults | parameters), ros.listen(
            ClassifiedObjectArray, "objects"
        )

    return start


def test_a_bad_frame_is_reported_and_the_next_works(ros, perception):
    _, results = perception()
    camera, bad = ros.speak(Image, "image"), image_message(ros.header(), GREY)
    bad.step = 5
    refused = ros.ask(camera, bad, results)
    assert not refused.frame_ok and "step of 192 bytes, but has 5" in refused.frame_error
    assert ros.diagnosed("step of 192")
    annotated = ros.listen(Image, "uq_perception/annotated")
    good = ros.ask(camera, image_message(ros.header(), GREY), results)
    assert good.frame_ok and good.class_names == ["1", "2", "10"] and len(good.objects) == 1
    assert ros.wait(lambda: annotated)[0].header == good.header


def test_an_empty_table_gives_an_empty_array_from_a_compressed_camera(ros, perception):
    _, results = perception(model="stations", finder="learned")
    content = cv2.imencode(".jpg", np.full((480, 640, 3), 128, np.uint8))[1].tobytes()
    message = CompressedImage(header=ros.header(), format="jpeg", data=content)
    result = ros.ask(ros.speak(CompressedImage, "image/compressed"), message, results)
    assert result.frame_ok and not result.objects


def test_only_the_newest_frame_is_processed_and_drops_are_counted(ros, perception, monkeypatch):
    is_busy, may_go_on, process = threading.Event(), threading.Event(), Stream.process

    def held_up(*arguments, **options):
        is_busy.set()
        assert may_go_on.wait(30)
        return process(*arguments, **options)

    _, results = perception()
    camera = ros.speak(Image, "image")
    ros.ask(camera, image_message(ros.header(), GREY), results)
    monkeypatch.setattr(Stream, "process", held_up)
    headers = []
    for _ in range(6):
        headers.append(ros.header())
        camera.publish(image_message(headers[-1], GREY))
        ros.wait(is_busy.is_set)
        deadline = time.monotonic() + 0.1
        ros.wait(lambda until=deadline: time.monotonic() > until)
    may_go_on.set()
    ros.wait(lambda: results[-1].header == headers[-1])
    assert [r.header for r in results if r.header in headers] == [headers[0], headers[-1]]
    ros.wait(lambda: int({v.key: v.value for v in ros.diagnosed("").values}["frames_dropped"]) >= 4)


def test_a_silent_topic_and_incompatible_qos_are_diagnosed(ros, perception):
    perception(silence_timeout=0.2)
    assert ros.diagnosed("nothing publishes /image").level == b"\x02"
    ros.node.create_publisher(Image, "image", qos_profile_sensor_data)
    assert ros.diagnosed("incompatible QoS: /image")


def test_drift_is_diagnosed_and_flagged_crops_are_saved(ros, perception):
    _, results = perception(crop_folder="crops")
    camera, rng = ros.speak(Image, "image"), np.random.default_rng(0)
    for second in range(140, 100, -2):  # time runs back, so each is a new object
        strange = np.full((24, 24, 3), (255, 255, rng.integers(256)), np.uint8)
        ros.ask(camera, image_message(Header(stamp=time_message(second * 10**9)), strange), results)
    assert len({result.objects[0].id for result in results}) == 20
    assert ros.diagnosed("drift") and list(Path("crops/_unsorted").glob("*.png"))


def test_a_camera_that_freezes_is_refused_and_a_noiseless_one_is_only_diagnosed(ros, perception):
    _, results = perception(silence_timeout=0.5)
    camera, rng, noise = ros.speak(Image, "image"), np.random.default_rng(0), [1]

    def shoot():
        camera.publish(
            image_message(ros.header(), GREY + rng.integers(noise[0], size=GREY.shape, dtype="u1"))
        )

    ros.node.create_timer(0.05, shoot)
    assert ros.diagnosed("the camera is frozen") and all(result.frame_ok for result in results)
    assert results[-1].changed_at == results[0].header.stamp
    noise[0], count = 3, len(results)
    ros.wait(lambda: len(results) > count + 20)
    assert "frozen" not in ros.diagnosed("").message and results[-1].frame_ok
    noise[0] = 1
    assert ros.wait(lambda: "frozen" in results[-1].frame_error, timeout=3)


def test_diagnostics_say_why_it_is_not_certified(ros, perception):
    perception(model="stations", finder="learned", rule="none")
    facts = ros.facts(ros.diagnosed(""))
    assert facts["certified"] == "False" and "rule is `none`" in facts["uncertified_because"]


def test_the_model_is_swapped_between_frames_and_no_acceptance_outlives_it(ros, perception, tiny):
    shutil.copytree(tiny, "bundle")
    node, results = perception(model="bundle")
    camera = ros.speak(Image, "image")
    picture = shape_image(COLOURS["1"], np.random.default_rng(5))
    before = ros.ask(camera, image_message(ros.header(), picture), results)
    assert not before.objects[0].uncertain

    refusal = ros.set(node, model="nowhere")
    assert "stays as it was" in refusal.reason and node.get_parameter("model").value == "bundle"
    assert (
        ros.ask(camera, image_message(ros.header(), picture), results).model_id == before.model_id
    )

    bundle = load_bundle("bundle")
    strict = [
        t.model_copy(update={"novelty": -9.0}) for t in bundle.manifest.calibration.thresholds
    ]
    calibration = bundle.manifest.calibration.model_copy(update={"thresholds": tuple(strict)})
    bundle.calibrated(calibration).save(Path("bundle"))
    assert ros.set(node, model="bundle").successful
    ros.wait(lambda: results[-1].model_id != before.model_id)  # though the camera is silent
    assert results[-1].objects[0].uncertain and results[-1].objects[0].id != before.objects[0].id

    assert ros.set(node, model="sim").successful
    assert "M20" in ros.ask(camera, image_message(ros.header(), picture), results).class_names


def test_lifecycle(ros, tiny):
    node = ros.start(
        PerceptionNode,
        autostart=False,
        model="nowhere",
        finder="whole-frame",
        reliability="reliable",
    )
    assert node.trigger_configure().name == "FAILURE" and ros.diagnosed("nowhere is not a bundle")
    assert node.set_parameters([Parameter("model", value=str(tiny))])[0].successful
    for _ in range(2):
        node.trigger_configure()
        assert not ros.node.count_subscribers("image")
        node.trigger_activate()
        results, camera = ros.listen(ClassifiedObjectArray, "objects"), ros.speak(Image, "image")
        assert ros.ask(camera, image_message(ros.header(), GREY), results).frame_ok
        assert "cleanup" in node.set_parameters([Parameter("finder", value="depth")])[0].reason
        node.trigger_deactivate()
        ros.wait(lambda: not ros.node.count_subscribers("image"))
        node.trigger_cleanup()


def test_the_simulators_objects_get_poses_and_markers(ros):
    remaps = [word for name, topic in CAMERA_TOPICS.items() for word in ("-r", f"{name}:={topic}")]
    arguments = ["--ros-args", *remaps, "-p", "model:=sim", "-p", "finder:=depth"]
    ros.executor.add_node(PerceptionNode(cli_args=arguments))
    markers = ros.listen(MarkerArray, "uq_perception/markers")
    ros.start(SimNode)
    drawn = ros.wait(lambda: [m for m in markers if len(m.markers) == 11])[0].markers
    assert sum(marker.text.startswith("unknown") for marker in drawn) == 2
    assert all(0.2 < marker.pose.position.z < 0.3 for marker in drawn[1:])


def test_caution_changes_while_the_node_runs(ros, perception, tiny):
    node, results = perception(model=str(tiny))
    camera, picture = (
        ros.speak(Image, "image"),
        np.random.default_rng(0).integers(0, 256, (24, 24, 3), np.uint8),
    )

    def limit_on_novelty():
        (found,) = ros.ask(camera, image_message(ros.header(), picture), results).objects
        return next(failed.threshold for failed in found.failed_tests if failed.test == "novelty")

    normal = limit_on_novelty()
    assert "'high'" in ros.set(node, caution="utmost").reason
    assert ros.set(node, caution="high").successful
    assert limit_on_novelty() < normal


def test_a_transition_that_the_state_lacks_fails_and_the_node_goes_on(ros, perception):
    _, results = perception()
    client = ros.node.create_client(ChangeState, "uq_perception/change_state")
    ros.wait(client.service_is_ready)
    for number in (Transition.TRANSITION_CONFIGURE, Transition.TRANSITION_ACTIVATE, 99):
        request = ChangeState.Request(transition=Transition(id=number))
        assert not ros.result(client.call_async(request)).success
    assert ros.ask(ros.speak(Image, "image"), image_message(ros.header(), GREY), results).frame_ok


def test_the_behaviour_fails_closed(ros, capfd):
    ros.start(BehaviourNode)
    heard, source = (
        ros.listen(GraspDecisionArray, "grasp_decisions"),
        ros.speak(ClassifiedObjectArray, "objects"),
    )

    def decided(header, objects, frame_ok=True):
        message = ClassifiedObjectArray(header=header, objects=objects, frame_ok=frame_ok)
        return [(d.grasp, d.reason) for d in ros.ask(source, message, heard).decisions]

    assert decided(Header(stamp=time_message(10**11)), [NUT]) == [(False, "stale")]
    assert "use_sim_time:=true and play it with --clock" in capfd.readouterr().err
    assert decided(Header(), [NUT]) == [(False, "bad_stamp")]
    assert decided(Header(stamp=time_message(time.time_ns() + 10**10)), [NUT]) == [
        (False, "bad_stamp")
    ]
    assert decided(ros.header(), [NUT], frame_ok=False) == [(False, "invalid")]
    assert decided(ros.header(), [NUT, ClassifiedObject()]) == [
        (True, "accepted"),
        (False, "invalid"),
    ]
    assert ros.wait(
        lambda: not heard[-1].decisions, timeout=3
    )  # withdrawn, as perception is silent


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_the_nodes_promptly_and_quietly(ros, number):
    command = [sys.executable, "-m", "uq_perception", "run", "perception", "behaviour"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=os.environ) as process:
        try:
            ros.wait(lambda: ros.node.count_publishers("grasp_decisions"), timeout=60)
            process.send_signal(number)
            log = process.communicate(timeout=5)[1]
        finally:
            process.kill()
    assert process.returncode == 0 and "Traceback" not in log


def test_a_restarted_node_keeps_off_the_shared_memory_of_a_killed_one(ros):
    killed = []
    for _ in range(2):
        with closing(NodeProcess("behaviour", {})) as child:
            heard = ros.listen(DiagnosticArray, "/diagnostics")
            ros.wait(heard.__len__)
            killed.append(listening_ports(child.process.pid))
            child.process.kill()
    assert all(killed) and not killed[0] & killed[1]
