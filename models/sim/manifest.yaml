format_version: 5
method: mcd-tta
head: examples
classes: [M20_100, R20, BEARING, MOTOR, AXIS, M30, F20_20_G, BEARING_BOX, M20, S40_40_G,
  S40_40_B, F20_20_B, DISTANCE_TUBE]
passes: 8
passes_per_view: 2
outputs: [features]
crop: {size: 224, window: outline, patches: 48}
colour: true
finder: {width: 512, height: 384, min_score: 0.78, maps: regions, is_tuned: false}
outliner: {size: 128}
likeness:
  naming: {features: 23.0, colour: 4.09, outline: 1.05}
  boundaries:
    M20_100:
      weights: {features: 0.903, colour: 0.0862, outline: 0.0109}
      reach: {features: -0.529, colour: -0.867, outline: -0.924}
    R20:
      weights: {features: 0.861, colour: 0.13, outline: 0.00875}
      reach: {features: -0.273, colour: -1.04, outline: -1.08}
    BEARING:
      weights: {features: 0.835, colour: 0.161, outline: 0.00445}
      reach: {features: -0.403, colour: -0.529, outline: -0.693}
    MOTOR:
      weights: {features: 0.789, colour: 0.194, outline: 0.0172}
      reach: {features: -0.251, colour: -0.651, outline: -0.778}
    AXIS:
      weights: {features: 0.893, colour: 0.0889, outline: 0.0176}
      reach: {features: -0.356, colour: -0.78, outline: -0.531}
    M30:
      weights: {features: 0.807, colour: 0.176, outline: 0.0173}
      reach: {features: -0.036, colour: -0.577, outline: -0.7}
    F20_20_G:
      weights: {features: 0.865, colour: 0.129, outline: 0.00644}
      reach: {features: -0.00834, colour: -0.775, outline: -0.387}
    BEARING_BOX:
      weights: {features: 0.823, colour: 0.157, outline: 0.0191}
      reach: {features: -0.14, colour: -0.429, outline: -0.753}
    M20:
      weights: {features: 0.822, colour: 0.163, outline: 0.0148}
      reach: {features: -0.166, colour: -0.529, outline: -0.831}
    S40_40_G:
      weights: {features: 0.862, colour: 0.132, outline: 0.00658}
      reach: {features: -0.0219, colour: -0.676, outline: -0.253}
    S40_40_B:
      weights: {features: 0.879, colour: 0.116, outline: 0.00578}
      reach: {features: -0.0725, colour: -0.87, outline: -0.923}
    F20_20_B:
      weights: {features: 0.874, colour: 0.12, outline: 0.00582}
      reach: {features: -0.148, colour: -0.854, outline: -0.961}
    DISTANCE_TUBE:
      weights: {features: 0.784, colour: 0.211, outline: 0.0042}
      reach: {features: -0.269, colour: -0.404, outline: -1.01}
  most_novelty: {}
size:
  ranges_mm:
    AXIS: [106.59482, 116.18635]
    BEARING: [44.80187, 53.94132]
    BEARING_BOX: [74.79853, 88.98032]
    DISTANCE_TUBE: [46.49381, 52.2029]
    F20_20_B: [109.58058, 119.39366]
    F20_20_G: [109.42886, 118.6632]
    M20: [48.8387, 59.26212]
    M20_100: [127.89429, 138.41991]
    M30: [75.50949, 88.48722]
    MOTOR: [96.78589, 119.52839]
    R20: [60.13511, 71.58761]
    S40_40_B: [126.31654, 141.01139]
    S40_40_G: [126.72663, 142.49348]
  by_camera:
    640x480:
      AXIS: [0.27285, 0.29744]
      BEARING: [0.11468, 0.1381]
      BEARING_BOX: [0.19146, 0.22779]
      DISTANCE_TUBE: [0.119, 0.13364]
      F20_20_B: [0.28042, 0.30557]
      F20_20_G: [0.28008, 0.30374]
      M20: [0.12501, 0.15165]
      M20_100: [0.3274, 0.35431]
      M30: [0.19326, 0.22645]
      MOTOR: [0.24771, 0.30594]
      R20: [0.1539, 0.18319]
      S40_40_B: [0.32329, 0.36102]
      S40_40_G: [0.32442, 0.36462]
  same_shape:
  - [M30, M20]
  dimensions_mm:
    AXIS: [95.9, 26.0, 25.8]
    BEARING_BOX: [50.3, 45.3, 25.8]
    F20_20_B: [100.0, 20.5, 20.8]
    F20_20_G: [100.1, 20.3, 20.8]
    M20: [33.7, 30.0, 18.8]
    M20_100: [112.5, 30.1, 27.8]
    M30: [52.1, 46.0, 25.8]
    R20: [45.2, 29.5, 29.8]
    S40_40_B: [100.2, 40.3, 40.8]
    S40_40_G: [100.2, 40.4, 40.8]
  tolerance_mm: 3.5
  heights_mm: {F20_20_B: 20.8, F20_20_G: 20.8, S40_40_B: 40.8, S40_40_G: 40.8, M20_100: 27.8,
    M20: 18.8, M30: 25.8, R20: 29.8, BEARING_BOX: 25.8, BEARING: 13.8, AXIS: 25.7,
    DISTANCE_TUBE: 10.8, MOTOR: 41.8}
  least_room: 1.08
