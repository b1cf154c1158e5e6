"""Frames from bags, videos, folders and live topics, each with its depth and camera info."""
