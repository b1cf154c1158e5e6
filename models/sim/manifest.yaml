format_version: 4
method: mcd-tta
head: examples
classes: [F20_20_B, F20_20_G, S40_40_B, S40_40_G, M20_100, M20, M30, R20, BEARING_BOX,
  BEARING, AXIS, DISTANCE_TUBE, MOTOR]
passes: 8
passes_per_view: 2
outputs: [features]
crop: {size: 112, window: outline}
colour: true
finder: {width: 320, height: 240, min_score: 0.55, maps: votes}
outliner: {size: 128}
size:
  ranges_mm:
    AXIS: [106.84222, 116.86289]
    BEARING: [43.8656, 54.68682]
    BEARING_BOX: [75.42837, 90.39201]
    DISTANCE_TUBE: [46.60229, 52.37714]
    F20_20_B: [109.75343, 119.91667]
    F20_20_G: [109.98362, 118.69357]
    M20: [48.9177, 59.48486]
    M20_100: [127.90721, 138.70839]
    M30: [75.42579, 88.75493]
    MOTOR: [96.94968, 120.22913]
    R20: [60.00675, 71.87416]
    S40_40_B: [126.5034, 141.38167]
    S40_40_G: [127.52543, 143.15041]
  by_camera:
    640x480:
      AXIS: [0.2735, 0.29914]
      BEARING: [0.11229, 0.14002]
      BEARING_BOX: [0.19307, 0.23136]
      DISTANCE_TUBE: [0.1193, 0.13405]
      F20_20_B: [0.2809, 0.30693]
      F20_20_G: [0.28154, 0.30382]
      M20: [0.12522, 0.15226]
      M20_100: [0.32741, 0.35505]
      M30: [0.19305, 0.22714]
      MOTOR: [0.24813, 0.30773]
      R20: [0.15359, 0.18392]
      S40_40_B: [0.32385, 0.36197]
      S40_40_G: [0.32646, 0.36646]
  same_shape:
  - [M20, M30]
  dimensions_mm:
    AXIS: [95.9, 25.9, 25.8]
    BEARING_BOX: [50.3, 45.4, 25.8]
    F20_20_B: [100.1, 20.3, 20.8]
    F20_20_G: [100.0, 20.4, 20.8]
    M20: [33.7, 30.1, 18.8]
    M20_100: [112.5, 30.1, 27.8]
    M30: [52.0, 46.0, 25.8]
    MOTOR: [86.9, 41.2, 41.8]
    R20: [45.2, 29.5, 29.8]
    S40_40_B: [100.1, 40.2, 40.8]
    S40_40_G: [100.2, 40.4, 40.8]
  tolerance_mm: 3.5
conditions: {aspect: null, venue_factor: 1.0, depth: true, glare: null, blur: null}
calibration:
  data: simulator
  finder: depth
  goal: {max_risk: 0.05, confidence: 0.9, known_kept: 0.99, score: entropy, recalibration: null}
  held_out_objects: 0
  decoys: 0
  recalibration: null
  thresholds:
  - precision: fp32
    schedule: [2, 4, 8]
    novelty: -0.1096
    score: 0.6000000000000001
    familiar_novelty: -0.2096
    expected_score: 0.6
    score_margins: [0.009908643418869548, 0.004858622186245593]
    novelty_margins: [0.060598038136959076, 0.026463722810149193]
    score_ranges:
      entropy: [2.226955523272551e-14, 0.7109880499399513]
      mutual_information: [3.221387258571711e-18, 0.28419728854078663]
      variance: [1.232595164407831e-32, 0.10607052251619917]
    certificate: {certified: true, images: 48, accepted: 123, wrong: 0, more_images: null}
    emulated: false
  - precision: fp32
    schedule: [8]
    novelty: -0.1096
    score: 0.6000000000000001
    familiar_novelty: -0.2096
    expected_score: 0.6
    score_margins: []
    novelty_margins: []
    score_ranges:
      entropy: [1.6115936444524043e-12, 0.5722961306999004]
      mutual_information: [1.506855364426397e-14, 0.2235662428158316]
      variance: [2.280892699833403e-27, 0.07339120064533722]
    certificate: {certified: true, images: 48, accepted: 124, wrong: 0, more_images: null}
    emulated: false
  - precision: fp16
    schedule: [2, 4, 8]
    novelty: -0.1096
    score: 0.6000000000000001
    familiar_novelty: -0.2096
    expected_score: 0.6
    score_margins: [0.009908643418869548, 0.004858622186245593]
    novelty_margins: [0.060598038136959076, 0.026463722810149193]
    score_ranges:
      entropy: [2.2023493134770366e-14, 0.7110012187416597]
      mutual_information: [3.3768517671835624e-18, 0.2957601246986168]
      variance: [1.232595164407831e-32, 0.10649481296612748]
    certificate: {certified: true, images: 48, accepted: 123, wrong: 0, more_images: null}
    emulated: true
  - precision: fp16
    schedule: [8]
    novelty: -0.1096
    score: 0.6000000000000001
    familiar_novelty: -0.2096
    expected_score: 0.6
    score_margins: []
    novelty_margins: []
    score_ranges:
      entropy: [1.7160964348450369e-12, 0.5712240903794449]
      mutual_information: [1.39907840711151e-14, 0.23535511399920822]
      variance: [2.112791371311463e-27, 0.07366353910997195]
    certificate: {certified: true, images: 48, accepted: 124, wrong: 0, more_images: null}
    emulated: true
  residual_limits:
    640x480: {AXIS: 0.7222, BEARING: 0.7222, BEARING_BOX: 0.7222, DISTANCE_TUBE: 0.7222,
      F20_20_B: 0.7222, F20_20_G: 0.7222, M20: 0.7222, M20_100: 0.7222, M30: 0.7222,
      MOTOR: 0.7222, R20: 0.7222, S40_40_B: 0.7222, S40_40_G: 0.7298}
  checksum: 06b967a94387267b
tolerances: {fp32: 0.002, fp16: 0.06}
training:
  data: stations
  backbone: vit_small_patch14_dinov2.lvd142m
  same_shape:
  - [M20, M30]
  novelty_limit: -0.1096
earlier_id: null
network_of: general
files: {classifier.onnx: a68d408864ada2fade8adf1d4fb4fb8dd3eccc9b5692b6738d2a897108c02665,
  finder.onnx: afb3fdbaf8805a5043233d68801eda5efbda3ce0d64d7b686852dab6f24df79d, images.safetensors: cd9098c896d53b40f58c1c3af1cd3253349801884076bdfa999509b321bdf9b1,
  memory.safetensors: 4e958da66dd2c7fd5b24c7a04bd3aafdcbb1cd896924af70c49fec8f385fcc8c,
  outliner.onnx: 5e7b013717a37d8c22af088d83e057e984eae0d69f1d669557c546fe67870594,
  reference.safetensors: d7e0ce5959179f9333e5b2a9cbac68b3f52112e6c477f547d853c5f8bb2f93ab}
