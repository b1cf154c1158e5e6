"""Judges an object by how like a class's taught examples it is. docs/teaching.md has the method."""
