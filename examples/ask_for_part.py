"""Asks for a part, and prints where to grasp it and what to avoid.

Usage: python3 ask_for_part.py M20. Set the perception node's `target_frame` to the base frame.
"""

import sys
import time

import rclpy
from geometry_msgs.msg import Point, Vector3
from rclpy.node import Node
from uq_perception_msgs.msg import GraspDecisionArray
from uq_perception_msgs.srv import Detect
from vision_msgs.msg import Detection3DArray

PATIENCE = 30.0  # seconds


def xyz(point: Point | Vector3) -> str:
    return f"{point.x:.3f} {point.y:.3f} {point.z:.3f}"


def ask(node: Node, label: str) -> int:
    decisions: list[GraspDecisionArray] = []
    obstacles: list[Detection3DArray] = []
    node.create_subscription(GraspDecisionArray, "grasp_decisions", decisions.append, 10)
    node.create_subscription(Detection3DArray, "obstacles_3d", obstacles.append, 10)
    detect, deadline = (
        node.create_client(Detect, "uq_perception/detect"),
        time.monotonic() + PATIENCE,
    )
    problem = "the perception node does not answer"
    while time.monotonic() < deadline and detect.wait_for_service(PATIENCE):
        answer = detect.call_async(Detect.Request(labels=[label]))
        rclpy.spin_until_future_complete(node, answer, timeout_sec=PATIENCE)
        if not answer.done():
            break
        problem = answer.result().message or f"no {label} may be grasped, with room for the fingers"
        for _ in range(10):  # the decisions follow the result
            rclpy.spin_once(node, timeout_sec=0.02)
        # All three messages of one image have its header.
        header = answer.result().result.header
        granted = [d for m in decisions if m.header == header for d in m.decisions if d.has_grasp]
        grasp = next((d for d in granted if d.object.label == label), None)
        scene = next((m for m in obstacles if m.header == header), None)
        if grasp and scene:
            print("grasp", xyz(grasp.grasp_pose.position), "in", header.frame_id)
            print(f"open {grasp.opening:.3f}")
            for other in scene.detections:
                if other.id != str(grasp.object.id):
                    print("avoid", xyz(other.bbox.center.position), "size", xyz(other.bbox.size))
            return 0
    print(problem, file=sys.stderr)
    return 1


if __name__ == "__main__":
    rclpy.init()
    sys.exit(ask(Node("ask_for_part"), sys.argv[1]))
