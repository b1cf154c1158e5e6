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
    weights: {features: 0.996, colour: 0.0036, outline: 6.84e-05}
    other_hue: 0.3
  F20_20_G:
    weights: {features: 0.996, colour: 0.00344, outline: 6.55e-05}
    other_hue: 0.3
  S40_40_B:
    weights: {features: 0.998, colour: 0.00214, outline: 7.14e-05}
    other_hue: 0.3
  S40_40_G:
    weights: {features: 0.996, colour: 0.0039, outline: 7.43e-05}
    other_hue: 0.3
  M20_100:
    weights: {features: 0.998, colour: 0.00179, outline: 0.000275}
    other_hue: 0.3
  M20:
    weights: {features: 0.979, colour: 0.0211, outline: 0.000103}
    other_hue: 0.3
  M30:
    weights: {features: 0.979, colour: 0.0204, outline: 9.98e-05}
    other_hue: 0.3
  R20:
    weights: {features: 0.997, colour: 0.00249, outline: 0.00024}
    other_hue: 0.3
  BEARING_BOX:
    weights: {features: 0.993, colour: 0.00652, outline: 5.87e-05}
    other_hue: 0.3
  BEARING:
    weights: {features: 0.983, colour: 0.0167, outline: 8.13e-05}
    other_hue: 0.3
  AXIS:
    weights: {features: 0.998, colour: 0.00179, outline: 0.000275}
    other_hue: 0.3
  DISTANCE_TUBE:
    weights: {features: 0.992, colour: 0.00755, outline: 6.8e-05}
    other_hue: 0.3
  MOTOR:
    weights: {features: 0.998, colour: 0.00179, outline: 0.000172}
    other_hue: 0.3
  CONTAINER_BOX_RED:
    weights: {features: 0.972, colour: 0.0284, outline: 4.14e-05}
    other_hue: 0.3
  CONTAINER_BOX_BLUE:
    weights: {features: 0.924, colour: 0.0758, outline: 3.94e-05}
    other_hue: 0.3
size:
  ranges_mm:
    AXIS: [89.25141, 101.58165]
    BEARING: [39.68032, 45.36491]
    BEARING_BOX: [64.64715, 77.05273]
    CONTAINER_BOX_BLUE: [229.22649, 252.02995]
    CONTAINER_BOX_RED: [228.23796, 259.40954]
    DISTANCE_TUBE: [41.15813, 49.32054]
    F20_20_B: [95.91589, 117.72951]
    F20_20_G: [96.23304, 107.73082]
    M20: [40.42218, 50.20968]
    M20_100: [110.29354, 122.70229]
    M30: [62.88573, 74.78366]
    MOTOR: [93.13768, 123.94797]
    R20: [54.31339, 70.59986]
    S40_40_B: [108.53952, 127.17014]
    S40_40_G: [110.92614, 123.0633]
  by_camera:
    598x442:
      AXIS: [0.23487, 0.26732]
      BEARING: [0.10442, 0.11938]
      BEARING_BOX: [0.17012, 0.20277]
      CONTAINER_BOX_BLUE: [0.60323, 0.66324]
      CONTAINER_BOX_RED: [0.60063, 0.68266]
      DISTANCE_TUBE: [0.10831, 0.12979]
      F20_20_B: [0.25241, 0.30981]
      F20_20_G: [0.25324, 0.2835]
      M20: [0.10637, 0.13213]
      M20_100: [0.29025, 0.3229]
      M30: [0.16549, 0.1968]
      MOTOR: [0.2451, 0.32618]
      R20: [0.14293, 0.18579]
      S40_40_B: [0.28563, 0.33466]
      S40_40_G: [0.29191, 0.32385]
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
    AXIS: [0.115, 0.973]
    BEARING_BOX: [0.234, 0.645]
    F20_20_G: [0.101, 0.675]
    S40_40_G: [0.373, 0.722]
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
      entropy: [9.636428365611683e-16, 0.8508051358363523]
      mutual_information: [6.077026958854667e-18, 0.00855299271906701]
      variance: [0.0, 0.0015106962159681296]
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
      entropy: [4.8761801531316155e-15, 0.8003385654305728]
      mutual_information: [1.2961006671661038e-16, 0.0420392696881523]
      variance: [4.776306262080345e-32, 0.01831314226695236]
    certificate: {certified: true, images: 51, accepted: 93, wrong: 1, more_images: null,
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
      entropy: [1.479779919933694e-15, 0.31116602287994927]
      mutual_information: [0.0, 0.01068368984120227]
      variance: [6.162975822039155e-33, 0.0012501202233557041]
    certificate: {certified: true, images: 51, accepted: 91, wrong: 1, more_images: null,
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
      entropy: [7.337781890797466e-15, 0.42668833098330355]
      mutual_information: [8.63260768420745e-17, 0.0204173845327833]
      variance: [1.0168910106364605e-31, 0.005510291334806892]
    certificate: {certified: true, images: 51, accepted: 92, wrong: 1, more_images: null,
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
      entropy: [1.4264188691299797e-15, 0.3890456137951018]
      mutual_information: [0.0, 0.015343750799086397]
      variance: [6.162975822039155e-33, 0.0019266733307311567]
    certificate: {certified: true, images: 51, accepted: 91, wrong: 1, more_images: null,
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
      entropy: [7.571854862947019e-15, 0.494548031977463]
      mutual_information: [7.561180290046892e-17, 0.026786454442297603]
      variance: [9.398538128609711e-32, 0.008645741871083424]
    certificate: {certified: true, images: 51, accepted: 92, wrong: 1, more_images: null,
      untaught: 0, untaught_accepted: 0}
    emulated: true
  checksum: 064d62f424c960b6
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
files: {classifier.int8.onnx: 394c5afabc9462cecd3a9476a5ecdf4397a97379a1af1e4be946552f2a5a5455,
  classifier.onnx: 44993d8ed8622b6cb337c4785772fbabf8f568b0b547534085064d70073274aa,
  classifier.weights: bc765b171b5a5700519b7c91b913080d6f485fa55bc41d2adfcb1208a5944700,
  finder.int8.onnx: 1c33b23587cf9df9041a682819289e0086eb3fe3b55efb6a81e8af464cbcf3f0,
  finder.onnx: 6ec1a43044a15940a2c75aa7d995204a7607821d7a6f4615ade4b46b1facf664, images.safetensors: 2ce62d199c9d23603cc53eedcb1c95767075b29cf646980cd6a2276909d59127,
  memory.safetensors: d897f455f9407b9cd546f97a66ad0a1990f1d0b891dc3c8e68d9ffaba8b1803a,
  outliner.onnx: 998af89c31426f36e76379268e24a66f7cc0f4e8054779b1252b02888da559c2,
  reference.safetensors: 950bcbff7dc2108db0675f57935ebcad2aea0f40b1fe5c4b793a915fb2afea32}
