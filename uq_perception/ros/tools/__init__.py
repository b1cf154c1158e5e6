"""What the commands use of ROS: running nodes, playing frames, watching and recording."""
