# What differs from the defaults in the simulator.
/**/uq_perception:
  ros__parameters:
    model: sim
    finder: depth

/**/grasp_behaviour:
  ros__parameters:
    move_arm: true
    gripper_stroke: 0.035
