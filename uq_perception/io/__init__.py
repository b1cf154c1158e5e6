"""Users' files and recordings: reading them, and writing without loss."""
