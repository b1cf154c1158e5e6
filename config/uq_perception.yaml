# Every parameter, with its default. Copy this file, change it, and give it as params_file.
# Lengths are in metres, angles in radians and times in seconds.
# `/**/` stands for any namespace.

/**/uq_perception:
  ros__parameters:
    # These are read when the node is configured.
    backend: auto            # auto, cpu, tensorrt, tensorrt-rtx, openvino or onnxruntime
    precision: auto          # fp32, fp16 (GPU) or int8 (CPU); auto takes the fastest
    threads: 0               # for a CPU backend; 0 for one a core, up to four
    finder: learned          # learned, depth, whole-frame, or external for your detector's boxes
    rule: risk-bound         # or rank-histogram, threshold, or none (accepts all; for measuring)
    score: calibrated        # or entropy, mutual_information or variance
    threshold: 0.3           # the largest score that the threshold rule accepts
    adaptive: true           # stop once a decision is clear; false runs every pass
    # region: [0.1, 0.1, 0.9, 0.1, 0.9, 0.9, 0.1, 0.9]  # accept only within these corners
    lessons: ""              # a folder to follow; empty for the one that the page gave, or none
    autostart: true          # false leaves the lifecycle to your manager
    transport: auto          # raw or compressed; auto takes raw if both are offered
    reliability: best_effort # reliable resends images lost on a network, if the camera offers it
    target_frame: ""         # give poses in this frame, through /tf; empty for the image's
    crop_folder: ""          # save flagged crops here; empty for nowhere
    crop_folder_mb: 200.0    # and stop at this size
    decision_log: ""         # a file for a line on each object seen; empty for none
    decision_log_mb: 100.0   # the oldest lines and pictures go at this size
    # `uq-perception fixed-camera` writes these three, and table_plane.
    camera_view: ""          # the camera's picture when it was measured, to notice a knock
    # camera_pose: [0.5, 0.0, 0.6, 0.707, 0.707, 0.0, 0.0]  # in target_frame, in place of /tf
    # lens: [640.0, 480.0, 530.0, 530.0, 319.5, 239.5]      # in place of camera_info

    # These can change at any time.
    model: general           # a bundle's folder, or a shipped one: general, stations or sim
    caution: normal          # low and lowest skip less; high lets fewer lookalikes through
    continuous: true         # false classifies only when ~/detect asks
    reuse: true              # keep an object's scores while its pixels stay the same
    silence_timeout: 2.0     # without an image, before diagnostics report it
    # For poses without depth: a, b, c, d of ax + by + cz + d = 0 in the image's frame.
    # This one is for a camera that looks straight down from 0.3 m. The default is none.
    # table_plane: [0.0, 0.0, -1.0, 0.3]

/**/grasp_behaviour:
  ros__parameters:
    # All can change at any time but during a pick.
    max_age: 0.5                 # an older image gives no grasp
    max_future: 0.05             # nor does a stamp further ahead of our clock
    graspable_classes: ["*"]     # names or patterns
    never_grasp: ["CONTAINER*"]  # exceptions to those; [""] for none

    move_arm: false              # accept pick goals; go through the checklist first (docs/picking.md)
    driver: auto                 # youbot or ros2_control; auto takes what is on the graph
    arm_action: ""               # ros2_control's FollowJointTrajectory; empty to find it
    gripper_action: ""           # and its GripperCommand or ParallelGripperCommand
    gripper_effort: 15.0         # newtons, for ros2_control; the youBot driver has no such limit
    arm_frame: arm_link_0        # the arm's base plate in /tf
    joint_speed: 0.5             # the fastest joint's mean; its peak is half as much again
    joint_gains: [2.0, 2.0, 8.0, 8.0, 10.0]  # the youBot driver's trajectory_controller_P
    joint_integral_gains: [0.0, 1.0, 1.0, 1.0, 1.0]  # and its trajectory_controller_I
    perception_timeout: 20.0     # how long a pick waits for results before it gives up

    # The camera's optical frame in the frame of link 5: x, y, z, qx, qy, qz, qw.
    # It places poses whose frame /tf does not know, once you have replaced this example with
    # what `uq-perception hand-eye` measures.
    camera_mount: [0.06, 0.0, 0.0, -0.3536, 0.3536, -0.6124, 0.6124]
    gripper_offset: 0.096        # along link 5, to between the fingertips
    gripper_stroke: 0.0115       # of each finger; the stock gripper's
    gripper_gap: 0.0             # between the closed fingers
    gripper_feedback: false      # true if the fingers' positions are measured, not counted
    finger_width: 0.016          # of a fingertip, to keep it clear of neighbours
    finger_thickness: 0.005
    finger_length: 0.05          # from the palm to between the fingertips
    palm_width: 0.032            # of the hand above them, to keep it clear of tall neighbours
    palm_length: 0.084           # along the line on which they close
    min_grasp_height: 0.008      # above the table
    max_tilt: 0.14               # of the gripper from the vertical, at a grasp
    approach_height: 0.07        # above an object or a slot

    # For a grasp where depth gives no height. An object of another class is then skipped.
    class_heights: [F20_20_B=0.02, F20_20_G=0.02, S40_40_B=0.04, S40_40_G=0.04, M20_100=0.03,
                    M20=0.018, M30=0.025, R20=0.03, BEARING_BOX=0.025, BEARING=0.013,
                    AXIS=0.027, DISTANCE_TUBE=0.01, MOTOR=0.042]

    # Five joint positions each, as the driver counts them.
    look_poses: [2.967, 1.484, -2.112, 3.098, 2.923,
                 2.234, 1.484, -2.112, 3.098, 2.923,
                 3.7, 1.484, -2.112, 3.098, 2.923]
    carry_pose: [2.967, 1.309, -1.326, 3.36, 2.923]  # between table and tray; joint 1 is ignored
    second_looks: [0.15, -0.15]  # an ambiguous object gets one look from each turn off its bearing

    # x, y, z on the tray's surface, in the frame of the arm's base plate, in order of use.
    tray_slots: [-0.225, 0.076, -0.02, -0.225, -0.076, -0.02,
                 -0.201, 0.13, -0.02, -0.201, -0.13, -0.02,
                 -0.166, 0.177, -0.02, -0.166, -0.177, -0.02,
                 -0.121, 0.216, -0.02, -0.121, -0.216, -0.02]
