"""Boxes, the lens, the table and transforms."""
