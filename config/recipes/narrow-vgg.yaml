# study-vgg16 at a quarter of the width and on a short schedule, for CIFAR-10 on two cores.
examples: plain
int8: false
members: 3
crop: {size: 32, window: box}
network: {name: vgg16-study, width: 0.25, dropout: 0.05}
schedule: {epochs: 20, epoch_size: 0, batch_size: 256, learning_rate: 0.004}
views: {degrees: 10, shift: 0.1, zoom: 0.1}
distinct_views: 15
training_only_dropout: 0
