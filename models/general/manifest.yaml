format_version: 5
method: mcd-tta
head: examples
classes: [F20_20_B, F20_20_G, S40_40_B, S40_40_G, M20_100, M20, M30, R20, BEARING_BOX,
  BEARING, AXIS, DISTANCE_TUBE, MOTOR, CONTAINER_BOX_RED, CONTAINER_BOX_BLUE]
passes: 8
passes_per_view: 2
outputs: [features]
crop: {size: 224, window: outline, patches: 48}
colour: true
finder: {width: 512, height: 384, min_score: 0.78, maps: regions, is_tuned: false}
outliner: {size: 128}
likeness:
  naming: {features: 29.7, colour: 3.24, outline: 1.01}
  boundaries:
    F20_20_B:
      weights: {features: 0.873, colour: 0.12, outline: 0.00674}
      reach: {features: 0.00705, colour: -0.62, outline: 0.231}
    F20_20_G:
      weights: {features: 0.89, colour: 0.105, outline: 0.00525}
      reach: {features: -0.0149, colour: -0.437, outline: -0.414}
    S40_40_B:
      weights: {features: 0.866, colour: 0.128, outline: 0.00588}
      reach: {features: 0.0295, colour: -0.462, outline: -0.0521}
    S40_40_G:
      weights: {features: 0.877, colour: 0.117, outline: 0.00585}
      reach: {features: 0.0765, colour: -0.285, outline: -0.0126}
    M20_100:
      weights: {features: 0.888, colour: 0.103, outline: 0.00847}
      reach: {features: -0.223, colour: -0.0589, outline: -0.286}
    M20:
      weights: {features: 0.864, colour: 0.126, outline: 0.00935}
      reach: {features: -0.111, colour: -0.0719, outline: -0.411}
    M30:
      weights: {features: 0.868, colour: 0.123, outline: 0.00886}
      reach: {features: -0.263, colour: -0.247, outline: -0.33}
    R20:
      weights: {features: 0.876, colour: 0.117, outline: 0.0073}
      reach: {features: -0.0449, colour: -0.478, outline: -0.00293}
    BEARING_BOX:
      weights: {features: 0.88, colour: 0.112, outline: 0.00732}
      reach: {features: -0.182, colour: -0.0718, outline: 0.0547}
    BEARING:
      weights: {features: 0.87, colour: 0.124, outline: 0.00567}
      reach: {features: -0.309, colour: -0.155, outline: -0.326}
    AXIS:
      weights: {features: 0.883, colour: 0.101, outline: 0.0161}
      reach: {features: -0.195, colour: -0.325, outline: 0.061}
    DISTANCE_TUBE:
      weights: {features: 0.862, colour: 0.133, outline: 0.00558}
      reach: {features: -0.134, colour: -0.318, outline: -0.316}
    MOTOR:
      weights: {features: 0.881, colour: 0.105, outline: 0.0143}
      reach: {features: -0.146, colour: -0.489, outline: -0.388}
    CONTAINER_BOX_RED:
      weights: {features: 0.642, colour: 0.354, outline: 0.00395}
      reach: {features: -0.329, colour: -0.549, outline: -0.774}
    CONTAINER_BOX_BLUE:
      weights: {features: 0.659, colour: 0.337, outline: 0.00398}
      reach: {features: -0.232, colour: 0.202, outline: -0.348}
  most_novelty: {}
