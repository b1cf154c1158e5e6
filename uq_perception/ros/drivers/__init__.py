"""One file for each way to command an arm. Only `topics` needs no package beyond ROS's base."""
