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
    AXIS: [106.51095, 116.83724]
    BEARING: [43.88248, 54.66579]
    BEARING_BOX: [74.70113, 90.35832]
    DISTANCE_TUBE: [46.61138, 53.08912]
    F20_20_B: [109.81951, 119.84452]
    F20_20_G: [109.42546, 118.64516]
    M20: [48.92911, 59.471]
    M20_100: [127.95289, 138.89035]
    M30: [75.47152, 88.70116]
    MOTOR: [95.16381, 120.18004]
    R20: [60.02551, 71.8517]
    S40_40_B: [126.28133, 141.74277]
    S40_40_G: [126.09158, 142.98945]
  by_camera:
    640x480:
      AXIS: [0.2726, 0.29908]
      BEARING: [0.11233, 0.13996]
      BEARING_BOX: [0.1912, 0.23127]
      DISTANCE_TUBE: [0.11932, 0.13583]
      F20_20_B: [0.28107, 0.30674]
      F20_20_G: [0.28007, 0.3037]
      M20: [0.12525, 0.15223]
      M20_100: [0.32753, 0.35551]
      M30: [0.19316, 0.227]
      MOTOR: [0.24361, 0.3076]
      R20: [0.15364, 0.18386]
      S40_40_B: [0.32323, 0.36268]
      S40_40_G: [0.32275, 0.36605]
  same_shape:
  - [M20, M30]
  dimensions_mm:
    AXIS: [95.9, 26.0, 25.8]
    BEARING_BOX: [50.3, 45.3, 25.8]
    F20_20_B: [100.0, 20.6, 20.8]
    F20_20_G: [100.1, 20.4, 20.8]
    M20: [33.7, 30.0, 18.8]
    M20_100: [112.5, 30.1, 27.8]
    M30: [52.1, 46.0, 25.8]
    MOTOR: [86.9, 41.2, 41.8]
    R20: [45.2, 29.5, 29.8]
    S40_40_B: [100.2, 40.3, 40.8]
    S40_40_G: [100.2, 40.3, 40.8]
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
    score_margins: [0.00933838402891522, 0.003902731124378463]
    novelty_margins: [0.05813220888376236, 0.027852296829223633]
    score_ranges:
      entropy: [3.568535456980301e-14, 0.6131443139058312]
      mutual_information: [4.2568853906308675e-18, 0.29198171481955415]
      variance: [1.232595164407831e-32, 0.10255643221374328]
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
      entropy: [6.850085088034724e-13, 0.4547227457493665]
      mutual_information: [1.169061545886077e-14, 0.21186867157923456]
      variance: [4.136959150302003e-28, 0.06426995394874191]
    certificate: {certified: true, images: 48, accepted: 123, wrong: 0, more_images: null}
    emulated: false
  - precision: fp16
    schedule: [2, 4, 8]
    novelty: -0.1096
    score: 0.6000000000000001
    familiar_novelty: -0.2096
    expected_score: 0.6
    score_margins: [0.00933838402891522, 0.003902731124378463]
    novelty_margins: [0.05813220888376236, 0.027852296829223633]
    score_ranges:
      entropy: [3.5059012078943424e-14, 0.5648253861864213]
      mutual_information: [4.553068758095374e-18, 0.26289091496922623]
      variance: [1.232595164407831e-32, 0.0885109910764716]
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
      entropy: [7.033864627841205e-13, 0.40107824169276696]
      mutual_information: [1.2050126103148043e-14, 0.1946678904939765]
      variance: [4.3707824529901685e-28, 0.05491075748617811]
    certificate: {certified: true, images: 48, accepted: 123, wrong: 0, more_images: null}
    emulated: true
  residual_limits:
    640x480: {AXIS: 0.6977, BEARING: 0.6977, BEARING_BOX: 0.6977, DISTANCE_TUBE: 0.6977,
      F20_20_B: 0.6977, F20_20_G: 0.6977, M20: 0.6977, M20_100: 0.6977, M30: 0.6977,
      MOTOR: 0.6977, R20: 0.6977, S40_40_B: 0.6977, S40_40_G: 0.6977}
  checksum: d9e8ab8d5ca70730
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
  finder.onnx: afb3fdbaf8805a5043233d68801eda5efbda3ce0d64d7b686852dab6f24df79d, images.safetensors: 5242a4584c4a24ca3f9d160b7a5bfdad2efbbfaf265a6efd733809f75b868db3,
  memory.safetensors: 2d940d965329bbfbc98d2222d4e1b11ec8bec9c0cc52f2b7cecc1b13fdc94026,
  outliner.onnx: 5e7b013717a37d8c22af088d83e057e984eae0d69f1d669557c546fe67870594,
  reference.safetensors: d7e0ce5959179f9333e5b2a9cbac68b3f52112e6c477f547d853c5f8bb2f93ab}
