"""A camera over the demo's table, and its transforms, for tests of the nodes."""

import numpy as np
from geometry_msgs.msg import TransformStamped, Vector3
from samples import camera_info
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage
from uq_perception_msgs.msg import ClassifiedObjectArray

from uq_perception.geometry.poses import transform
from uq_perception.robot.youbot.kinematics import forward
from uq_perception.ros.messages import image_message, time_message
from uq_perception.ros.perception.node import PerceptionNode
from uq_perception.ros.results import pose_message
from uq_perception.ros.transforms import QOS
from uq_perception.sim.mjcf import CAMERA, CAMERA_MOUNT


def link(parent, child, nanoseconds, x=0.0, yaw=0.0):
    message = TransformStamped(header=Header(stamp=time_message(nanoseconds), frame_id=parent))
    message.child_frame_id, message.transform.translation.x = child, float(x)
    message.transform.rotation.z, message.transform.rotation.w = np.sin(yaw / 2), np.cos(yaw / 2)
    return TFMessage(transforms=[message])


def demo_camera(ros, rendered):
    """Starts the node on the demo's table. `shoot` sends a frame, and returns its result."""

    def start(prefix="", remap="", **parameters):
        names = {"image": "color/image_raw", "depth": "aligned_depth_to_color/image_raw"}
        names["camera_info"] = "color/camera_info"
        rules = [w for k, v in names.items() for w in ("-r", f"{k}:={remap}/{v}")]
        parameters = {"model": "sim", "finder": "depth", "reliability": "reliable"} | parameters
        ros.start(PerceptionNode, ["--ros-args", *rules], **parameters)
        results = ros.listen(ClassifiedObjectArray, "objects")
        colour, depth, info = (
            ros.speak(kind, f"{prefix}/{name}")
            for kind, name in zip((Image, Image, CameraInfo), names.values(), strict=True)
        )

        def shoot(header=None, depth_frame="camera", wait=True):
            header = header or ros.header()
            info.publish(camera_info(header, CAMERA))
            ros.pause(0.05)
            if depth_frame:
                other = Header(stamp=header.stamp, frame_id=depth_frame)
                depth.publish(image_message(other, rendered.depth))
            colour.publish(image_message(header, rendered.image))
            return (
                wait and ros.wait(lambda: [r for r in results if r.header.stamp == header.stamp])[0]
            )

        shoot.results = results
        return shoot

    return start


def camera_over_the_table(ros, rendered, frame):
    pose = forward(rendered.joints) @ transform(*CAMERA_MOUNT)
    if frame == "body":
        pose = pose @ np.linalg.inv(transform(0, 0, 0, -0.5, 0.5, -0.5, 0.5))
    message, placed = link("base_link", "camera", 0), pose_message(pose)
    moved = message.transforms[0].transform
    moved.rotation, moved.translation = (
        placed.orientation,
        Vector3(x=pose[0, 3], y=pose[1, 3], z=pose[2, 3]),
    )
    ros.speak(TFMessage, "/tf_static", QOS["/tf_static"]).publish(message)
    ros.pause(0.2)
