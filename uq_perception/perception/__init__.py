"""From an image to flagged objects."""
