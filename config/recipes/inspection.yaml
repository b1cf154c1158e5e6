# Optical inspection with a pretrained backbone, for when there are a few thousand images.
examples: plain
int8: false
members: 3
same_shape: []
crop: {size: 128, window: box}
network: {dropout: 0.1}
schedule: {epochs: 10, epoch_size: 0, batch_size: 32, learning_rate: 0.001}
views: {degrees: 5, shift: 0.03, zoom: 0.03}
