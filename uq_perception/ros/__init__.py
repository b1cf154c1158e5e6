"""Thin nodes and bags: the only package that imports rclpy."""
