"""Trains the finder further, from a bundle's own graph."""
