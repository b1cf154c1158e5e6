format_version: 1
method: mcd-tta
classes: [F20_20_B, F20_20_G, S40_40_B, S40_40_G, M20_100, M20, M30, R20, BEARING_BOX,
  BEARING, AXIS, DISTANCE_TUBE, MOTOR]
passes: 15
outputs: [probabilities, features]
crop: {size: 64, window: diagonal}
colour: true
finder: null
size:
  ranges:
    F20_20_B: [0.3163, 0.3673]
    F20_20_G: [0.3153, 0.3692]
    S40_40_B: [0.3796, 0.4698]
    S40_40_G: [0.3664, 0.4665]
    M20_100: [0.3653, 0.4232]
    M20: [0.1398, 0.1607]
    M30: [0.219, 0.248]
    R20: [0.1735, 0.2335]
    BEARING_BOX: [0.2237, 0.3089]
    BEARING: [0.1337, 0.1473]
    AXIS: [0.3003, 0.324]
    DISTANCE_TUBE: [0.1313, 0.141]
    MOTOR: [0.3063, 0.348]
  frame_width_mm: 388.0
  same_shape: []
  dimensions_mm:
    F20_20_B: [100.0, 20.0, 20.0]
    F20_20_G: [100.0, 20.0, 20.0]
    S40_40_B: [100.0, 40.0, 40.0]
    S40_40_G: [100.0, 40.0, 40.0]
    M20_100: [112.0, 30.0, 30.0]
    M20: [33.0, 30.0, 18.0]
    M30: [52.0, 46.0, 25.0]
    R20: [45.0, 30.0, 30.0]
    BEARING_BOX: [50.0, 45.0, 25.0]
    BEARING: [32.0, 32.0, 13.0]
    AXIS: [96.0, 27.0, 27.0]
    DISTANCE_TUBE: [32.0, 32.0, 10.0]
    MOTOR: [87.0, 42.0, 42.0]
  tolerance_mm: 2.5
calibration:
  data: simdata
  finder: labelled boxes
  goal: {max_risk: 0.05, confidence: 0.9, known_kept: 0.98, score: entropy, recalibration: null}
  held_out_objects: 132
  decoys: 0
  recalibration: null
  thresholds:
  - precision: int8
    schedule: [2, 3, 5, 15]
    novelty: -0.3382706642150879
    score: 0.6000000000000001
    familiar_novelty: -0.5648044347763062
    expected_score: 0.6000000000000001
    score_margins: [0.04371075183713318, 0.031643617439919614, 0.02096100779341854]
    novelty_margins: [0.10197468101978302, 0.07266635447740555, 0.050530195236206055]
    score_ranges:
      entropy: [2.8176419773861544e-08, 0.9837142119113295]
      mutual_information: [2.5852461888316344e-10, 0.1953820205484963]
      variance: [5.316072124618268e-19, 0.06682424154078154]
    certificate: {certified: true, images: 66, accepted: 161, wrong: 0, more_images: null}
  - precision: int8
    schedule: [15]
    novelty: -0.3382706642150879
    score: 0.6000000000000001
    familiar_novelty: -0.5648044347763062
    expected_score: 0.6000000000000001
    score_margins: []
    novelty_margins: []
    score_ranges:
      entropy: [8.102422170348447e-08, 0.9218805624589888]
      mutual_information: [3.0697282920365715e-09, 0.18610582091168548]
      variance: [2.313100407499922e-17, 0.0636579441301268]
    certificate: {certified: true, images: 66, accepted: 160, wrong: 0, more_images: null}
  - precision: fp32
    schedule: [2, 3, 5, 15]
    novelty: -0.3736637234687805
    score: 0.6000000000000001
    familiar_novelty: -0.5842763781547546
    expected_score: 0.6000000000000001
    score_margins: [0.03733882383660282, 0.02771425926324368, 0.021976018277393542]
    novelty_margins: [0.10336823761463165, 0.07052015513181686, 0.053798723965883255]
    score_ranges:
      entropy: [1.7384833453807612e-08, 0.8407658447452876]
      mutual_information: [8.966963745676311e-11, 0.12119943614506823]
      variance: [6.652164791298194e-20, 0.03279419979540177]
    certificate: {certified: true, images: 66, accepted: 160, wrong: 0, more_images: null}
  - precision: fp32
    schedule: [15]
    novelty: -0.3736637234687805
    score: 0.6000000000000001
    familiar_novelty: -0.5842763781547546
    expected_score: 0.6000000000000001
    score_margins: []
    novelty_margins: []
    score_ranges:
      entropy: [6.553619031952114e-08, 0.7747498470791915]
      mutual_information: [2.152424831558841e-09, 0.1530966966173381]
      variance: [1.0797397023983824e-17, 0.0441866001949318]
    certificate: {certified: true, images: 66, accepted: 159, wrong: 0, more_images: null}
