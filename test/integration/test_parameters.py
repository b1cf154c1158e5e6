"""The nodes' parameters, and the files that set them."""

from pathlib import Path

import numpy as np
import pytest
from rclpy.parameter import Parameter
from uq_perception_msgs.msg import ClassifiedObject

from uq_perception.errors import UQError
from uq_perception.io.files import shipped
from uq_perception.io.text import read_yaml
from uq_perception.robot.settings import BehaviourSettings
from uq_perception.ros.behaviour.node import BehaviourNode
from uq_perception.ros.parameter_files import with_clean_files
from uq_perception.ros.perception.parameters import PerceptionParameters

GREY = np.full((48, 64, 3), 128, np.uint8)
NUT = ClassifiedObject(label="M20", confidence=0.9, uncertain=False)


def test_bad_parameters_are_refused_with_the_range(ros):
    with pytest.raises(UQError, match=r"max_age: must be from 0\.01 to 60, not -1"):
        ros.start(BehaviourNode, max_age=-1.0)
    with pytest.raises(UQError, match="did you mean 'move_arm'"):
        ros.start(BehaviourNode, move_amr=True)
    node = ros.start(BehaviourNode, max_age=2)
    for value in (100.0, 100, "soon", True):
        (answer,) = node.set_parameters([Parameter("max_age", value=value)])
        assert not answer.successful and ("60" in answer.reason or "number" in answer.reason)
    assert "from -1 to 1 metres" in ros.set(node, tray_slots=[1e9, 0.0, 0.0]).reason
    assert "from -3.15 to 3.15" in ros.set(node, second_looks=[99.0]).reason
    assert "CLASS=METRES" in ros.set(node, class_heights=["M20: 18"]).reason
    assert "cannot be undeclared" in ros.set(node, never_grasp=None).reason
    assert node.get_parameter("never_grasp").value == ["CONTAINER*"]
    assert ros.set(node, never_grasp=[""]).successful
    assert node.get_parameter("max_age").value == 2
    assert node.describe_parameter("max_age").floating_point_range[0].to_value == 60


@pytest.mark.parametrize(
    ("node", "schema"),
    [("uq_perception", PerceptionParameters), ("grasp_behaviour", BehaviourSettings)],
)
def test_the_yaml_lists_every_parameter_with_its_default(node, schema):
    listed = read_yaml(shipped("config/uq_perception.yaml"))[f"/**/{node}"]["ros__parameters"]
    assert schema(**listed) == schema()
    assert set(schema.model_fields) - set(listed) <= {
        "region",
        "table_plane",
        "lens",
        "camera_pose",
    }  # as comments
    assert all(field.description for field in schema.model_fields.values())


def started_with(ros, file, *arguments):
    given = ["--ros-args", "--params-file", str(file), *arguments]
    return ros.start(BehaviourNode, with_clean_files(given, ["grasp_behaviour"], Path()))


def test_a_parameter_file_as_people_save_it(ros):
    text = "grasp_behaviour:\r\n\tros__parameters:\r\n"
    text += "\t\tsecond_looks: [0, 0.5]\r\n\t\tnever_grasp: []\r\n"
    Path("mine.yaml").write_bytes(text.encode("utf-8-sig"))
    node = started_with(ros, "mine.yaml")
    assert [node.get_parameter(name).value for name in ("second_looks", "never_grasp")] == [
        [0, 0.5],
        [],
    ]
    for wrong, right in (
        ("ros_parameters", "ros__parameters"),
        ("grasp_behavior", "grasp_behaviour"),
    ):
        Path("mine.yaml").write_text(text.replace(right, wrong))
        with pytest.raises(UQError, match=f"did you mean '{right}'"):
            started_with(ros, "mine.yaml")


@pytest.mark.parametrize("namespace", ["/", "/left", "/cell/youbot"])
def test_the_shipped_files_work_in_any_namespace(ros, namespace):
    node = started_with(ros, shipped("config/sim.yaml"), "-r", f"__ns:={namespace}")
    assert node.get_parameter("gripper_stroke").value == 0.035


@pytest.mark.parametrize(
    ("sections", "remap", "max_age"),
    [
        (["/left/grasp_behaviour", "/right/grasp_behaviour"], "__ns:=/right", 2),
        (["/**/grasp_behaviour", "/**"], "__ns:=/right", 1),
        (["picker"], "grasp_behaviour:__node:=picker", 1),
        (["uq_perception"], "a:=b", 0.5),  # a file for the other node alone
        (["grasp_behaviour"], "__ns:=/left", None),
        (["/**", "grasp_behaviour"], "__ns:=/left", None),
        (["/**/grasp_behaviour", "/**/uq_perception"], "__node:=picker", None),
        (["my_robot"], "a:=b", None),
    ],
)
def test_a_file_whose_sections_miss_the_node_is_refused(ros, sections, remap, max_age):
    lines = (
        f"{name}:\n  ros__parameters: {{max_age: {n}}}\n" for n, name in enumerate(sections, 1)
    )
    Path("mine.yaml").write_text("".join(lines))
    if max_age:
        assert started_with(ros, "mine.yaml", "-r", remap).get_parameter("max_age").value == max_age
    else:
        with pytest.raises(UQError, match="has no section for the node /"):
            started_with(ros, "mine.yaml", "-r", remap)
