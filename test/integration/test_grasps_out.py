"""What another team's arm gets: outlines, grasps and obstacles."""

import math
import subprocess
import sys

import cv2
import numpy as np
import pytest
from demo_camera import camera_over_the_table
from places import ROOT
from uq_perception_msgs.msg import GraspDecisionArray
from vision_msgs.msg import Detection2DArray, Detection3DArray

import uq_perception
from uq_perception.geometry.poses import transform
from uq_perception.robot.youbot.kinematics import forward
from uq_perception.ros.behaviour.node import BehaviourNode
from uq_perception.ros.results import detection_of
from uq_perception.sim.episode import TABLE_TOP
from uq_perception.sim.mjcf import CAMERA, CAMERA_MOUNT


def test_results_carry_outlines_footprints_and_grasps(ros, camera, rendered):
    shoot = camera()
    ros.start(BehaviourNode, gripper_stroke=0.035, max_age=60.0)
    decisions = ros.listen(GraspDecisionArray, "grasp_decisions")
    first, second = shoot(), shoot()
    assert [found.scored_at for found in second.objects] == [first.header.stamp] * 5
    assert len(first.view.points) >= 4
    to_arm = forward(rendered.joints) @ transform(*CAMERA_MOUNT)
    items = {item.solid.name: item for item in rendered.episode.items}
    for decision in ros.wait(lambda: decisions)[0].decisions:
        found = detection_of(decision.object)
        assert cv2.pointPolygonTest(np.float32(found.outline), found.box.centre, False) > 0
        assert bool(found.failed_tests) == found.uncertain != decision.has_grasp
        if decision.has_grasp:
            item, p = items[found.label], decision.grasp_pose.position
            corners = found.footprint.moved(to_arm).corners
            assert corners[:, 2] == pytest.approx(TABLE_TOP, abs=0.002)
            assert cv2.pointPolygonTest(np.float32(corners[:, :2]), (item.x, item.y), True) > -0.001
            assert (to_arm @ [p.x, p.y, p.z, 1])[:2] == pytest.approx([item.x, item.y], abs=0.006)
            assert decision.opening == pytest.approx(item.solid.bounds[1][1] + 0.016, abs=0.006)


def test_what_the_finder_misses_is_still_on_the_table(ros, camera):
    shoot, detector = camera(finder="external"), ros.speak(Detection2DArray, "detections")
    header = ros.header()
    shoot(header, wait=False)
    result = ros.ask(detector, Detection2DArray(header=header), shoot.results)
    assert not result.objects and len(result.unclaimed) == 5


def test_the_example_client_gets_a_grasp_and_the_obstacles_in_the_base_frame(ros, camera, rendered):
    shoot = camera(target_frame="base_link")
    ros.start(BehaviourNode, gripper_stroke=0.04, max_age=60.0)
    camera_over_the_table(ros, rendered, "optical")
    command = [sys.executable, ROOT / "examples/ask_for_part.py", "M30"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as client:
        while client.poll() is None:  # it gives up by itself
            shoot()
        grasp, _, *others = (line.split() for line in client.stdout)
    places = {item.solid.name: (item.x, item.y) for item in rendered.episode.items}
    assert np.float64(grasp[1:3]) == pytest.approx(places.pop("M30"), abs=0.006)
    assert grasp[-1] == "base_link" and len(others) == 4
    for place in places.values():  # the carrot and the can among them
        assert min(math.dist(place, np.float64(other[1:3])) for other in others) < 0.015


def test_what_no_box_claims_is_an_obstacle_too(ros, camera):
    shoot, detector = camera(finder="external"), ros.speak(Detection2DArray, "detections")
    obstacles, header = ros.listen(Detection3DArray, "obstacles_3d"), ros.header()
    shoot(header, wait=False)
    seen = ros.ask(detector, Detection2DArray(header=header), obstacles).detections
    assert len(seen) == 5 and all(0.01 < one.bbox.size.z < 0.1 for one in seen)


def test_plan_grasp_needs_no_arm_and_refuses_what_is_flagged(rendered):
    model = uq_perception.load("sim", finder="depth")
    found = model.predict(rendered.image, depth=rendered.depth, camera=CAMERA)
    for one in found:
        grasp = uq_perception.plan_grasp(one, found)
        assert (grasp is None) == one.uncertain
        if grasp:
            assert math.dist(grasp.pose[:3, 3], one.placement.position) < 0.015
            assert grasp.opening == pytest.approx(one.placement.size[1] + 0.016, abs=0.002)
            assert uq_perception.plan_grasp(one, found, max_opening=0.01) is None