tolerances: {fp32: 0.002, fp16: 0.06, int8: 0.534}
training:
  data: simdata
  data_sha256: dc999941b1665f865ae05e18acd34bdbdae23f1b49d2454b4d9fadb4c91b4caa
  seed: 0
  recipe:
    method: mcd-tta
    seed: 0
    passes: 15
    distinct_views: 5
    training_only_dropout: 1
    members: 5
    crop: {size: 64, window: diagonal}
    network:
      name: resnet18.a1_in1k
      pretrained: true
      stages: 3
      frozen_stages: 1
      width: 1.0
      dropout: 0.05
      mean: [0.485, 0.456, 0.406]
      std: [0.229, 0.224, 0.225]
    schedule: {epochs: 20, epoch_size: 3072, batch_size: 48, optimiser: adamw, learning_rate: 0.0025,
      weight_decay: 0.05, decay_at: null, decay_factor: 0.1}
    examples: composed
    unknown_share: 0.35
    balance_classes: true
    views: {mirror: true, degrees: 180.0, shift: 0.03, zoom: 0.06, brightness: 0.03,
      contrast: 0.1}
    finder: null
    duq: {centroid_size: 256, length_scale: 0.1, momentum: 0.999, penalty: two-sided,
      penalty_weight: 0.05, penalty_target: 1.0}
    int8: true
    same_shape: []
    frame_width_mm: 388.0
    dimensions_mm:
      F20_20_B: [100.0, 20.0, 20.0]
      F20_20_G: [100.0, 20.0, 20.0]
      S40_40_B: [100.0, 40.0, 40.0]
      S40_40_G: [100.0, 40.0, 40.0]
      M20_100: [112.0, 30.0, 30.0]
      M20: [33.0, 30.0, 18.0]
      M30: [52.0, 46.0, 25.0]
      R20: [45.0, 30.0, 30.0]
      BEARING_BOX: [50.0, 45.0, 25.0]
      BEARING: [32.0, 32.0, 13.0]
      AXIS: [96.0, 27.0, 27.0]
      DISTANCE_TUBE: [32.0, 32.0, 10.0]
      MOTOR: [87.0, 42.0, 42.0]
    tolerance_mm: 2.5
    goal: {max_risk: 0.05, confidence: 0.9, known_kept: 0.98, score: entropy, recalibration: null}
files: {classifier.int8.onnx: 19212f6d97abb25b95a6aeb8789b581ae71626ff7fceb325e16479c2c6010bb0,
  classifier.onnx: 14cdb35d7e0dc46f4ae402aad72ecd2b5abd506babcf2f7e2ff3f75cfc82a4f7,
  memory.safetensors: 9f6073507a4e070deece2e4d5c82ddb550ac603a72a29d72f84e0fa98ed4051f,
  reference.safetensors: 7a976db9033b503d9c6b85705d8dfc49eb6b38a0093ee011bdefc846b345a35c,
  weights.safetensors: 3c534f4b8a423696ce5bf9ba5a04a268362b00e6f6bce7138fe1c2bfc6bb6c09}
