"""Images, boxes, crops and geometry: NumPy and OpenCV, with no network."""
