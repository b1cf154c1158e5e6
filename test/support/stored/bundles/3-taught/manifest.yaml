format_version: 3
method: mcd-tta
classes: ['1', '2', '10']
passes: 8
passes_per_view: 2
outputs: [features]
crop: {size: 16, window: outline}
colour: true
finder: null
outliner: {size: 32}
size:
  ranges: {}
  frame_width_mm: null
  ranges_mm:
    '1': [44.04702, 61.53221]
    '10': [44.04702, 61.53221]
    '2': [51.91126, 61.53221]
  by_camera:
    128x96:
      '1': [0.14682, 0.20511]
      '10': [0.14682, 0.20511]
      '2': [0.17304, 0.20511]
  same_shape: []
  dimensions_mm: {}
  tolerance_mm: 3.5
conditions: {aspect: null, venue_factor: 1.0, depth: false, glare: null, blur: null}
calibration:
  data: cross-validation
  finder: learned
  goal: {max_risk: 0.05, confidence: 0.9, known_kept: 0.99, score: entropy, recalibration: null}
  held_out_objects: 0
  decoys: 0
  recalibration: null
  thresholds:
  - precision: fp32
    schedule: [2, 4, 8]
    novelty: -0.5
    score: 0.6
    familiar_novelty: -0.5
    expected_score: 0.6
    score_margins: [0.1, 0.1]
    novelty_margins: [0.03, 0.03]
    score_ranges:
      entropy: [0.0, 0.01]
      mutual_information: [0.0, 0.01]
      variance: [0.0, 0.01]
    certificate: {certified: false, images: 0, accepted: 0, wrong: 0, more_images: null}
    emulated: false
  - precision: fp32
    schedule: [8]
    novelty: -0.5
    score: 0.6
    familiar_novelty: -0.5
    expected_score: 0.6
    score_margins: []
    novelty_margins: []
    score_ranges:
      entropy: [0.0, 0.01]
      mutual_information: [0.0, 0.01]
      variance: [0.0, 0.01]
    certificate: {certified: false, images: 0, accepted: 0, wrong: 0, more_images: null}
    emulated: false
  - precision: fp16
    schedule: [2, 4, 8]
    novelty: -0.5
    score: 0.6
    familiar_novelty: -0.5
    expected_score: 0.6
    score_margins: [0.1, 0.1]
    novelty_margins: [0.03, 0.03]
    score_ranges:
      entropy: [0.0, 0.01]
      mutual_information: [0.0, 0.01]
      variance: [0.0, 0.01]
    certificate: {certified: false, images: 0, accepted: 0, wrong: 0, more_images: null}
    emulated: false
  - precision: fp16
    schedule: [8]
    novelty: -0.5
    score: 0.6
    familiar_novelty: -0.5
    expected_score: 0.6
    score_margins: []
    novelty_margins: []
    score_ranges:
      entropy: [0.0, 0.01]
      mutual_information: [0.0, 0.01]
      variance: [0.0, 0.01]
    certificate: {certified: false, images: 0, accepted: 0, wrong: 0, more_images: null}
    emulated: false
  residual_limits: {}
  checksum: 19d7e009d7cd579f
tolerances: {fp32: 0.002, fp16: 0.06}
training:
  same_shape: []
  novelty_limit: -0.5
files: {classifier.onnx: b2d789c5689f9e822c2c2d06d7e205cb6188fc90fa4ce66924ddb1a218cda4f4,
  images.safetensors: 69964c6157ba6b00d1166b3a965cbecc58e6e19bbf1c4a3e6144242393363613,
  memory.safetensors: 71007492febe8ec0a76ff85b15fcf88727680d530298f59f7d99e26f1ea746b5,
  outliner.onnx: 6b97bb506c99ed791b0f18c17d0f09b7a3a67151f4b0741296e3985169466a68,
  reference.safetensors: 2561326268c443e831009ad56d7f7e9318d37c1c81c0352e394ae3a0b6d02f7a}
