"""The behaviour node against the simulator's drivers, and the simulator as a strict driver."""

import math
import signal
import sys
from contextlib import closing
from functools import partial

import numpy as np
import pytest
from brics_actuator.msg import JointPositions, JointValue
from control_msgs.action import FollowJointTrajectory
from rclpy.action import ActionClient
from rclpy.node import Node
from sensor_msgs.msg import JointState
from toy_robot import SETTINGS
from uq_perception_msgs.action import Pick
from uq_perception_msgs.msg import ClassifiedObject, ClassifiedObjectArray, GraspDecisionArray

from uq_perception.robot.arm import Arm
from uq_perception.robot.trajectory import Trajectory
from uq_perception.robot.youbot import kinematics
from uq_perception.robot.youbot.kinematics import ARM_JOINTS, FINGER_JOINTS
from uq_perception.ros.behaviour.node import BehaviourNode
from uq_perception.ros.drivers.choice import DriverChoice
from uq_perception.ros.drivers.joint_states import JointStateFeed
from uq_perception.ros.drivers.sharing import TOUR_NODE
from uq_perception.ros.drivers.trajectory_action import trajectory_message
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

    def send(change, seconds, names=ARM_JOINTS, positions_only=False, from_here=True):
        start = simulator.world.arm_joints
        path = np.array([start, start + change])
        goal = Trajectory.along([path], np.abs(change).max() / seconds, np.zeros(5))
        message = trajectory_message(goal)
        message.joint_names, message.points = list(names), message.points[not from_here :]
        for point in message.points if positions_only else ():
            point.velocities = []
        return ros.result(client.send_goal_async(FollowJointTrajectory.Goal(trajectory=message)))

    ros.simulator, ros.send = simulator, send
    yield ros
    client.destroy()


def test_the_simulated_youbot_refuses_what_the_real_one_does(youbot):
    turn = np.array([0.2, 0, 0, 0, 0])
    assert not youbot.send(turn, 1, positions_only=True).accepted
    assert not youbot.send(turn, 1, names=ARM_JOINTS[:4] + ("other",)).accepted  # noqa: RUF005
    assert not youbot.send(np.array([0, 0, 0, 0.35, 0]), 2).accepted  # joint 4 to 3.448
    assert not youbot.node.count_subscribers("arm_1/arm_controller/joint_trajectory")
    before = youbot.simulator.world.positions[:5]
    handle = youbot.send(turn, 0.5, names=ARM_JOINTS[::-1])
    assert youbot.result(handle.get_result_async()).result.error_code == 0
    assert youbot.simulator.world.positions[:5] - before == pytest.approx(turn, abs=0.01)


def test_a_goal_that_does_not_start_from_the_joints_is_accepted_and_lunges(youbot):
    assert youbot.send(np.array([0.2, 0, 0, 0, 0]), 1, from_here=False).accepted
    assert "rad/s" in youbot.wait(lambda: youbot.simulator.commands.refusals)[0]


def test_it_never_ends_a_cancelled_goal(youbot):
    before = youbot.simulator.world.positions[0]
    handle = youbot.send(np.array([1.0, 0, 0, 0, 0]), 2)
    result = handle.get_result_async()
    youbot.wait(lambda: youbot.simulator.world.positions[0] > before + 0.1)
    youbot.result(handle.cancel_goal_async())
    youbot.pause(6.5)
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
    ros.start(SimNode, driver="ros2_control")
    monkeypatch.delitem(sys.modules, "uq_perception.ros.drivers.youbot", raising=False)
    monkeypatch.setitem(sys.modules, "brics_actuator.msg", None)
    ros.start(BehaviourNode, move_arm=True, driver="youbot")
    assert ros.diagnosed("the youbot driver needs brics_actuator")
    ros.start(BehaviourNode, move_arm=True)
    assert ros.facts(ros.diagnosed("ok", exactly=True))["driver"] == "ros2_control"


def connected_arm(ros):
    """And a function that runs one of its waits to the end."""
    node = ros.start(partial(Node, "mover"), use_sim_time=True)
    drivers = DriverChoice(node)
    arm = Arm(kinematics, lambda: drivers.find(SETTINGS))
    JointStateFeed(node, arm)
    ros.wait(lambda: arm.log.stamp)

    def do(steps, until=lambda: False):
        def is_done():
            arm.now = node.get_clock().now().nanoseconds / 1e9
            return next(steps, True) or until()

        ros.wait(is_done)

    do(arm.connect(SETTINGS))
    return arm, do


@pytest.mark.parametrize("parallel", [False, True])
def test_either_of_ros2_controls_gripper_actions_is_taken(ros, monkeypatch, parallel):
    monkeypatch.setattr(SimNode, "_photograph", lambda *_: None)
    simulator = ros.start(SimNode, driver="ros2_control", parallel_gripper=parallel)
    arm, do = connected_arm(ros)
    do(arm.open(0.02))
    assert simulator.world.positions[5] == pytest.approx(0.02, abs=0.0015)


def test_the_arm_is_stopped_even_if_the_driver_has_reported_success_too_soon(youbot):
    """The real driver does so when it looks at its joints just as a goal comes in."""
    arm, do = connected_arm(youbot)
    start, world = arm.joints[0], youbot.simulator.world
    do(
        arm.move([[arm.joints + np.array([1.5, 0, 0, 0, 0])]], 0.5),
        lambda: arm.joints[0] > start + 0.05,
    )
    youbot.simulator._actions[-1]._end(True, FollowJointTrajectory.Result())
    youbot.pause(0.2)
    do(arm.come_to_rest())
    assert world.arm_joints[0] < start + 0.6 and not youbot.simulator.commands.refusals


def test_a_speed_that_the_driver_cannot_follow_is_held_and_the_log_says_how_to_raise_it(
    youbot, capfd
):
    node = youbot.start(BehaviourNode, move_arm=True, joint_speed=1.0)
    assert youbot.diagnosed("joint_speed is held to 0.5").level == b"\x01"
    assert "trajectory_controller_P" in capfd.readouterr().err
    assert youbot.set(node, joint_gains=[20.0] * 5).successful
    assert youbot.diagnosed("ok", exactly=True)


@pytest.mark.parametrize(
    ("parameters", "said"), [({"driver": "topics"}, "`driver: auto`"), ({}, "`hand-eye` is moving")]
)
def test_a_goal_is_rejected_on_a_wrong_setting_and_during_a_tour(ros, capfd, parameters, said):
    node = ros.start(BehaviourNode, move_arm=True, **parameters)
    if not parameters:
        ros.start(partial(Node, TOUR_NODE))
        ros.wait(lambda: TOUR_NODE in node.get_node_names())
    client = ActionClient(ros.node, Pick, "pick")
    ros.wait(client.server_is_ready)
    assert not ros.result(client.send_goal_async(Pick.Goal())).accepted
    assert said in capfd.readouterr().err.partition("rejected a pick")[2]
    client.destroy()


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

    def reason(scored_at, **fields):
        found = ClassifiedObject(id=7, label="M20", confidence=0.9, **fields)
        found.scored_at.sec = scored_at
        message = ClassifiedObjectArray(header=ros.header(), objects=[found], frame_ok=True)
        message.class_names = ["M20", "CONTAINER_RED"]
        return ros.ask(source, message, heard).decisions[0].reason

    assert reason(1, entropy=0.9, reasons=["ambiguous"]) == "ambiguous"
    assert [reason(2, entropy=0.1, uncertain=False) for _ in range(5)] == ["flagged_before"] * 5
    assert reason(3, entropy=0.1, uncertain=False) == "accepted"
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
