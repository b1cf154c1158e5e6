"""Labelled images on disk, read without torch."""
