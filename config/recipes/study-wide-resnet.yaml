# Manivannan (2020), section 4.2: Wide-ResNet-28-8 on CIFAR-10, CIFAR-100 and SVHN.
examples: plain
crop: {size: 32, window: box}
network: {name: wide-resnet-28-8, dropout: 0.3}
schedule:
  epochs: 110
  epoch_size: 0
  batch_size: 128
  optimiser: adam
  learning_rate: 0.001
  weight_decay: 0.0005
  decay_at: [0.4545, 0.7273]  # epochs 50 and 80
views: {degrees: 10, shift: 0.1, zoom: 0.1}
distinct_views: 15
training_only_dropout: 0
