# Manivannan (2020), section 4.2: the mini-Xception on RoboCup@Work objects.
examples: plain
passes: 10
crop: {size: 64}
network: {name: mini-xception, dropout: 0.4}
schedule:
  epochs: 100
  epoch_size: 0
  batch_size: 64
  optimiser: sgd
  learning_rate: 0.01
  weight_decay: 0.0005
  decay_at: [0.5, 0.8]
distinct_views: 15
training_only_dropout: 0
