# duq-fashion-mnist at half the width and on a short schedule, for two cores.
method: duq
examples: plain
int8: false
members: 3
crop: {size: 28, window: box}
network: {name: duq-cnn, width: 0.5, dropout: 0, mean: [0.286], std: [0.353]}
schedule:
  epochs: 12
  epoch_size: 0
  batch_size: 128
  optimiser: sgd
  learning_rate: 0.1
  weight_decay: 0.0001
duq:
  length_scale: 0.1
  momentum: 0.99
  centroid_size: 256
  penalty_weight: 0.05
  initial_std: 0.05
  scale_range: 10  # E-DUQ's scale may lie from 0.01 to 1,
  scale_start: 0.7  # and starts at 0.5
views: {mirror: false, degrees: 0, shift: 0, zoom: 0, brightness: 0, contrast: 0}
