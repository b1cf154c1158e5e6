"""Judges an object by how like a class's taught examples it is. docs/lessons.md has the method."""
