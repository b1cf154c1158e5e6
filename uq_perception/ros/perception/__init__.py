"""The `uq_perception` node."""
