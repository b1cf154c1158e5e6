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
finder: {width: 512, height: 384, min_score: 0.78, maps: regions}
outliner: {size: 128}
likeness:
  F20_20_B:
    weights: {features: 0.998, colour: 0.00226, outline: 4.67e-05}
    other_hue: 0.3
  F20_20_G:
    weights: {features: 0.997, colour: 0.00334, outline: 6.91e-05}
    other_hue: 0.3
  S40_40_B:
    weights: {features: 0.998, colour: 0.00226, outline: 4.67e-05}
    other_hue: 0.3
  S40_40_G:
    weights: {features: 0.996, colour: 0.00371, outline: 7.68e-05}
    other_hue: 0.3
  M20_100:
    weights: {features: 0.973, colour: 0.023, outline: 0.00442}
    other_hue: 0.3
  M20:
    weights: {features: 0.922, colour: 0.0781, outline: 0.000379}
    other_hue: 0.3
  M30:
    weights: {features: 0.882, colour: 0.117, outline: 0.000569}
    other_hue: 0.3
  R20:
    weights: {features: 0.969, colour: 0.0295, outline: 0.00166}
    other_hue: 0.3
  BEARING_BOX:
    weights: {features: 0.982, colour: 0.0183, outline: 8.89e-05}
    other_hue: 0.3
  BEARING:
    weights: {features: 0.967, colour: 0.0334, outline: 4.66e-05}
    other_hue: 0.3
  AXIS:
    weights: {features: 0.99, colour: 0.00549, outline: 0.0045}
    other_hue: 0.3
  DISTANCE_TUBE:
    weights: {features: 0.967, colour: 0.0334, outline: 4.66e-05}
    other_hue: 0.3
  MOTOR:
    weights: {features: 0.97, colour: 0.0254, outline: 0.00489}
    other_hue: 0.3
size:
  ranges_mm:
    AXIS: [106.61756, 116.72041]
    BEARING: [43.96486, 54.59577]
    BEARING_BOX: [74.80215, 90.23633]
    DISTANCE_TUBE: [46.66207, 53.03145]
    F20_20_B: [109.95694, 119.69479]
    F20_20_G: [109.68612, 118.46468]
    M20: [49.02908, 59.41281]
    M20_100: [128.13682, 138.6921]
    M30: [75.59741, 88.55345]
    MOTOR: [95.28942, 120.02202]
    R20: [60.1006, 71.76193]
    S40_40_B: [126.4766, 141.51292]
    S40_40_G: [126.35868, 142.87793]
  by_camera:
    640x480:
      AXIS: [0.27287, 0.29878]
      BEARING: [0.11254, 0.13978]
      BEARING_BOX: [0.19146, 0.23096]
      DISTANCE_TUBE: [0.11945, 0.13569]
      F20_20_B: [0.28142, 0.30636]
      F20_20_G: [0.28074, 0.30324]
      M20: [0.12549, 0.15203]
      M20_100: [0.328, 0.355]
      M30: [0.19349, 0.22662]
      MOTOR: [0.24393, 0.3072]
      R20: [0.15383, 0.18363]
      S40_40_B: [0.32373, 0.3621]
      S40_40_G: [0.32343, 0.36576]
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
    S40_40_G: [100.2, 40.4, 40.8]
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
  - precision: int8
    schedule: [2, 4, 8]
    novelty: 0.0
    score: 0.29999999999999993
    familiar_novelty: -0.05
    caution_step: 0.05
    expected_score: 0.3
    score_margins: [0.1, 0.05]
    novelty_margins: [0.02, 0.01]
    score_ranges:
      entropy: [2.8749562444751943e-16, 0.03944060811642885]
      mutual_information: [0.0, 0.0007265195468553094]
      variance: [0.0, 7.506763567023014e-06]
    certificate: {certified: true, images: 48, accepted: 128, wrong: 0, more_images: null,
      untaught: 68, untaught_accepted: 0}
    emulated: false
  - precision: int8
    schedule: [8]
    novelty: 0.0
    score: 0.29999999999999993
    familiar_novelty: -0.05
    caution_step: 0.05
    expected_score: 0.3
    score_margins: []
    novelty_margins: []
    score_ranges:
      entropy: [1.1029498449060849e-15, 0.13435614134486204]
      mutual_information: [0.0, 0.017798191365493196]
      variance: [1.5407439555097887e-33, 0.0011937124976747644]
    certificate: {certified: true, images: 48, accepted: 128, wrong: 0, more_images: null,
      untaught: 68, untaught_accepted: 0}
    emulated: false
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
      entropy: [2.221234092284108e-16, 0.03852765644625895]
      mutual_information: [0.0, 0.001505151853053631]
      variance: [0.0, 2.1097018595994192e-05]
    certificate: {certified: true, images: 48, accepted: 128, wrong: 0, more_images: null,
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
      entropy: [8.824728954853914e-16, 0.1252283351312082]
      mutual_information: [0.0, 0.013814416873470542]
      variance: [0.0, 0.0007986011208202849]
    certificate: {certified: true, images: 48, accepted: 128, wrong: 0, more_images: null,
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
      entropy: [2.2563758511360385e-16, 0.03853596041409859]
      mutual_information: [0.0, 0.0015890833059761314]
      variance: [0.0, 2.2528794120294603e-05]
    certificate: {certified: true, images: 48, accepted: 128, wrong: 0, more_images: null,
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
      entropy: [8.988233116380828e-16, 0.13219641321960116]
      mutual_information: [0.0, 0.014428975597903432]
      variance: [0.0, 0.0008725189809854148]
    certificate: {certified: true, images: 48, accepted: 128, wrong: 0, more_images: null,
      untaught: 68, untaught_accepted: 0}
    emulated: true
  checksum: e580c0db11e278c2
tolerances: {fp32: 0.002, fp16: 0.06, int8: 0.245}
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
files: {classifier.int8.onnx: 8d7024867efe9b722ab34dadf58f47b6b305b931e96ad692d51014934a8815e4,
  classifier.onnx: 5b42a6242597b13a01acb826470a666b5169a70cd1931c80ccd821aff02478f9,
  classifier.weights: bc765b171b5a5700519b7c91b913080d6f485fa55bc41d2adfcb1208a5944700,
  finder.onnx: 78049af83012f34d0aba58ffde733e1856da291295b458a2b5cdd97344430222, images.safetensors: 5242a4584c4a24ca3f9d160b7a5bfdad2efbbfaf265a6efd733809f75b868db3,
  memory.safetensors: 565e41fc98f67923ffe9bb44723096172dbca0bed174acf8e65eb310596143c3,
  outliner.onnx: 998af89c31426f36e76379268e24a66f7cc0f4e8054779b1252b02888da559c2,
  reference.safetensors: 607867a902983dbcc342d4f4765ff7ce49db225d476f0e001260d9974097f5a9}
