"""From each kind of finder's maps to objects."""
