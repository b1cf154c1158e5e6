# The shipped `stations` bundle: the default recipe, and the scale of that dataset's camera.
frame_width_mm: 380  # estimated from the rulebook's object sizes
