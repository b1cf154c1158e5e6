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
    weights: {features: 0.998, colour: 0.00193, outline: 4.66e-05}
    other_hue: 0.3
  F20_20_G:
    weights: {features: 0.997, colour: 0.00286, outline: 6.92e-05}
    other_hue: 0.3
  S40_40_B:
    weights: {features: 0.998, colour: 0.00193, outline: 4.66e-05}
    other_hue: 0.3
  S40_40_G:
    weights: {features: 0.997, colour: 0.00318, outline: 7.69e-05}
    other_hue: 0.3
  M20_100:
    weights: {features: 0.975, colour: 0.0207, outline: 0.00441}
    other_hue: 0.3
  M20:
    weights: {features: 0.896, colour: 0.103, outline: 0.000371}
    other_hue: 0.3
  M30:
    weights: {features: 0.846, colour: 0.153, outline: 0.00055}
    other_hue: 0.3
  R20:
    weights: {features: 0.972, colour: 0.0268, outline: 0.00167}
    other_hue: 0.3
  BEARING_BOX:
    weights: {features: 0.975, colour: 0.0246, outline: 8.85e-05}
    other_hue: 0.3
  BEARING:
    weights: {features: 0.969, colour: 0.0312, outline: 4.68e-05}
    other_hue: 0.3
  AXIS:
    weights: {features: 0.991, colour: 0.00484, outline: 0.00448}
    other_hue: 0.3
  DISTANCE_TUBE:
    weights: {features: 0.969, colour: 0.0312, outline: 4.68e-05}
    other_hue: 0.3
  MOTOR:
    weights: {features: 0.972, colour: 0.023, outline: 0.00488}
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
      entropy: [3.6526329076399792e-16, 0.04543690485965332]
      mutual_information: [0.0, 0.000953545644603683]
      variance: [0.0, 1.1030511457019214e-05]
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
      entropy: [1.183498819400078e-15, 0.1220428638113106]
      mutual_information: [0.0, 0.013521072581676369]
      variance: [1.5407439555097887e-33, 0.0007921813991335794]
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
      entropy: [2.2834537738282694e-16, 0.04359476194610972]
      mutual_information: [0.0, 0.001660950031977658]
      variance: [0.0, 3.233856821379942e-05]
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
      entropy: [9.143825540038815e-16, 0.12550486355523274]
      mutual_information: [0.0, 0.013724781006521788]
      variance: [0.0, 0.0007941160805364641]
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
      entropy: [2.324858579515006e-16, 0.045156594893508956]
      mutual_information: [0.0, 0.001612692843256422]
      variance: [0.0, 3.256244899183456e-05]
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
      entropy: [9.250880376419752e-16, 0.1326185082783173]
      mutual_information: [0.0, 0.014370781889470913]
      variance: [0.0, 0.0008708201144571328]
    certificate: {certified: true, images: 48, accepted: 128, wrong: 0, more_images: null,
      untaught: 68, untaught_accepted: 0}
    emulated: true
  checksum: 61a0ecafef971ae5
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
files: {classifier.int8.onnx: 394c5afabc9462cecd3a9476a5ecdf4397a97379a1af1e4be946552f2a5a5455,
  classifier.onnx: 44993d8ed8622b6cb337c4785772fbabf8f568b0b547534085064d70073274aa,
  classifier.weights: bc765b171b5a5700519b7c91b913080d6f485fa55bc41d2adfcb1208a5944700,
  finder.int8.onnx: 1c33b23587cf9df9041a682819289e0086eb3fe3b55efb6a81e8af464cbcf3f0,
  finder.onnx: 6ec1a43044a15940a2c75aa7d995204a7607821d7a6f4615ade4b46b1facf664, images.safetensors: 5242a4584c4a24ca3f9d160b7a5bfdad2efbbfaf265a6efd733809f75b868db3,
  memory.safetensors: 756631cbff2468d9173ab84e199f2108e8f380efdd3e484710a857654259759b,
  outliner.onnx: 998af89c31426f36e76379268e24a66f7cc0f4e8054779b1252b02888da559c2,
  reference.safetensors: 950bcbff7dc2108db0675f57935ebcad2aea0f40b1fe5c4b793a915fb2afea32}
