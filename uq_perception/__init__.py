"""Stops a robot from grasping what it does not recognise. docs/python.md lists the public API."""

import os

# Before anything imports ONNX Runtime: a robot must not report to anyone.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
