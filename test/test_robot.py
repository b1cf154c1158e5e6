"""The behaviour node against the simulator's drivers, and the simulator as a strict driver."""

import math
import signal
import sys
from contextlib import closing

import numpy as np
import pytest
from brics_actuator.msg import JointPositions, JointValue
from control_msgs.action import FollowJointTrajectory
from rclpy.action import ActionClient
from sensor_msgs.msg import JointState
from uq_perception_msgs.action import Pick
from uq_perception_msgs.msg import ClassifiedObject, ClassifiedObjectArray, GraspDecisionArray

from uq_perception.robot.trajectory import Trajectory
from uq_perception.robot.youbot.kinematics import ARM_JOINTS, FINGER_JOINTS
from uq_perception.ros.behaviour.node import BehaviourNode
from uq_perception.ros.drivers.trajectories import trajectory_message
from uq_perception.ros.sim.node import SimNode
from uq_perception.ros.tools.processes import NodeProcess

NUT = ClassifiedObject(label="M20", confidence=0.9, uncertain=False)


@pytest.fixture
def youbot(ros, monkeypatch):
    monkeypatch.setattr(SimNode, "_photograph", lambda *_: None)
    simulator = ros.start(SimNode, driver="youbot")
    client = ActionClient(
        ros.node, FollowJointTrajectory, "arm_1/arm_controller/follow_joint_trajectory"
    )
    ros.wait(client.server_is_ready)

    def send(change, seconds, names=ARM_JOINTS, positions_only=False):
        goal = Trajectory.resting(simulator.world.targets[:5] + change, seconds)
        message = trajectory_message(names, goal, positions_only)
        return ros.result(client.send_goal_async(FollowJointTrajectory.Goal(trajectory=message)))

    ros.simulator, ros.send = simulator, send
    yield ros
    client.destroy()


def test_the_simulated_youbot_refuses_what_the_real_one_does(youbot):
    turn = np.array([0.2, 0, 0, 0, 0])
    assert not youbot.send(turn, 1, positions_only=True).accepted
    assert not youbot.send(turn, 1, names=ARM_JOINTS[:4] + ("other",)).accepted  # noqa: RUF005
    assert not youbot.send(np.array([0, 0, 0, 0.35, 0]), 2).accepted  # joint 4 to 3.448
    assert not youbot.send(turn * 9, 1).accepted
    assert not youbot.node.count_subscribers("arm_1/arm_controller/joint_trajectory")
    before = youbot.simulator.world.positions[:5]
    handle = youbot.send(turn, 0.5, names=ARM_JOINTS[::-1])
    assert youbot.result(handle.get_result_async()).result.error_code == 0
    youbot.pause(0.4)
    assert youbot.simulator.world.positions[:5] - before == pytest.approx(turn, abs=0.01)


def test_it_never_ends_a_cancelled_goal(youbot):
    before = youbot.simulator.world.positions[0]
    handle = youbot.send(np.array([1.0, 0, 0, 0, 0]), 2)
    result = handle.get_result_async()
    youbot.wait(lambda: youbot.simulator.world.positions[0] > before + 0.1)
    youbot.result(handle.cancel_goal_async())
    youbot.pause(2.5)
    assert not result.done() and youbot.simulator.world.positions[0] < before + 0.7


def test_its_fingers_need_a_unit_and_are_read_once_a_second(youbot):
    gripper = youbot.speak(JointPositions, "arm_1/gripper_controller/position_command")
    states = youbot.listen(JointState, "arm_1/joint_states")
    for unit, expected in (("", 0), ("m", 0.03)):
        values = [JointValue(joint_uri=name, unit=unit, value=0.03) for name in FINGER_JOINTS]
        gripper.publish(JointPositions(positions=values))
        count = len(states)
        youbot.wait(lambda count=count: len(states) > count + 55)
        assert states[-1].position[5] == pytest.approx(expected, abs=0.001)
    assert len({state.position[5] for state in states}) <= math.ceil(len(states) / 25) + 1


