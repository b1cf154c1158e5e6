"""Frames from bags, videos, folders and live topics, paired with their depth."""
