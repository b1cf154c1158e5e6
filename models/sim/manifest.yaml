format_version: 4
method: mcd-tta
head: examples
classes: [F20_20_B, F20_20_G, S40_40_B, S40_40_G, M20_100, M20, M30, R20, BEARING_BOX,
  BEARING, AXIS, DISTANCE_TUBE, MOTOR]
passes: 8
passes_per_view: 2
outputs: [features]
crop: {size: 224, window: outline, patches: 48}
colour: true
finder: {width: 320, height: 240, min_score: 0.55, maps: votes}
outliner: {size: 128}
likeness:
  F20_20_B:
    weights: {features: 0.997, colour: 0.00247, outline: 4.55e-05}
    other_hue: 0.3
  F20_20_G:
    weights: {features: 0.997, colour: 0.00343, outline: 6.29e-05}
    other_hue: 0.3
  S40_40_B:
    weights: {features: 0.997, colour: 0.00247, outline: 4.55e-05}
    other_hue: 0.3
  S40_40_G:
    weights: {features: 0.995, colour: 0.00451, outline: 8.29e-05}
    other_hue: 0.3
  M20_100:
    weights: {features: 0.988, colour: 0.0108, outline: 0.00134}
    other_hue: 0.3
  M20:
    weights: {features: 0.943, colour: 0.057, outline: 0.000261}
    other_hue: 0.3
  M30:
    weights: {features: 0.886, colour: 0.114, outline: 0.000521}
    other_hue: 0.3
  R20:
    weights: {features: 0.967, colour: 0.0317, outline: 0.00156}
    other_hue: 0.3
  BEARING_BOX:
    weights: {features: 0.981, colour: 0.0186, outline: 8.5e-05}
    other_hue: 0.3
  BEARING:
    weights: {features: 0.969, colour: 0.0306, outline: 4.25e-05}
    other_hue: 0.3
  AXIS:
    weights: {features: 0.99, colour: 0.00585, outline: 0.00447}
    other_hue: 0.3
  DISTANCE_TUBE:
    weights: {features: 0.969, colour: 0.0306, outline: 4.25e-05}
    other_hue: 0.3
  MOTOR:
    weights: {features: 0.966, colour: 0.0292, outline: 0.00498}
    other_hue: 0.3
size:
  ranges_mm:
    AXIS: [106.61751, 116.72046]
    BEARING: [43.93877, 54.59575]
    BEARING_BOX: [74.80215, 90.2363]
    DISTANCE_TUBE: [46.66207, 53.03144]
    F20_20_B: [109.95687, 119.69481]
    F20_20_G: [109.59138, 118.46553]
    M20: [48.99188, 59.3948]
    M20_100: [128.13582, 138.69207]
    M30: [75.59741, 88.55344]
    MOTOR: [95.28911, 120.02202]
    R20: [60.10058, 71.76194]
    S40_40_B: [126.47281, 141.52817]
    S40_40_G: [126.34401, 142.70376]
  by_camera:
    640x480:
      AXIS: [0.27287, 0.29878]
      BEARING: [0.11248, 0.13978]
      BEARING_BOX: [0.19146, 0.23096]
      DISTANCE_TUBE: [0.11945, 0.13569]
      F20_20_B: [0.28142, 0.30636]
      F20_20_G: [0.2805, 0.30324]
      M20: [0.12541, 0.15203]
      M20_100: [0.328, 0.355]
      M30: [0.19349, 0.22662]
      MOTOR: [0.24393, 0.3072]
      R20: [0.15383, 0.18363]
      S40_40_B: [0.32372, 0.36214]
      S40_40_G: [0.3234, 0.36531]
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
  heights_mm: {F20_20_B: 20.8, F20_20_G: 20.8, S40_40_B: 40.8, S40_40_G: 40.8, M20_100: 27.8,
    M20: 18.8, M30: 25.8, R20: 29.8, BEARING_BOX: 25.8, BEARING: 13.8, AXIS: 25.7,
    DISTANCE_TUBE: 10.8, MOTOR: 41.8}
  least_room: 1.08
conditions:
  aspect: null
  venue_factor: 1.0
  depth: true
  glare: null
  blur: null
  by_class: {}
  cameras: [640x480]
