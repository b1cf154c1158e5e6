format_version: 1
method: mcd-tta
classes: ['1', '2', '10']
passes: 5
outputs: [probabilities, features]
crop: {size: 16, window: box}
colour: true
finder: null
size:
  ranges: {}
  frame_width_mm: null
  same_shape: []
  dimensions_mm: {}
  tolerance_mm: 2.5
calibration:
  data: shapes
  finder: whole-frame
  goal: {max_risk: 0.05, confidence: 0.9, known_kept: 0.99, score: entropy, recalibration: null}
  held_out_objects: 18
  decoys: 0
  recalibration: null
  thresholds:
  - precision: fp32
    schedule: [2, 3, 5]
    novelty: 0.12143878638744354
    score: 0.6000000000000001
    familiar_novelty: 0.08376546204090118
    expected_score: 0.6000000000000001
    score_margins: [0.005296501127659647, 0.002902802631937429]
    novelty_margins: [0.01010473258793354, 0.005843917839229107]
    score_ranges:
      entropy: [2.8958823761061187e-12, 0.009667073460949367]
      mutual_information: [6.356675523777392e-14, 0.0003912178595817887]
      variance: [8.573389621748533e-27, 6.206959269853065e-07]
    certificate: {certified: true, images: 63, accepted: 63, wrong: 0, more_images: null}
  - precision: fp32
    schedule: [5]
    novelty: 0.12143878638744354
    score: 0.6000000000000001
    familiar_novelty: 0.08376546204090118
    expected_score: 0.6000000000000001
    score_margins: []
    novelty_margins: []
    score_ranges:
      entropy: [3.733500179570506e-11, 0.005446038645340087]
      mutual_information: [9.51683679712426e-13, 0.00046163715377896264]
      variance: [2.2173685513136912e-24, 5.326021278423418e-07]
    certificate: {certified: true, images: 63, accepted: 63, wrong: 0, more_images: null}
tolerances: {fp32: 0.002, fp16: 0.06}
training:
  data: shapes
  data_sha256: 8843189c4321163a860777588d43b484c04dd1c37bb54b149aa14474086cb9a7
  seed: 0
  recipe:
    method: mcd-tta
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
files: {classifier.onnx: 098e46a0078b6e454923272ab21c53136bc13d98c7640a10b7997f2f846d535e,
  memory.safetensors: b2026515d97ff0a69a51eb4be18cb9381acc36fe5b3caaba6b61ab00b24b48f4,
  reference.safetensors: 12a6fdeb1d12cab3a9dbc125a820ae0702950f021eb98aa24fc08f288fd6260d,
  weights.safetensors: 8ef77a52a799d440a2be3226e7f621ecd5561eebd96a9fab27c2cfc839fc1def}
