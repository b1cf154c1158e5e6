"""Bags of version 0.1, written here from its own message definitions."""

from pathlib import Path

import numpy as np
import pytest
from places import SUPPORT
from rclpy.serialization import deserialize_message
from rosbags.interfaces import (
    Qos,
    QosDurability,
    QosHistory,
    QosLiveliness,
    QosReliability,
    QosTime,
)
from rosbags.rosbag2 import Reader, StoragePlugin, Writer
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from uq_perception_msgs.msg import ClassifiedObjectArray, GraspDecisionArray

from uq_perception.io.recordings.paths import open_frames

DEFINITIONS = SUPPORT / "stored/messages"
NEVER = QosTime(0, 0)
LATCHED = Qos(
    *(QosHistory.KEEP_LAST, 1, QosReliability.RELIABLE, QosDurability.TRANSIENT_LOCAL),
    *(NEVER, NEVER, QosLiveliness.AUTOMATIC, NEVER, False),
)


def write_old_bag(path, storage):
    store = get_typestore(Stores.ROS2_HUMBLE)
    for file in DEFINITIONS.iterdir():
        store.register(get_types_from_msg(file.read_text(), f"uq_perception_msgs/msg/{file.stem}"))
    store.register(get_types_from_msg("int32 count", "their_msgs/msg/Parts"))

    def make(name, *values, **fields):
        return store.types[name.replace("/", "/msg/")](*values, **fields)

    def messages(second, entropy):
        header = make("std_msgs/Header", make("builtin_interfaces/Time", second, 0), "camera")
        point, turn = (
            make("geometry_msgs/Point", 0.1, 0.2, 0.3),
            make("geometry_msgs/Quaternion", 0.0, 0.0, 0.6, 0.8),
        )
        nut = make(
            "uq_perception_msgs/ClassifiedObject",
            *(7, "M20", 0.75, np.float32([0.75, 0.25]), entropy, 0.5, 0.125, 0.25, -1.0, np.nan, 3),
            *(True, ["ambiguous"], make("sensor_msgs/RegionOfInterest", 10, 20, 30, 40, False)),
            *(
                True,
                make("geometry_msgs/Pose", point, turn),
                make("geometry_msgs/Vector3", 0.03, 0.02, 0.01),
            ),
        )
        decision = make("uq_perception_msgs/GraspDecision", nut, False, "ambiguous")
        return {
            "/image": make(
                "sensor_msgs/Image", header, 2, 2, "mono8", 0, 2, np.uint8([1, 2, 3, 4])
            ),
            "/objects": make(
                "uq_perception_msgs/ClassifiedObjectArray",
                header,
                [nut],
                True,
                "",
                "id",
                ["M20", "M30"],
                4.0,
            ),
            "/grasp_decisions": make("uq_perception_msgs/GraspDecisionArray", header, [decision]),
            "/theirs": make("their_msgs/Parts", second),
        }

    with Writer(path, version=8, storage_plugin=storage) as writer:
        connections = {
            topic: writer.add_connection(
                topic, message.__msgtype__, typestore=store, offered_qos_profiles=[LATCHED]
            )
            for topic, message in messages(0, 0.0).items()
        }
        for second, entropy in ((1, 0.5), (2, 0.5), (3, 0.625)):
            for topic, message in messages(second, entropy).items():
                writer.write(
                    connections[topic],
                    second * 10**9,
                    store.serialize_cdr(message, message.__msgtype__),
                )
    return path


def contents(path):
    with Reader(path) as reader:
        return {
            c.topic: (
                c.ext.offered_qos_profiles,
                [(time, bytes(data)) for _, time, data in reader.messages([c])],
            )
            for c in reader.connections
        }


@pytest.mark.parametrize("storage", [StoragePlugin.MCAP, StoragePlugin.SQLITE3])
def test_its_images_open_and_its_results_are_migrated_to_todays_types(cli, storage):
    old = write_old_bag(Path("old"), storage)
    before = contents(old)
    assert len(list(open_frames(old))) == 3
    assert "3 on /objects, 3 on /grasp_decisions" in cli("migrate", old, "--out", "new").out
    after = contents(Path("new"))
    assert contents(old) == before and all(
        after[topic] == before[topic] for topic in ("/image", "/theirs")
    )
    assert after["/objects"][0] == [LATCHED]
    results = [deserialize_message(data, ClassifiedObjectArray) for _, data in after["/objects"][1]]
    decisions = [
        deserialize_message(data, GraspDecisionArray) for _, data in after["/grasp_decisions"][1]
    ]
    assert (results[0].class_names, results[0].frame_ok, results[0].header.frame_id) == (
        ["M20", "M30"],
        True,
        "camera",
    )
    for nuts in ([r.objects[0] for r in results], [d.decisions[0].object for d in decisions]):
        assert [(nut.entropy, nut.scored_at.sec) for nut in nuts] == [
            (0.5, 1),
            (0.5, 1),
            (0.625, 3),
        ]
        nut = nuts[0]
        assert (nut.id, nut.label, list(nut.probabilities), nut.reasons) == (
            7,
            "M20",
            [0.75, 0.25],
            ["ambiguous"],
        )
        assert (nut.pose.position.y, nut.pose.orientation.w, nut.size.z) == (0.2, 0.8, 0.01)
        assert [(p.x, p.y) for p in nut.outline.points] == [(10, 20), (50, 20), (50, 50), (10, 50)]
    assert "converted: none" in cli("migrate", "new", "--out", "newer").out
    assert contents(Path("newer")) == after


def test_a_bag_is_never_migrated_onto_itself(cli):
    old = write_old_bag(Path("old"), StoragePlugin.MCAP)
    before = contents(old)
    assert cli("migrate", old, "--out", old).status == 1 and contents(old) == before
