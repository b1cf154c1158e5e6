import signal
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from rosbags.highlevel import AnyReader
from samples import camera_info, raw, write_bag, write_messages
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header

from uq_perception.errors import UQError
from uq_perception.io.datasets.loading import load_dataset
from uq_perception.io.images import list_images, read_image, write_image
from uq_perception.io.recordings.paths import open_frames
from uq_perception.ros.messages import image_message, time_message
from uq_perception.sim.flaws import CAMERA

NOISE = list(np.random.default_rng(0).integers(256, size=(12, 300, 400, 3), dtype=np.uint8))

STATIONS = ("--model", "stations", "--json")


def test_a_bag_of_the_test_scenes_gives_what_predict_gives(cli, data):
    container = (
        data / "stations/images/train/blue_646.jpg"
    )  # those in the test split are all flagged
    scenes = [*list_images(data / "stations/images/test"), container]
    bag = write_bag(Path("bag"), map(read_image, scenes))
    *replayed, summary = cli("replay", bag, *STATIONS, "--record", "out", "--video", "out.mp4").json
    predicted = cli("predict", *scenes, *STATIONS).json
    assert len(replayed) == len(predicted) == summary["summary"]["frames"] == 55
    kinds = set()
    for frame, expected in zip(replayed, predicted, strict=True):
        for found, same in zip(frame["objects"], expected["objects"], strict=True):
            assert all(found[key] == same[key] for key in ("box", "label", "uncertain", "reasons"))
            kinds.add(found["reason"])
    assert kinds >= {"accepted", "not_graspable", "unknown"}
    with AnyReader([Path("out")]) as reader:
        messages = [(c.topic, reader.deserialize(d, c.msgtype)) for c, _, d in reader.messages()]
    assert set(Counter(topic for topic, _ in messages).values()) == {55}
    decisions = [d for topic, m in messages if topic == "/grasp_decisions" for d in m.decisions]
    assert [d.grasp for d in decisions] == [o["grasp"] for f in replayed for o in f["objects"]]
    flagged_ids, alone = set(), [found for frame in predicted for found in frame["objects"]]
    for decision, found in zip(decisions, alone, strict=True):
        is_good = not found["uncertain"] and not found["label"].startswith("CONTAINER")
        if found["uncertain"] or decision.object.id not in flagged_ids:  # else it has votes against
            assert decision.grasp == is_good
        flagged_ids |= {decision.object.id} if found["uncertain"] else set()
    assert len(list(open_frames(Path("out.mp4")))) == 55


def test_a_bad_frame_in_a_bag_is_reported_and_the_rest_play(cli, rendered):
    frames = [rendered.image, raw(rendered.image, "rgb8", data=b"short"), rendered.image]
    done = cli("replay", write_bag(Path("bag"), frames, kind="db3"))
    assert done.status == 0 and "#1: refused: a 640x480 rgb8 image needs" in done.out
    assert "3 frames, 1 refused" in done.out


@pytest.mark.parametrize("name", ["raw.bag", "compressed.bag"])
def test_bags_from_a_real_robot_replay(cli, data, name):
    path = data / "bags" / name
    try:
        options = open_frames(path) and []
    except UQError as error:
        options = ["--topic", str(error).rpartition(" ")[2]]
    done = cli("replay", path, "--json", *options)
    assert done.json[-1]["summary"]["frames"] == 1 and done.status == 0


def test_a_real_depth_bag_is_refused_as_depth(cli, data):
    done = cli("replay", data / "bags/compressedDepth.bag")
    assert done.status == 1 and "only depth topics" in done.err


@pytest.mark.parametrize("command", ["replay", "predict"])
@pytest.mark.parametrize("name", ["missing", "a.jpg", "a.mp4", "a.mcap", "a.db3", "a.bag", "."])
def test_unreadable_input_gets_one_line(cli, command, name):
    if name.startswith("a."):
        Path(name).write_text("not what it says")
    done = cli(command, name)
    assert done.status == 1 and not done.out
    assert len(done.err.splitlines()) == 1 and name in done.err


@pytest.mark.parametrize("kind", ["mcap", "db3", "bag"])
def test_a_bag_is_read_whole_alone_and_cut_short(kind, warnings_logged):
    bag = write_bag(
        Path("a.bag" if kind == "bag" else "a"), NOISE, kind=kind, compressed=kind == "db3"
    )
    file = bag if kind == "bag" else next(bag.glob(f"*.{kind}"))
    for path in (bag, file):
        assert np.array_equal([frame.decode() for frame in open_frames(path)], NOISE)
    assert not warnings_logged
    file.write_bytes(file.read_bytes()[: int(0.7 * file.stat().st_size)])
    frames = [frame.decode() for frame in open_frames(bag)]
    assert 7 <= len(frames) <= 8 and np.array_equal(frames, NOISE[: len(frames)])
    assert "cut short" in warnings_logged[0]


