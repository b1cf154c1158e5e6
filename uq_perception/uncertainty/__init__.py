"""Scores, novelty and thresholds: NumPy functions over the engine's outputs."""
