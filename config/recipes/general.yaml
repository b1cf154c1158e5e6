# Fine-tunes the last three blocks of `general`'s backbone. It is meant for a GPU.
network: {name: general, frozen_stages: 3, dropout: 0.1}
crop: {size: 112}
schedule: {epochs: 12, learning_rate: 0.0001}
passes: 8
distinct_views: 8
training_only_dropout: 0
int8: false  # a transformer's activations have outliers that eight bits cannot hold
