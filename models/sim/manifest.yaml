format_version: 2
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
conditions: {aspect: 1.3333, venue_factor: 1.0, depth: true, glare: 0.1, blur: 0.6715}
calibration:
  data: simcal
  finder: depth
  goal: {max_risk: 0.05, confidence: 0.9, known_kept: 0.98, score: entropy, recalibration: null}
  held_out_objects: 68
  decoys: 0
  recalibration: null
  thresholds:
  - precision: int8
    schedule: [2, 3, 5, 15]
    novelty: -0.27708709239959717
    score: 0.6000000000000001
    familiar_novelty: -0.6016622185707092
    expected_score: 0.6000000000000001
    score_margins: [0.045481044720129475, 0.045916149338713644, 0.01906647718484178]
    novelty_margins: [0.10934678465127945, 0.07918288558721542, 0.0667763352394104]
    score_ranges:
      entropy: [1.3623194159100067e-07, 0.07598196842427618]
      mutual_information: [1.955062810193082e-09, 0.007986873019731139]
      variance: [2.7468349481368113e-17, 0.00017165620899362884]
    certificate: {certified: true, images: 30, accepted: 80, wrong: 0, more_images: null}
    emulated: false
  - precision: int8
    schedule: [15]
    novelty: -0.27708709239959717
    score: 0.6000000000000001
    familiar_novelty: -0.6016622185707092
    expected_score: 0.6000000000000001
    score_margins: []
    novelty_margins: []
    score_ranges:
      entropy: [3.3451300827950637e-07, 0.12748991657480932]
      mutual_information: [1.7053869998174823e-08, 0.02244177620224598]
      variance: [6.327525618216432e-16, 0.0018729423814399545]
    certificate: {certified: true, images: 30, accepted: 80, wrong: 0, more_images: null}
    emulated: false
  - precision: fp32
    schedule: [2, 3, 5, 15]
    novelty: -0.2986190617084503
    score: 0.6000000000000001
    familiar_novelty: -0.6231895089149475
    expected_score: 0.6000000000000001
    score_margins: [0.05209213996357347, 0.04072537217893817, 0.0201713041258571]
    novelty_margins: [0.10930635035037994, 0.09470275789499283, 0.07271139323711395]
    score_ranges:
      entropy: [9.622949641872659e-08, 0.11055862496298914]
      mutual_information: [5.839077642336045e-10, 0.010139399643349575]
      variance: [2.540674566673154e-18, 0.00038869370189630157]
    certificate: {certified: true, images: 30, accepted: 80, wrong: 0, more_images: null}
    emulated: false
  - precision: fp32
    schedule: [15]
    novelty: -0.2986190617084503
    score: 0.6000000000000001
    familiar_novelty: -0.6231895089149475
    expected_score: 0.6000000000000001
    score_margins: []
    novelty_margins: []
    score_ranges:
      entropy: [2.504898263912248e-07, 0.07272726531200607]
      mutual_information: [1.1690405336070017e-08, 0.016069563646513796]
      variance: [3.001203402064476e-16, 0.0005799330388196605]
    certificate: {certified: true, images: 30, accepted: 80, wrong: 0, more_images: null}
    emulated: false
  - precision: fp16
    schedule: [2, 3, 5, 15]
    novelty: -0.2987039089202881
    score: 0.6000000000000001
    familiar_novelty: -0.623305082321167
    expected_score: 0.6000000000000001
    score_margins: [0.05228684041887657, 0.040810774837591816, 0.019910475839010063]
    novelty_margins: [0.10927842557430267, 0.09438060969114304, 0.07252554595470428]
    score_ranges:
      entropy: [9.608142886012179e-08, 0.11061144840771546]
      mutual_information: [5.841947554808777e-10, 0.010176879010490969]
      variance: [6.131931093563617e-18, 0.0003901307434131765]
    certificate: {certified: true, images: 30, accepted: 80, wrong: 0, more_images: null}
    emulated: true
  - precision: fp16
    schedule: [15]
    novelty: -0.2987039089202881
    score: 0.6000000000000001
    familiar_novelty: -0.623305082321167
    expected_score: 0.6000000000000001
    score_margins: []
    novelty_margins: []
    score_ranges:
      entropy: [2.4746868671992144e-07, 0.07254475954221253]
      mutual_information: [1.1539920960637837e-08, 0.016161443649094963]
      variance: [2.9280364975280874e-16, 0.0005863453387681752]
    certificate: {certified: true, images: 30, accepted: 80, wrong: 0, more_images: null}
    emulated: true
  checksum: 34965a1eab7f73d8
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
  images.safetensors: e592322a70953992c3e9e8a924d4b5c90526b12cc13dc6c20ef053e8b41e80c0,
  memory.safetensors: 1d359ef9c133b9767772339e6f7e938d4e44c3f30d8b3ab7f5e745c90f04620e,
  reference.safetensors: 7a976db9033b503d9c6b85705d8dfc49eb6b38a0093ee011bdefc846b345a35c,
  weights.safetensors: 3c534f4b8a423696ce5bf9ba5a04a268362b00e6f6bce7138fe1c2bfc6bb6c09}
