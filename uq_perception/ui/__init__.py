"""The web page on which a person watches, corrects and teaches the robot."""
