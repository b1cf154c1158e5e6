"""What starts, feeds, records and scores the nodes, for `replay` and `sim`."""
