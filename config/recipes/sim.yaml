# The shipped `sim` bundle, on images from `uq-perception sim --dataset`.
crop: {size: 64}
schedule: {epochs: 20}
unknown_share: 0.35
finder: null         # the simulator has depth
frame_width_mm: 388  # from the default look poses
same_shape: []       # its M20 and M30 differ in their proportions too
goal: {known_kept: 0.98}
dimensions_mm:       # from the rulebook, and the standards that it names
  F20_20_B: [100, 20, 20]
  F20_20_G: [100, 20, 20]
  S40_40_B: [100, 40, 40]
  S40_40_G: [100, 40, 40]
  M20_100: [112, 30, 30]
  M20: [33, 30, 18]
  M30: [52, 46, 25]
  R20: [45, 30, 30]
  BEARING_BOX: [50, 45, 25]
  BEARING: [32, 32, 13]
  AXIS: [96, 27, 27]
  DISTANCE_TUBE: [32, 32, 10]
  MOTOR: [87, 42, 42]
