# The shipped `stations` bundle: the default recipe, made faster.
frame_width_mm: 380       # of that dataset's camera, estimated from the rulebook's object sizes
slim: {share: 0.5, blocks: 2, epochs: 8}  # the earlier ones are needed to tell what is unknown
passes_per_view: 3
training_only_dropout: 2  # so that the passes of a view part only at the last block
goal: {known_kept: 0.96}   # a slim network needs a stricter limit on novelty to refuse as much
