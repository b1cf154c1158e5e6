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
    weights: {features: 0.997, colour: 0.00246, outline: 4.42e-05}
    other_hue: 0.3
  F20_20_G:
    weights: {features: 0.996, colour: 0.00358, outline: 6.43e-05}
    other_hue: 0.3
  S40_40_B:
    weights: {features: 0.997, colour: 0.00246, outline: 4.42e-05}
    other_hue: 0.3
  S40_40_G:
    weights: {features: 0.996, colour: 0.0043, outline: 7.72e-05}
    other_hue: 0.3
  M20_100:
    weights: {features: 0.988, colour: 0.0101, outline: 0.00147}
    other_hue: 0.3
  M20:
    weights: {features: 0.923, colour: 0.0764, outline: 0.000347}
    other_hue: 0.3
  M30:
    weights: {features: 0.849, colour: 0.15, outline: 0.000682}
    other_hue: 0.3
  R20:
    weights: {features: 0.966, colour: 0.0323, outline: 0.00182}
    other_hue: 0.3
  BEARING_BOX:
    weights: {features: 0.982, colour: 0.0183, outline: 8.33e-05}
    other_hue: 0.3
  BEARING:
    weights: {features: 0.962, colour: 0.0381, outline: 5.29e-05}
    other_hue: 0.3
  AXIS:
    weights: {features: 0.99, colour: 0.00523, outline: 0.00491}
    other_hue: 0.3
  DISTANCE_TUBE:
    weights: {features: 0.962, colour: 0.0381, outline: 5.29e-05}
    other_hue: 0.3
  MOTOR:
    weights: {features: 0.988, colour: 0.00857, outline: 0.00349}
    other_hue: 0.3
size:
  ranges_mm:
    AXIS: [105.27894, 114.07822]
    BEARING: [43.43064, 53.10774]
    BEARING_BOX: [74.64355, 87.36117]
    DISTANCE_TUBE: [45.3416, 51.36953]
    F20_20_B: [108.97567, 118.05529]
    F20_20_G: [108.88234, 117.19209]
    M20: [48.61081, 58.55996]
    M20_100: [125.9265, 137.88656]
    M30: [74.33418, 88.60319]
    MOTOR: [104.99114, 119.2977]
    R20: [60.09334, 70.75791]
    S40_40_B: [125.05358, 139.0364]
    S40_40_G: [122.6322, 140.194]
  by_camera:
    640x480:
      AXIS: [0.26947, 0.29205]
      BEARING: [0.11116, 0.13597]
      BEARING_BOX: [0.19105, 0.22357]
      DISTANCE_TUBE: [0.11606, 0.13143]
      F20_20_B: [0.2789, 0.30216]
      F20_20_G: [0.27871, 0.29994]
      M20: [0.12442, 0.1499]
      M20_100: [0.32226, 0.35294]
      M30: [0.19026, 0.22675]
      MOTOR: [0.26879, 0.30533]
      R20: [0.15381, 0.18113]
      S40_40_B: [0.3201, 0.35576]
      S40_40_G: [0.31392, 0.35884]
  same_shape:
  - [M20, M30]
  dimensions_mm:
    AXIS: [95.8, 25.9, 25.8]
    BEARING_BOX: [50.3, 45.3, 25.8]
    F20_20_B: [100.0, 20.4, 20.8]
    F20_20_G: [100.1, 20.4, 20.8]
    M20: [33.4, 30.0, 18.8]
    M20_100: [112.3, 30.1, 27.8]
    M30: [52.0, 46.0, 25.8]
    MOTOR: [87.0, 41.2, 41.8]
    R20: [45.1, 29.5, 29.8]
    S40_40_B: [100.2, 40.3, 40.8]
    S40_40_G: [100.2, 40.4, 40.8]
  tolerance_mm: 3.5
  heights_mm: {F20_20_B: 20.8, F20_20_G: 20.8, S40_40_B: 40.8, S40_40_G: 40.8, M20_100: 27.8,
    M20: 18.8, M30: 25.8, R20: 29.8, BEARING_BOX: 25.8, BEARING: 13.8, AXIS: 25.8,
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
      entropy: [2.171613759772869e-15, 0.05092726434247036]
      mutual_information: [0.0, 0.002705697664031073]
      variance: [0.0, 3.379887134495544e-05]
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
      entropy: [3.928287259917605e-15, 0.1325783126545956]
      mutual_information: [0.0, 0.009525024348582725]
      variance: [1.8488927466117464e-32, 0.0006134401381829433]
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
      entropy: [1.7526780624610116e-15, 0.04404219233675756]
      mutual_information: [0.0, 0.004062611353869816]
      variance: [0.0, 6.12245574799628e-05]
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
      entropy: [3.179708910127287e-15, 0.12740363504721086]
      mutual_information: [0.0, 0.008703773663926564]
      variance: [1.0785207688568521e-32, 0.0005293315340968455]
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
      entropy: [1.780469302715884e-15, 0.04601638439397367]
      mutual_information: [5.90815278074817e-18, 0.004113832477925246]
      variance: [0.0, 6.273270971551355e-05]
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
      entropy: [3.1782856160318094e-15, 0.12990289593303975]
      mutual_information: [0.0, 0.00840102076289534]
      variance: [7.703719777548943e-33, 0.0005094074349509437]
    certificate: {certified: true, images: 48, accepted: 128, wrong: 0, more_images: null,
      untaught: 68, untaught_accepted: 0}
    emulated: true
  checksum: d3d9fd2a6735d6e6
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
  memory.safetensors: 19369c0898debb9313fafed65a3b2ed58548df3134602e133ec0a3bdff3edfc5,
  outliner.onnx: 998af89c31426f36e76379268e24a66f7cc0f4e8054779b1252b02888da559c2,
  reference.safetensors: 607867a902983dbcc342d4f4765ff7ce49db225d476f0e001260d9974097f5a9}
