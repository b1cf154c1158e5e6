# duq-fashion-mnist without its gradient penalty, and otherwise the same.
method: duq
examples: plain
int8: false
members: 3
crop: {size: 28, window: box}
# One channel: with three equal ones, the penalty can be met by a change of colour, which no image has.
network: {name: duq-cnn, dropout: 0, mean: [0.286], std: [0.353]}
schedule:
  epochs: 30
  epoch_size: 0
  batch_size: 128
  optimiser: sgd
  learning_rate: 0.05
  weight_decay: 0.0001
  decay_at: [0.3333, 0.6667]  # epochs 10 and 20
  decay_factor: 0.2
duq:
  length_scale: 0.1
  momentum: 0.999
  centroid_size: 256
  penalty: none
  initial_std: 0.05
  centroid_std: 1
  centroid_count: 12
  scale_range: 10  # E-DUQ's scale may lie from 0.01 to 1,
  scale_start: 0.7  # and starts at 0.5
views: {mirror: false, degrees: 0, shift: 0, zoom: 0, brightness: 0, contrast: 0}
