"""A bundle: its manifest, its files, and how its graphs are read."""
