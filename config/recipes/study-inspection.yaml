# Manivannan (2020), section 4.2: the mini-Xception for optical inspection.
examples: plain
crop: {size: 128, window: box}
network: {name: mini-xception, dropout: 0.4}
schedule:
  epochs: 3
  epoch_size: 0
  batch_size: 64
  optimiser: adam
  learning_rate: 0.0001
  weight_decay: 0.0005
  decay_at: []
views: {degrees: 5, shift: 0.03, zoom: 0.03}
distinct_views: 15
training_only_dropout: 0
