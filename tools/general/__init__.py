"""Makes the `general` bundle, which the robot then teaches without torch."""
