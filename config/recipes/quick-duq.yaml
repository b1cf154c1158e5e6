# DUQ's CNN at full width for four epochs, with no gradient penalty: that saves most of a step's time.
method: duq
examples: plain
int8: false
members: 3
crop: {size: 28, window: box}
network: {name: duq-cnn, dropout: 0, mean: [0.286, 0.286, 0.286], std: [0.353, 0.353, 0.353]}
schedule:
  epochs: 4
  epoch_size: 0
  batch_size: 128
  optimiser: sgd
  learning_rate: 0.1
  weight_decay: 0.0001
duq:
  length_scale: 0.1
  momentum: 0.99
  centroid_size: 256
  penalty: none
  initial_std: 0.05
  scale_range: 10  # E-DUQ's scale may lie from 0.01 to 1
views: {mirror: false, degrees: 0, shift: 0, zoom: 0, brightness: 0, contrast: 0}
