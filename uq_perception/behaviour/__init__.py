"""The grasp gate, the pick sequence and the arm's kinematics: no ROS, no clock of their own."""
