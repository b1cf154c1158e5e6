"""The model bundle: one folder that holds all that a robot needs to know."""
