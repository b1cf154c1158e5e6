"""The `grasp_behaviour` node."""
