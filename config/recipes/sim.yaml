# The shipped `sim` bundle, on images from `uq-perception sim --dataset`.
crop: {size: 64}
schedule: {epochs: 20}
unknown_share: 0.35
finder: null         # the simulator has depth
frame_width_mm: 388  # from the default look poses
same_shape: []       # its M20 and M30 differ in their proportions too
