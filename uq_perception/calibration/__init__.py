"""Fits thresholds to the outputs of the pipeline as it is deployed."""
