format_version: 2
method: duq
classes: ['1', '2', '10']
passes: 1
outputs: [probabilities, features, certainty]
crop: {size: 16, window: box}
colour: true
finder: null
size:
  ranges: {}
  frame_width_mm: null
  same_shape: []
  dimensions_mm: {}
  tolerance_mm: 2.5
conditions: {aspect: null, venue_factor: 1.0, depth: false, glare: 0.1, blur: null}
calibration:
  data: shapes
  finder: whole-frame
  goal: {max_risk: 0.05, confidence: 0.9, known_kept: 0.99, score: entropy, recalibration: null}
  held_out_objects: 18
  decoys: 0
  recalibration: null
  thresholds:
  - precision: fp32
    schedule: [1]
    novelty: 0.06671150028705597
    score: 0.6000000000000001
    familiar_novelty: 0.026934772729873657
    expected_score: 0.6000000000000001
    score_margins: []
    novelty_margins: []
    score_ranges:
      entropy: [1.5088912900347315e-11, 0.038876085937134534]
    certificate: {certified: true, images: 63, accepted: 63, wrong: 0, more_images: null}
    emulated: false
  - precision: fp16
    schedule: [1]
    novelty: 0.06677234917879105
    score: 0.6000000000000001
    familiar_novelty: 0.026935413479804993
    expected_score: 0.6000000000000001
    score_margins: []
    novelty_margins: []
    score_ranges:
      entropy: [1.577976505186626e-11, 0.039099819430059704]
    certificate: {certified: true, images: 63, accepted: 63, wrong: 0, more_images: null}
    emulated: true
  checksum: b700ff9d589f2cda
tolerances: {fp32: 0.002, fp16: 0.06}
training:
  data: shapes
  data_sha256: 8843189c4321163a860777588d43b484c04dd1c37bb54b149aa14474086cb9a7
  seed: 0
  recipe:
    method: duq
    seed: 0
    passes: 5
    distinct_views: 5
    training_only_dropout: 1
    members: 2
    crop: {size: 16, window: box}
    network:
      name: mini-xception
      pretrained: true
      stages: 3
      frozen_stages: 1
      width: 0.25
      dropout: 0.1
      mean: [0.485, 0.456, 0.406]
      std: [0.229, 0.224, 0.225]
    schedule: {epochs: 4, epoch_size: 320, batch_size: 16, optimiser: adamw, learning_rate: 0.01,
      weight_decay: 0.05, decay_at: null, decay_factor: 0.1}
    examples: plain
    unknown_share: 0.27
    balance_classes: true
    views: {mirror: true, degrees: 180.0, shift: 0.03, zoom: 0.06, brightness: 0.03,
      contrast: 0.1}
    finder:
      width: 192
      height: 144
      network:
        name: resnet18.a1_in1k
        pretrained: true
        stages: 2
        frozen_stages: 1
        width: 1.0
        dropout: 0.0
        mean: [0.485, 0.456, 0.406]
        std: [0.229, 0.224, 0.225]
      schedule: {epochs: 24, epoch_size: 320, batch_size: 8, optimiser: adamw, learning_rate: 0.0025,
        weight_decay: 0.05, decay_at: null, decay_factor: 0.1}
    duq: {centroid_size: 8, length_scale: 0.3, momentum: 0.9, penalty: two-sided,
      penalty_weight: 0.01, penalty_target: 1.0}
    int8: false
    same_shape:
    - [M20, M30]
    frame_width_mm: null
    dimensions_mm: {}
    tolerance_mm: 2.5
    goal: {max_risk: 0.05, confidence: 0.9, known_kept: 0.99, score: entropy, recalibration: null}
  aspect: null
files: {classifier.onnx: fff2db5dc213deb517ebec28ced1233a564d0cf5e19a2d2dd0507916677996dd,
  images.safetensors: 3f71acbd81272ee78608eef87a5a45f0b74428a8a9246e5c5d3dd7b953739c92,
  memory.safetensors: ac59087ef931fae5986938e0df74e551824e5b6a3ac0c5d09888c0fabb23322e,
  reference.safetensors: 9d30a6b78ea529fb35b480ca98e2eab8931b2d226bd97b40b96220d67d03a25c,
  weights.safetensors: 55a11f1abbd7ef0894e48e885363d8c36e7a0d6701ba07d8f4ec91afc77d820e}
