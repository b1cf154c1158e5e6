"""The simulator as a node, behind the protocols of the real drivers."""
