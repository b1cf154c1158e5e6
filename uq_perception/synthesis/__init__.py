"""Generated surfaces and decoys, so that nobody has to photograph the unknown."""