def test_topics_are_listed_when_the_choice_is_unclear():
    bag = write_bag(Path("two"), NOISE[:1], topics=["/left", "/right"])
    with pytest.raises(UQError, match="--topic: /left, /right"):
        open_frames(bag)
    assert len(list(open_frames(bag, "right"))) == 1
    with pytest.raises(UQError, match="no images"):
        open_frames(write_bag(Path("none"), []))


def test_sigterm_leaves_a_readable_bag_and_no_child(rendered):
    write_bag(Path("bag"), [rendered.image[::2, ::2]] * 400)
    command = [sys.executable, "-m", "uq_perception", "replay", "bag", "--json", "--record", "out"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            process.stdout.readline()
            children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
            process.send_signal(signal.SIGTERM)
            log = process.communicate(timeout=15)[1]
        finally:
            process.kill()
    assert "Traceback" not in log and len(children) == 2
    assert not any(Path("/proc", child).exists() for child in children)
    with AnyReader([Path("out")]) as reader:
        assert 3 <= reader.message_count < 1200


def test_capture_proposes_labels_and_skips_repeats(cli, rendered):
    write_bag(Path("bag"), [rendered.image, rendered.image, rendered.image[::-1]])
    assert cli("capture", "bag", "--out", "venue", "--json").json[0]["saved"] == 2
    write_image(Path("same.png"), rendered.image)
    expected = cli("predict", "same.png", "--json").json[0]["objects"]
    with pytest.raises(UQError, match="delete unconfirmed"):
        load_dataset(Path("venue"))
    Path("venue/unconfirmed.txt").unlink()
    sample = load_dataset(Path("venue")).splits["train"][0]
    proposed = [(a.label, list(a.box(rendered.image).rounded())) for a in sample.annotations]
    assert "_unknown" in dict(proposed)
    assert proposed == [("_unknown" if o["uncertain"] else o["label"], o["box"]) for o in expected]


def test_bench_reports_each_backend_and_stage(cli):
    rows = cli("bench", "--frames", 2, "--precision", "int8", *STATIONS).json[0]
    assert {(row["backend"], row["adaptive"]) for row in rows} >= {
        ("openvino", True),
        ("onnxruntime", False),
    }
    assert rows and all(0 < row["find"]["p50"] < row["total"]["p95"] for row in rows)


def test_doctor_finds_a_bad_bundle_and_a_missing_camera(cli):
    from uq_perception.ros.tools.processes import isolate

    isolate()
    assert cli("doctor", "--timeout", 0.2).status == 0
    done = cli("doctor", "--model", "nowhere", "--topic", "/eye", "--timeout", 0.2)
    assert done.status == 1 and "not a bundle" in done.out and "nothing publishes /eye" in done.out


def doctor_beside(ros, rendered, depth=None, model="general"):
    """Its status and its report."""
    messages = {
        ("color/camera_info", CameraInfo): lambda header: camera_info(header, CAMERA),
        ("color/image_raw", Image): lambda header: image_message(header, rendered.image),
    }
    if depth is not None:
        messages["aligned_depth_to_color/image_raw", Image] = lambda h: image_message(h, depth)
    publishers = [ros.node.create_publisher(kind, f"/camera/camera/{n}", 2) for n, kind in messages]

    def photograph():
        header = ros.header()
        for publisher, make in zip(publishers, messages.values(), strict=True):
            publisher.publish(make(header))

    ros.node.create_timer(0.1, photograph)
    command = [sys.executable, "-m", "uq_perception", "doctor", "--timeout", "10", "--model", model]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            ros.wait(lambda: process.poll() is not None, timeout=150)
        finally:
            process.kill()
        return process.returncode, process.stdout.read()


def test_doctor_names_missing_depth_and_its_cure(ros, rendered):
    status, report = doctor_beside(ros, rendered)
    assert "nothing publishes /camera/camera/aligned_depth_to_color/image_raw" in report
    assert status == 1 and "align_depth.enable:=true" in report


def test_doctor_says_when_every_known_object_has_twice_its_size(ros, rendered):
    status, report = doctor_beside(ros, rendered, 2 * rendered.depth, "sim")
    assert status == 1 and "measures far from its size" in report, report


def test_capture_saves_depth_for_calibration(cli, rendered):
    header = Header(stamp=time_message(10**11), frame_id="eye")
    parts = (
        camera_info(header, CAMERA),
        *(image_message(header, x) for x in (rendered.image, rendered.depth)),
    )
    bag = write_messages(Path("bag"), zip(("/info", "/colour", "/depth"), parts, strict=True))
    cli("capture", bag, "--out", "venue", "--model", "sim", "--finder", "depth")
    Path("venue/unconfirmed.txt").unlink()
    (sample,) = load_dataset(Path("venue")).splits["train"]
    assert sample.camera == CAMERA and sample.table_reading(sample.read()).has_depth
    assert Counter(a.label for a in sample.annotations)["_unknown"] == 2
