"""Where a youBot's drivers are on the graph."""

ARM_ACTION = "arm_1/arm_controller/follow_joint_trajectory"
GRIPPER_ACTION = "arm_1/gripper_controller/gripper_cmd"
GRIPPER_POSITIONS = "arm_1/gripper_controller/position_command"
JOINT_STATES, YOUBOT_JOINT_STATES = "joint_states", "arm_1/joint_states"
