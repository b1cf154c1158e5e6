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
finder: {width: 512, height: 384, min_score: 0.78, maps: regions}
outliner: {size: 128}
likeness:
  F20_20_B:
    weights: {features: 0.996, colour: 0.00396, outline: 6.82e-05}
    other_hue: 0.3
  F20_20_G:
    weights: {features: 0.996, colour: 0.00358, outline: 6.28e-05}
    other_hue: 0.3
  S40_40_B:
    weights: {features: 0.997, colour: 0.00267, outline: 7.15e-05}
    other_hue: 0.3
  S40_40_G:
    weights: {features: 0.995, colour: 0.00455, outline: 7.83e-05}
    other_hue: 0.3
  M20_100:
    weights: {features: 0.997, colour: 0.0023, outline: 0.000821}
    other_hue: 0.3
  M20:
    weights: {features: 0.978, colour: 0.0215, outline: 0.00012}
    other_hue: 0.3
  M30:
    weights: {features: 0.984, colour: 0.0155, outline: 8.66e-05}
    other_hue: 0.3
  R20:
    weights: {features: 0.998, colour: 0.00225, outline: 0.000234}
    other_hue: 0.3
  BEARING_BOX:
    weights: {features: 0.994, colour: 0.00602, outline: 5.95e-05}
    other_hue: 0.3
  BEARING:
    weights: {features: 0.987, colour: 0.0131, outline: 7.32e-05}
    other_hue: 0.3
  AXIS:
    weights: {features: 0.997, colour: 0.0023, outline: 0.000821}
    other_hue: 0.3
  DISTANCE_TUBE:
    weights: {features: 0.994, colour: 0.00639, outline: 6.31e-05}
    other_hue: 0.3
  MOTOR:
    weights: {features: 0.998, colour: 0.00188, outline: 0.000195}
    other_hue: 0.3
  CONTAINER_BOX_RED:
    weights: {features: 0.882, colour: 0.118, outline: 2.61e-05}
    other_hue: 0.3
  CONTAINER_BOX_BLUE:
    weights: {features: 0.883, colour: 0.117, outline: 2.56e-05}
    other_hue: 0.3
size:
  ranges_mm:
    AXIS: [88.61574, 106.96864]
    BEARING: [39.79209, 45.78431]
    BEARING_BOX: [64.8095, 77.08046]
    CONTAINER_BOX_BLUE: [229.12247, 252.60223]
    CONTAINER_BOX_RED: [228.20628, 260.31724]
    DISTANCE_TUBE: [41.20953, 47.4065]
    F20_20_B: [95.6471, 117.72951]
    F20_20_G: [95.89212, 107.57904]
    M20: [40.33366, 50.14281]
    M20_100: [110.26102, 122.70229]
    M30: [63.05929, 75.62011]
    MOTOR: [93.13768, 138.23785]
    R20: [54.51015, 70.59986]
    S40_40_B: [108.63159, 127.56518]
    S40_40_G: [110.87882, 126.16338]
  by_camera:
    598x442:
      AXIS: [0.2332, 0.2815]
      BEARING: [0.10472, 0.12049]
      BEARING_BOX: [0.17055, 0.20284]
      CONTAINER_BOX_BLUE: [0.60295, 0.66474]
      CONTAINER_BOX_RED: [0.60054, 0.68505]
      DISTANCE_TUBE: [0.10845, 0.12475]
      F20_20_B: [0.2517, 0.30981]
      F20_20_G: [0.25235, 0.2831]
      M20: [0.10614, 0.13195]
      M20_100: [0.29016, 0.3229]
      M30: [0.16595, 0.199]
      MOTOR: [0.2451, 0.36378]
      R20: [0.14345, 0.18579]
      S40_40_B: [0.28587, 0.3357]
      S40_40_G: [0.29179, 0.33201]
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
    AXIS: [0.117, 0.973]
    BEARING_BOX: [0.236, 0.658]
    F20_20_G: [0.106, 0.676]
    S40_40_G: [0.371, 0.746]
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
      entropy: [1.3836966184016425e-16, 0.30664989244140234]
      mutual_information: [9.145221998148073e-19, 0.004516586026788477]
      variance: [0.0, 0.00031155494346104894]
    certificate: {certified: true, images: 51, accepted: 93, wrong: 1, more_images: null,
      untaught: 0, untaught_accepted: 0}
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
      entropy: [6.51391356466361e-16, 0.446436841974375]
      mutual_information: [0.0, 0.08776026811998328]
      variance: [1.5407439555097887e-33, 0.02073214188209098]
    certificate: {certified: true, images: 51, accepted: 96, wrong: 1, more_images: null,
      untaught: 0, untaught_accepted: 0}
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
      entropy: [2.609409110230443e-16, 0.28027362404870115]
      mutual_information: [1.9757132753050873e-18, 0.0034604128082763586]
      variance: [0.0, 0.0002497605450948242]
    certificate: {certified: true, images: 51, accepted: 93, wrong: 1, more_images: null,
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
      entropy: [1.034181948892194e-15, 0.3930079555691318]
      mutual_information: [5.393601815696511e-18, 0.06936195861504241]
      variance: [1.5407439555097887e-33, 0.015787392213071665]
    certificate: {certified: true, images: 51, accepted: 94, wrong: 1, more_images: null,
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
      entropy: [2.556595872134085e-16, 0.2892381444076174]
      mutual_information: [1.9515221414802058e-18, 0.005966400204224204]
      variance: [0.0, 0.000379053288261773]
    certificate: {certified: true, images: 51, accepted: 93, wrong: 1, more_images: null,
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
      entropy: [1.0458348557436363e-15, 0.3975721172507598]
      mutual_information: [5.005251604790511e-18, 0.05057235632472984]
      variance: [1.5407439555097887e-33, 0.00896170448529647]
    certificate: {certified: true, images: 51, accepted: 94, wrong: 1, more_images: null,
      untaught: 0, untaught_accepted: 0}
    emulated: true
  checksum: 3fb88f96fc8cf961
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
network_of: null
files: {classifier.int8.onnx: 8d7024867efe9b722ab34dadf58f47b6b305b931e96ad692d51014934a8815e4,
  classifier.onnx: 5b42a6242597b13a01acb826470a666b5169a70cd1931c80ccd821aff02478f9,
  classifier.weights: bc765b171b5a5700519b7c91b913080d6f485fa55bc41d2adfcb1208a5944700,
  finder.onnx: 78049af83012f34d0aba58ffde733e1856da291295b458a2b5cdd97344430222, images.safetensors: 2ce62d199c9d23603cc53eedcb1c95767075b29cf646980cd6a2276909d59127,
  memory.safetensors: 8a4c2f3b80b32be5ae43a354bd865f7f6dd716d68a94acd40b36a0de65197f1f,
  outliner.onnx: 998af89c31426f36e76379268e24a66f7cc0f4e8054779b1252b02888da559c2,
  reference.safetensors: 607867a902983dbcc342d4f4765ff7ce49db225d476f0e001260d9974097f5a9}