size:
  ranges_mm:
    AXIS: [90.43083, 102.16312]
    BEARING: [39.36766, 47.13974]
    BEARING_BOX: [66.17989, 81.29379]
    CONTAINER_BOX_BLUE: [228.01726, 253.87151]
    CONTAINER_BOX_RED: [225.76974, 263.76496]
    DISTANCE_TUBE: [42.4783, 51.22743]
    F20_20_B: [95.90462, 112.75349]
    F20_20_G: [96.20824, 108.02359]
    M20: [40.64803, 50.11412]
    M20_100: [110.21798, 124.49732]
    M30: [62.78665, 74.87844]
    MOTOR: [92.78008, 105.92458]
    R20: [55.48653, 70.39518]
    S40_40_B: [108.81831, 123.69563]
    S40_40_G: [111.20638, 125.85359]
  by_camera:
    598x442:
      AXIS: [0.23798, 0.26885]
      BEARING: [0.1036, 0.12405]
      BEARING_BOX: [0.17416, 0.21393]
      CONTAINER_BOX_BLUE: [0.60005, 0.66808]
      CONTAINER_BOX_RED: [0.59413, 0.69412]
      DISTANCE_TUBE: [0.11178, 0.13481]
      F20_20_B: [0.25238, 0.29672]
      F20_20_G: [0.25318, 0.28427]
      M20: [0.10697, 0.13188]
      M20_100: [0.29005, 0.32762]
      M30: [0.16523, 0.19705]
      MOTOR: [0.24416, 0.27875]
      R20: [0.14602, 0.18525]
      S40_40_B: [0.28636, 0.32551]
      S40_40_G: [0.29265, 0.33119]
  same_shape:
  - [M20, M30]
  dimensions_mm: {}
  tolerance_mm: 3.5
  heights_mm: {F20_20_B: 20.0, F20_20_G: 20.0, S40_40_B: 40.0, S40_40_G: 40.0, M20_100: 20.0,
    M20: 18.0, M30: 25.0, R20: 30.0, BEARING_BOX: 25.0, BEARING: 13.0, AXIS: 27.0,
    DISTANCE_TUBE: 10.0, MOTOR: 42.0, CONTAINER_BOX_RED: 40.0, CONTAINER_BOX_BLUE: 40.0}
  least_room: 1.08
stated:
  same_shape:
  - [M20, M30]
  heights_mm: {F20_20_B: 20.0, F20_20_G: 20.0, S40_40_B: 40.0, S40_40_G: 40.0, M20_100: 20.0,
    M20: 18.0, M30: 25.0, R20: 30.0, BEARING_BOX: 25.0, BEARING: 13.0, AXIS: 27.0,
    DISTANCE_TUBE: 10.0, MOTOR: 42.0, CONTAINER_BOX_RED: 40.0, CONTAINER_BOX_BLUE: 40.0}
