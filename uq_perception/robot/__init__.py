"""From flagged objects to grasps: the gate, the pick and the arm. It has no ROS and no clock."""
