"""Builds the shipped bundles. A robot needs none of it."""