conditions:
  aspect: null
  venue_factor: 1.0
  depth: false
  glare: null
  blur: null
  by_class:
    AXIS: [0.148, 1.028]
    BEARING_BOX: [0.292, 0.711]
    F20_20_G: [0.281, 0.727]
    S40_40_G: [0.66, 0.794]
  table_colour: null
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
    score: 0.45
    familiar_novelty: -0.05
    caution_step: 0.05
    expected_score: 0.45
    score_margins: [0.1, 0.05]
    novelty_margins: [0.02, 0.01]
    score_ranges:
      entropy: [8.73826938388136e-13, 1.007637239472648]
      mutual_information: [1.0162138153513327e-15, 0.03835750851889075]
      variance: [5.369184536160512e-29, 0.006559602562217623]
    certificate: {certified: true, images: 51, accepted: 81, wrong: 0, more_images: null,
      untaught: 0, untaught_accepted: 0}
    emulated: false
  - precision: int8
    schedule: [8]
    novelty: 0.0
    score: 0.45
    familiar_novelty: -0.05
    caution_step: 0.05
    expected_score: 0.45
    score_margins: []
    novelty_margins: []
    score_ranges:
      entropy: [1.527673224322466e-12, 1.0402728173705953]
      mutual_information: [8.018153651656005e-15, 0.04745014042274143]
      variance: [8.545428200443941e-28, 0.00781031221635734]
    certificate: {certified: true, images: 51, accepted: 82, wrong: 0, more_images: null,
      untaught: 0, untaught_accepted: 0}
    emulated: false
  - precision: fp32
    schedule: [2, 4, 8]
    novelty: 0.0
    score: 0.45
    familiar_novelty: -0.05
    caution_step: 0.05
    expected_score: 0.45
    score_margins: [0.1, 0.05]
    novelty_margins: [0.02, 0.01]
    score_ranges:
      entropy: [6.200072282926533e-13, 1.0302511166255315]
      mutual_information: [8.697877598914787e-18, 0.043672586926450596]
      variance: [3.0814879110195774e-31, 0.010465407051076691]
    certificate: {certified: true, images: 51, accepted: 79, wrong: 0, more_images: null,
      untaught: 0, untaught_accepted: 0}
    emulated: false
  - precision: fp32
    schedule: [8]
    novelty: 0.0
    score: 0.45
    familiar_novelty: -0.05
    caution_step: 0.05
    expected_score: 0.45
    score_margins: []
    novelty_margins: []
    score_ranges:
      entropy: [7.980188505734461e-13, 1.058396468703301]
      mutual_information: [2.6831816536429984e-15, 0.051064351091254734]
      variance: [1.3677492241851496e-28, 0.010641240848638886]
    certificate: {certified: true, images: 51, accepted: 78, wrong: 0, more_images: null,
      untaught: 0, untaught_accepted: 0}
    emulated: false
  - precision: fp16
    schedule: [2, 4, 8]
    novelty: 0.0
    score: 0.45
    familiar_novelty: -0.05
    caution_step: 0.05
    expected_score: 0.45
    score_margins: [0.1, 0.05]
    novelty_margins: [0.02, 0.01]
    score_ranges:
      entropy: [9.837717845025254e-13, 1.0382088747101024]
      mutual_information: [7.749628061511798e-16, 0.04509710550263746]
      variance: [4.3640031795859255e-29, 0.010414243908705028]
    certificate: {certified: true, images: 51, accepted: 78, wrong: 0, more_images: null,
      untaught: 0, untaught_accepted: 0}
    emulated: true
  - precision: fp16
    schedule: [8]
    novelty: 0.0
    score: 0.45
    familiar_novelty: -0.05
    caution_step: 0.05
    expected_score: 0.45
    score_margins: []
    novelty_margins: []
    score_ranges:
      entropy: [1.191223882561362e-12, 1.0547015802758832]
      mutual_information: [1.6135351094795868e-15, 0.05387223083197501]
      variance: [1.1809032047004775e-28, 0.011472821121461467]
    certificate: {certified: true, images: 51, accepted: 77, wrong: 0, more_images: null,
      untaught: 0, untaught_accepted: 0}
    emulated: true
  checksum: d1cd78226c55bf5a
tolerances: {fp32: 0.002, fp16: 0.06, int8: 0.245}
training: {data: stations, backbone: vit_small_patch14_dinov2.lvd142m}
earlier_id: null
network_of: null
files: {classifier.int8.onnx: 394c5afabc9462cecd3a9476a5ecdf4397a97379a1af1e4be946552f2a5a5455,
  classifier.onnx: 44993d8ed8622b6cb337c4785772fbabf8f568b0b547534085064d70073274aa,
  classifier.weights: bc765b171b5a5700519b7c91b913080d6f485fa55bc41d2adfcb1208a5944700,
  finder.int8.onnx: 1c33b23587cf9df9041a682819289e0086eb3fe3b55efb6a81e8af464cbcf3f0,
  finder.onnx: 6ec1a43044a15940a2c75aa7d995204a7607821d7a6f4615ade4b46b1facf664, images.safetensors: 2ce62d199c9d23603cc53eedcb1c95767075b29cf646980cd6a2276909d59127,
  memory.safetensors: 8e13d3548974874e1b7be7e90d5f469b2e24afc8787904dda1761c3037c35098,
  outliner.onnx: 998af89c31426f36e76379268e24a66f7cc0f4e8054779b1252b02888da559c2,
  reference.safetensors: 950bcbff7dc2108db0675f57935ebcad2aea0f40b1fe5c4b793a915fb2afea32}
