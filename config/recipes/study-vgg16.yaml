# Manivannan (2020), section 4.2: VGG-16 on CIFAR-10, CIFAR-100 and SVHN (which needs mirror: false).
examples: plain
crop: {size: 32, window: box}
network: {name: vgg16-study, dropout: 0.2}
schedule:
  epochs: 160
  epoch_size: 0
  batch_size: 128
  optimiser: sgd
  learning_rate: 0.01
  weight_decay: 0.0005
  decay_at: [0.3125, 0.5, 0.6875]  # epochs 50, 80 and 110
views: {degrees: 10, shift: 0.1, zoom: 0.1}
distinct_views: 15
training_only_dropout: 0