stated:
  same_shape:
  - [M20, M30]
  heights_mm: {F20_20_B: 20.0, F20_20_G: 20.0, S40_40_B: 40.0, S40_40_G: 40.0, M20_100: 20.0,
    M20: 18.0, M30: 25.0, R20: 30.0, BEARING_BOX: 25.0, BEARING: 13.0, AXIS: 27.0,
    DISTANCE_TUBE: 10.0, MOTOR: 42.0}
conditions:
  aspect: null
  venue_factor: 1.0
  depth: true
  glare: null
  blur: null
  by_class: {}
  table_colour: null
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
    score: 0.45
    familiar_novelty: -0.05
    caution_step: 0.05
    expected_score: 0.45
    score_margins: [0.1, 0.05]
    novelty_margins: [0.02, 0.01]
    score_ranges:
      entropy: [1.3546666743016288e-13, 0.045724980051576575]
      mutual_information: [2.2209623419306164e-16, 0.0003517842509375216]
      variance: [1.3620176566706532e-30, 4.926191075237072e-06]
    certificate: {certified: true, images: 48, accepted: 123, wrong: 0, more_images: null,
      untaught: 68, untaught_accepted: 0}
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
      entropy: [1.0763819926445658e-13, 0.04282019095899162]
      mutual_information: [9.573452421860485e-16, 0.000606133768656876]
      variance: [7.119777818410734e-30, 7.915334410157485e-06]
    certificate: {certified: true, images: 48, accepted: 123, wrong: 0, more_images: null,
      untaught: 68, untaught_accepted: 0}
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
      entropy: [2.09315296185682e-13, 0.0403404664155526]
      mutual_information: [6.600794348761579e-16, 0.00021776732978115443]
      variance: [7.401733962269025e-30, 2.7559016856990735e-06]
    certificate: {certified: true, images: 48, accepted: 123, wrong: 0, more_images: null,
      untaught: 68, untaught_accepted: 0}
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
      entropy: [1.1906594672244038e-13, 0.04159443256685582]
      mutual_information: [8.484133890187841e-16, 0.0006750166959733142]
      variance: [6.549702554872112e-30, 8.724617150983293e-06]
    certificate: {certified: true, images: 48, accepted: 124, wrong: 0, more_images: null,
      untaught: 68, untaught_accepted: 0}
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
      entropy: [1.3568586344476265e-13, 0.038948923650560165]
      mutual_information: [4.836109477389383e-16, 0.0003616989299736473]
      variance: [3.358821823011339e-30, 4.4794196810699975e-06]
    certificate: {certified: true, images: 48, accepted: 123, wrong: 0, more_images: null,
      untaught: 68, untaught_accepted: 0}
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
      entropy: [8.043060421464019e-14, 0.04035046149412533]
      mutual_information: [7.298463485194198e-16, 0.0006599484252239746]
      variance: [2.8919764044918734e-30, 8.120603838349013e-06]
    certificate: {certified: true, images: 48, accepted: 124, wrong: 0, more_images: null,
      untaught: 68, untaught_accepted: 0}
    emulated: true
  checksum: bf0d37151c5baa0f
tolerances: {fp32: 0.002, fp16: 0.06, int8: 0.245}
training: {data: stations, backbone: vit_small_patch14_dinov2.lvd142m}
earlier_id: null
network_of: general
files: {classifier.int8.onnx: 394c5afabc9462cecd3a9476a5ecdf4397a97379a1af1e4be946552f2a5a5455,
  classifier.onnx: 44993d8ed8622b6cb337c4785772fbabf8f568b0b547534085064d70073274aa,
  classifier.weights: bc765b171b5a5700519b7c91b913080d6f485fa55bc41d2adfcb1208a5944700,
  finder.int8.onnx: 1c33b23587cf9df9041a682819289e0086eb3fe3b55efb6a81e8af464cbcf3f0,
  finder.onnx: 6ec1a43044a15940a2c75aa7d995204a7607821d7a6f4615ade4b46b1facf664, images.safetensors: 2c1c53189f9050752cb0f0236b6a8da18c0e20754ec46451c2644840a90da287,
  memory.safetensors: f83d1aab71be88a26e6b97a535e8092f425c50547550c8d342ddf40cc63d5e68,
  outliner.onnx: 998af89c31426f36e76379268e24a66f7cc0f4e8054779b1252b02888da559c2,
  reference.safetensors: 950bcbff7dc2108db0675f57935ebcad2aea0f40b1fe5c4b793a915fb2afea32}
