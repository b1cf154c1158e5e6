format_version: 4
method: mcd-tta
head: examples
classes: [F20_20_B, F20_20_G, S40_40_B, S40_40_G, M20_100, M20, M30, R20, BEARING_BOX,
  BEARING, AXIS, DISTANCE_TUBE, MOTOR, CONTAINER_BOX_RED, CONTAINER_BOX_BLUE]
passes: 8
passes_per_view: 2
outputs: [features]
crop: {size: 224, window: outline, patches: 48}
colour: true
finder: {width: 320, height: 240, min_score: 0.55, maps: votes}
outliner: {size: 128}
likeness:
  F20_20_B:
    weights: {features: 0.996, colour: 0.00405, outline: 7.91e-05}
    other_hue: 0.3
  F20_20_G:
    weights: {features: 0.996, colour: 0.00434, outline: 5.27e-05}
    other_hue: 0.3
  S40_40_B:
    weights: {features: 0.996, colour: 0.00401, outline: 7.7e-05}
    other_hue: 0.3
  S40_40_G:
    weights: {features: 0.996, colour: 0.00415, outline: 5.03e-05}
    other_hue: 0.3
  M20_100:
    weights: {features: 0.998, colour: 0.000945, outline: 0.00155}
    other_hue: 0.3
  M20:
    weights: {features: 0.974, colour: 0.0257, outline: 0.000112}
    other_hue: 0.3
  M30:
    weights: {features: 0.979, colour: 0.0206, outline: 8.96e-05}
    other_hue: 0.3
  R20:
    weights: {features: 0.997, colour: 0.00211, outline: 0.0012}
    other_hue: 0.3
  BEARING_BOX:
    weights: {features: 0.995, colour: 0.00513, outline: 3.97e-05}
    other_hue: 0.3
  BEARING:
    weights: {features: 0.985, colour: 0.0153, outline: 6.65e-05}
    other_hue: 0.3
  AXIS:
    weights: {features: 0.998, colour: 0.000945, outline: 0.00155}
    other_hue: 0.3
  DISTANCE_TUBE:
    weights: {features: 0.993, colour: 0.00666, outline: 5.16e-05}
    other_hue: 0.3
  MOTOR:
    weights: {features: 0.998, colour: 0.00129, outline: 0.000739}
    other_hue: 0.3
  CONTAINER_BOX_RED:
    weights: {features: 0.868, colour: 0.132, outline: 1.74e-05}
    other_hue: 0.3
  CONTAINER_BOX_BLUE:
    weights: {features: 0.876, colour: 0.124, outline: 8.6e-05}
    other_hue: 0.3
size:
  ranges_mm:
    AXIS: [92.09138, 104.91895]
    BEARING: [40.78311, 47.69665]
    BEARING_BOX: [67.37815, 81.55793]
    CONTAINER_BOX_BLUE: [231.48745, 260.22415]
    CONTAINER_BOX_RED: [233.23328, 248.19529]
    DISTANCE_TUBE: [43.46553, 50.16046]
    F20_20_B: [97.78886, 109.53919]
    F20_20_G: [97.22713, 110.73027]
    M20: [42.12353, 51.20862]
    M20_100: [109.27469, 125.9874]
    M30: [62.85529, 76.05205]
    MOTOR: [94.21245, 106.9947]
    R20: [55.97933, 70.57328]
    S40_40_B: [110.818, 124.6213]
    S40_40_G: [112.10689, 126.44937]
  by_camera:
    598x442:
      AXIS: [0.24235, 0.2761]
      BEARING: [0.10732, 0.12552]
      BEARING_BOX: [0.17731, 0.21463]
      CONTAINER_BOX_BLUE: [0.60918, 0.6848]
      CONTAINER_BOX_RED: [0.61377, 0.65315]
      DISTANCE_TUBE: [0.11438, 0.132]
      F20_20_B: [0.25734, 0.28826]
      F20_20_G: [0.25586, 0.2914]
      M20: [0.11085, 0.13476]
      M20_100: [0.28756, 0.33155]
      M30: [0.16541, 0.20014]
      MOTOR: [0.24793, 0.28157]
      R20: [0.14731, 0.18572]
      S40_40_B: [0.29163, 0.32795]
      S40_40_G: [0.29502, 0.33276]
  same_shape:
  - [M20, M30]
  dimensions_mm: {}
  tolerance_mm: 3.5
  heights_mm: {F20_20_B: 20.0, F20_20_G: 20.0, S40_40_B: 40.0, S40_40_G: 40.0, M20_100: 20.0,
    M20: 18.0, M30: 25.0, R20: 30.0, BEARING_BOX: 25.0, BEARING: 13.0, AXIS: 27.0,
    DISTANCE_TUBE: 10.0, MOTOR: 42.0, CONTAINER_BOX_RED: 40.0, CONTAINER_BOX_BLUE: 40.0}
  least_room: 1.08
conditions:
  aspect: null
  venue_factor: 1.0
  depth: false
  glare: null
  blur: null
  by_class:
    BEARING_BOX: [0.24, 0.736]
    S40_40_G: [0.368, 0.806]
  cameras: [598x442]
calibration:
  data: stations
  finder: learned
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
      entropy: [3.8076497939501073e-16, 0.5117201810902305]
      mutual_information: [1.1459508351449211e-18, 0.004994292170475534]
      variance: [0.0, 0.0016242922559746187]
    certificate: {certified: true, images: 51, accepted: 105, wrong: 1, more_images: null,
      untaught: 0, untaught_accepted: 0}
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
      entropy: [5.130401370844501e-16, 0.36899267735058006]
      mutual_information: [5.0647816355479325e-18, 0.018918424872390538]
      variance: [0.0, 0.00403292658925319]
    certificate: {certified: true, images: 51, accepted: 105, wrong: 1, more_images: null,
      untaught: 0, untaught_accepted: 0}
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
      entropy: [4.0750780341307755e-16, 0.49297257319252635]
      mutual_information: [1.236203750827061e-18, 0.004605657029438881]
      variance: [0.0, 0.0014238282092537949]
    certificate: {certified: true, images: 51, accepted: 107, wrong: 1, more_images: null,
      untaught: 0, untaught_accepted: 0}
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
      entropy: [5.131455262760586e-16, 0.36530807198785903]
      mutual_information: [4.823458457921702e-18, 0.016376139591301797]
      variance: [0.0, 0.0033585022532513662]
    certificate: {certified: true, images: 51, accepted: 107, wrong: 1, more_images: null,
      untaught: 0, untaught_accepted: 0}
    emulated: true
  checksum: 2e6b87dfdf2925a4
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
network_of: null
files: {classifier.onnx: ddf2abcb09755a058eb50635187360b6c2332bf0e7c537ddb5d6671678ba6cf1,
  finder.onnx: afb3fdbaf8805a5043233d68801eda5efbda3ce0d64d7b686852dab6f24df79d, images.safetensors: 2ce62d199c9d23603cc53eedcb1c95767075b29cf646980cd6a2276909d59127,
  memory.safetensors: 7ff228b322c0e0d6eec9e716342a441a4f7caa7f2b77c8c5d0604f66e83c6f12,
  outliner.onnx: 5e7b013717a37d8c22af088d83e057e984eae0d69f1d669557c546fe67870594,
  reference.safetensors: b9932c010ca9d87576f89ddecc808b8a91fc770e7b6c38fe0999cdbc6d011983}