@pytest.mark.parametrize(
    ("driver", "states"),
    [
        ("youbot", "/arm_1/joint_states"),
        ("ros2_control", "/joint_states"),
        ("topics", "/joint_states"),
    ],
)
def test_auto_takes_the_driver_on_the_graph_and_says_so(ros, monkeypatch, capfd, driver, states):
    monkeypatch.setattr(SimNode, "_photograph", lambda *_: None)
    ros.start(BehaviourNode, move_arm=True)
    assert ros.diagnosed("no arm driver").level == b"\x02"
    ros.start(SimNode, driver=driver)
    facts = ros.facts(ros.diagnosed("ok", exactly=True))
    assert (facts["driver"], facts["joint_states"]) == (driver, states)
    assert f"through the {driver} driver" in capfd.readouterr().err


def test_a_missing_package_turns_off_only_its_own_driver(ros, monkeypatch):
    monkeypatch.setattr(SimNode, "_photograph", lambda *_: None)
    ros.start(SimNode, driver="topics")
    for module in ("youbot", "ros2_control", "trajectory_action"):
        monkeypatch.delitem(sys.modules, f"uq_perception.ros.drivers.{module}", raising=False)
    monkeypatch.setitem(sys.modules, "control_msgs.action", None)
    ros.start(BehaviourNode, move_arm=True, driver="ros2_control")
    assert ros.diagnosed("the ros2_control driver needs control_msgs")
    ros.start(BehaviourNode, move_arm=True)
    assert ros.facts(ros.diagnosed("ok", exactly=True))["driver"] == "topics"


def test_the_arm_is_off_by_default_and_a_missing_driver_is_a_fault(ros):
    node, client = ros.start(BehaviourNode), ActionClient(ros.node, Pick, "pick")
    ros.wait(client.server_is_ready)
    assert not ros.result(client.send_goal_async(Pick.Goal())).accepted
    ros.set(node, move_arm=True)
    result = ros.result(ros.result(client.send_goal_async(Pick.Goal())).get_result_async()).result
    assert result.outcome == result.OUTCOME_ARM_FAULT and "no arm driver" in result.message
    client.destroy()


def test_decisions_have_memory_and_a_grant_without_a_pose_is_explained(ros, capfd):
    ros.start(BehaviourNode, never_grasp=["container*"])
    heard = ros.listen(GraspDecisionArray, "grasp_decisions")
    source = ros.speak(ClassifiedObjectArray, "objects")

    def reason(**fields):
        found = ClassifiedObject(id=7, label="M20", confidence=0.9, **fields)
        message = ClassifiedObjectArray(header=ros.header(), objects=[found], frame_ok=True)
        message.class_names = ["M20", "CONTAINER_RED"]
        return ros.ask(source, message, heard).decisions[0].reason

    assert reason(entropy=0.9, reasons=["ambiguous"]) == "ambiguous"
    assert [reason(entropy=0.1, uncertain=False) for _ in range(5)] == ["flagged_before"] * 5
    assert reason(entropy=0.2, uncertain=False) == "accepted"
    assert ros.diagnosed("'container*' matches no class").level == b"\x01"
    log = capfd.readouterr().err
    assert "granted without a pose" in log and "'container*' matches no class" in log


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_withdraws_the_grants_first(ros, number):
    with closing(NodeProcess("behaviour", {"max_age": 60.0})) as node:
        heard = ros.listen(GraspDecisionArray, "grasp_decisions")
        source = ros.speak(ClassifiedObjectArray, "objects")
        message = ClassifiedObjectArray(header=ros.header(), objects=[NUT], frame_ok=True)
        assert ros.ask(source, message, heard).decisions[0].grasp
        node.process.send_signal(number)
        assert ros.wait(lambda: not heard[-1].decisions, timeout=5)
