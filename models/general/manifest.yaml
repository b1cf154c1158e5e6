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
    weights: {features: 0.996, colour: 0.00357, outline: 7.91e-05}
    other_hue: 0.3
  F20_20_G:
    weights: {features: 0.996, colour: 0.00383, outline: 5.27e-05}
    other_hue: 0.3
  S40_40_B:
    weights: {features: 0.996, colour: 0.00401, outline: 7.7e-05}
    other_hue: 0.3
  S40_40_G:
    weights: {features: 0.996, colour: 0.00365, outline: 5.03e-05}
    other_hue: 0.3
  M20_100:
    weights: {features: 0.998, colour: 0.000945, outline: 0.00155}
    other_hue: 0.3
  M20:
    weights: {features: 0.953, colour: 0.0465, outline: 0.000211}
    other_hue: 0.3
  M30:
    weights: {features: 0.969, colour: 0.0304, outline: 0.000138}
    other_hue: 0.3
  R20:
    weights: {features: 0.997, colour: 0.00211, outline: 0.0012}
    other_hue: 0.3
  BEARING_BOX:
    weights: {features: 0.991, colour: 0.00863, outline: 8.95e-05}
    other_hue: 0.3
  BEARING:
    weights: {features: 0.98, colour: 0.0195, outline: 8.85e-05}
    other_hue: 0.3
  AXIS:
    weights: {features: 0.998, colour: 0.000945, outline: 0.00155}
    other_hue: 0.3
  DISTANCE_TUBE:
    weights: {features: 0.98, colour: 0.0195, outline: 8.85e-05}
    other_hue: 0.3
  MOTOR:
    weights: {features: 0.998, colour: 0.00129, outline: 0.000739}
    other_hue: 0.3
  CONTAINER_BOX_RED:
    weights: {features: 0.851, colour: 0.149, outline: 1.99e-05}
    other_hue: 0.3
  CONTAINER_BOX_BLUE:
    weights: {features: 0.864, colour: 0.136, outline: 9.9e-05}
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
      entropy: [1.4727844391177302e-16, 0.5114973344858749]
      mutual_information: [0.0, 0.004992243486421355]
      variance: [0.0, 0.001622685959482506]
    certificate: {certified: true, images: 51, accepted: 106, wrong: 1, more_images: null,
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
      entropy: [2.0204666983091837e-16, 0.3687833959281112]
      mutual_information: [1.7648798388622543e-18, 0.018904091571899873]
      variance: [0.0, 0.0040270849487101645]
    certificate: {certified: true, images: 51, accepted: 106, wrong: 1, more_images: null,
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
      entropy: [1.5740174060591732e-16, 0.49273966541609493]
      mutual_information: [4.983531474715499e-19, 0.004603938311877109]
      variance: [0.0, 0.001422404397714738]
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
      entropy: [2.0134452910458063e-16, 0.3650935329066607]
      mutual_information: [1.6613840568413367e-18, 0.016362317134043736]
      variance: [0.0, 0.0033532539897540505]
    certificate: {certified: true, images: 51, accepted: 107, wrong: 1, more_images: null,
      untaught: 0, untaught_accepted: 0}
    emulated: true
  checksum: a1c4141034e057af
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
  memory.safetensors: 6ba9f164a171166293a95de45b3f98dd4e5632e8afd6a316d297ea50a494babd,
  outliner.onnx: 5e7b013717a37d8c22af088d83e057e984eae0d69f1d669557c546fe67870594,
  reference.safetensors: b9932c010ca9d87576f89ddecc808b8a91fc770e7b6c38fe0999cdbc6d011983}
