"""From an object in an image to the classifier's input."""