calibration:
  data: simulator
  finder: depth
  goal: {max_risk: 0.05, confidence: 0.9, known_kept: 0.99, score: entropy, recalibration: null,
    caution: normal}
  held_out_objects: 0
  decoys: 0
  recalibration: null
  thresholds:
  - precision: fp32
    schedule: [2, 4, 8]
    novelty: 0.0
    score: 0.29999999999999993
    familiar_novelty: -0.05
    caution_step: 0.05
    expected_score: 0.3
    score_margins: [0.1, 0.05]
    novelty_margins: [0.02, 0.01]
    score_ranges:
      entropy: [9.074408770748269e-16, 0.07986443183778724]
      mutual_information: [0.0, 0.0012443494762837959]
      variance: [0.0, 3.676572500750625e-05]
    certificate: {certified: true, images: 48, accepted: 127, wrong: 0, more_images: null,
      untaught: 68, untaught_accepted: 0}
    emulated: false
  - precision: fp32
    schedule: [8]
    novelty: 0.0
    score: 0.29999999999999993
    familiar_novelty: -0.05
    caution_step: 0.05
    expected_score: 0.3
    score_margins: []
    novelty_margins: []
    score_ranges:
      entropy: [1.6605422929772549e-15, 0.1639971924109228]
      mutual_information: [0.0, 0.019817040940773883]
      variance: [6.162975822039155e-33, 0.0017558883060073585]
    certificate: {certified: true, images: 48, accepted: 127, wrong: 0, more_images: null,
      untaught: 68, untaught_accepted: 0}
    emulated: false
  - precision: fp16
    schedule: [2, 4, 8]
    novelty: 0.0
    score: 0.29999999999999993
    familiar_novelty: -0.05
    caution_step: 0.05
    expected_score: 0.3
    score_margins: [0.1, 0.05]
    novelty_margins: [0.02, 0.01]
    score_ranges:
      entropy: [9.036183949410555e-16, 0.0836155414236595]
      mutual_information: [0.0, 0.0014291265795697838]
      variance: [0.0, 4.4561775800797026e-05]
    certificate: {certified: true, images: 48, accepted: 127, wrong: 0, more_images: null,
      untaught: 68, untaught_accepted: 0}
    emulated: true
  - precision: fp16
    schedule: [8]
    novelty: 0.0
    score: 0.29999999999999993
    familiar_novelty: -0.05
    caution_step: 0.05
    expected_score: 0.3
    score_margins: []
    novelty_margins: []
    score_ranges:
      entropy: [1.3127095621780565e-15, 0.16390836219098034]
      mutual_information: [0.0, 0.01986365059782444]
      variance: [6.162975822039155e-33, 0.001758923253548408]
    certificate: {certified: true, images: 48, accepted: 127, wrong: 0, more_images: null,
      untaught: 68, untaught_accepted: 0}
    emulated: true
  checksum: 7cd4277dc13499d2
tolerances: {fp32: 0.002, fp16: 0.06}
training:
  data: stations
  backbone: vit_small_patch14_dinov2.lvd142m
  same_shape:
  - [M20, M30]
  heights_mm: {F20_20_B: 20, F20_20_G: 20, S40_40_B: 40, S40_40_G: 40, M20_100: 20,
    M20: 18, M30: 25, R20: 30, BEARING_BOX: 25, BEARING: 13, AXIS: 27, DISTANCE_TUBE: 10,
    MOTOR: 42, CONTAINER_BOX_RED: 40, CONTAINER_BOX_BLUE: 40}
earlier_id: null
network_of: general
files: {classifier.onnx: ddf2abcb09755a058eb50635187360b6c2332bf0e7c537ddb5d6671678ba6cf1,
  finder.onnx: afb3fdbaf8805a5043233d68801eda5efbda3ce0d64d7b686852dab6f24df79d, images.safetensors: 5242a4584c4a24ca3f9d160b7a5bfdad2efbbfaf265a6efd733809f75b868db3,
  memory.safetensors: 6338feede5e5a0990a2a822de20789c1e2bd0faab699ffbc58b40291316665fa,
  outliner.onnx: 5e7b013717a37d8c22af088d83e057e984eae0d69f1d669557c546fe67870594,
  reference.safetensors: b9932c010ca9d87576f89ddecc808b8a91fc770e7b6c38fe0999cdbc6d011983}
