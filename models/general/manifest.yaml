format_version: 4
method: mcd-tta
head: examples
classes: [F20_20_B, F20_20_G, S40_40_B, S40_40_G, M20_100, M20, M30, R20, BEARING_BOX,
  BEARING, AXIS, DISTANCE_TUBE, MOTOR, CONTAINER_BOX_RED, CONTAINER_BOX_BLUE]
passes: 8
passes_per_view: 2
outputs: [features]
crop: {size: 112, window: outline}
colour: true
finder: {width: 320, height: 240, min_score: 0.55, maps: votes}
outliner: {size: 128}
size:
  ranges_mm:
    AXIS: [91.86144, 105.18158]
    BEARING: [40.69455, 47.80045]
    BEARING_BOX: [67.21792, 81.75235]
    CONTAINER_BOX_BLUE: [230.20498, 261.67386]
    CONTAINER_BOX_RED: [230.91257, 250.68969]
    DISTANCE_TUBE: [43.36217, 50.28003]
    F20_20_B: [97.67252, 109.66967]
    F20_20_G: [97.08834, 110.88857]
    M20: [42.02335, 51.33069]
    M20_100: [108.85521, 126.4729]
    M30: [62.70582, 76.23334]
    MOTOR: [93.96485, 107.27664]
    R20: [55.83956, 70.74993]
    S40_40_B: [110.70941, 124.74354]
    S40_40_G: [111.95129, 126.62511]
  by_camera:
    598x442:
      AXIS: [0.24174, 0.27679]
      BEARING: [0.10709, 0.12579]
      BEARING_BOX: [0.17689, 0.21514]
      CONTAINER_BOX_BLUE: [0.6058, 0.68862]
      CONTAINER_BOX_RED: [0.60766, 0.65971]
      DISTANCE_TUBE: [0.11411, 0.13232]
      F20_20_B: [0.25703, 0.2886]
      F20_20_G: [0.2555, 0.29181]
      M20: [0.11059, 0.13508]
      M20_100: [0.28646, 0.33282]
      M30: [0.16502, 0.20061]
      MOTOR: [0.24728, 0.28231]
      R20: [0.14695, 0.18618]
      S40_40_B: [0.29134, 0.32827]
      S40_40_G: [0.29461, 0.33322]
  same_shape:
  - [M20, M30]
  dimensions_mm: {}
  tolerance_mm: 2.5
conditions: {aspect: null, venue_factor: 1.0, depth: false, glare: null, blur: null}
calibration:
  data: stations
  finder: learned
  goal: {max_risk: 0.05, confidence: 0.9, known_kept: 0.99, score: entropy, recalibration: null}
  held_out_objects: 425
  decoys: 0
  recalibration: null
  thresholds:
  - precision: fp32
    schedule: [2, 4, 8]
    novelty: -0.1096
    score: 0.6000000000000001
    familiar_novelty: -0.2096
    expected_score: 0.6
    score_margins: [0.023881951722570988, 0.012289586075726288]
    novelty_margins: [0.08444372564554214, 0.035570818930864334]
    score_ranges:
      entropy: [0.0, 0.6930328772964705]
      mutual_information: [0.0, 0.20659021492696672]
      variance: [0.0, 0.07170460080220059]
    certificate: {certified: true, images: 51, accepted: 112, wrong: 1, more_images: null}
    emulated: false
  - precision: fp32
    schedule: [8]
    novelty: -0.1096
    score: 0.6000000000000001
    familiar_novelty: -0.2096
    expected_score: 0.6
    score_margins: []
    novelty_margins: []
    score_ranges:
      entropy: [0.0, 0.6930328772964705]
      mutual_information: [0.0, 0.20659021492696672]
      variance: [0.0, 0.07170460080220059]
    certificate: {certified: true, images: 51, accepted: 112, wrong: 1, more_images: null}
    emulated: false
  - precision: fp16
    schedule: [2, 4, 8]
    novelty: -0.1096
    score: 0.6000000000000001
    familiar_novelty: -0.2096
    expected_score: 0.6
    score_margins: [0.023881951722570988, 0.012289586075726288]
    novelty_margins: [0.08444372564554214, 0.035570818930864334]
    score_ranges:
      entropy: [0.0, 0.6930328772964705]
      mutual_information: [0.0, 0.20659021492696672]
      variance: [0.0, 0.07170460080220059]
    certificate: {certified: true, images: 51, accepted: 110, wrong: 1, more_images: null}
    emulated: true
  - precision: fp16
    schedule: [8]
    novelty: -0.1096
    score: 0.6000000000000001
    familiar_novelty: -0.2096
    expected_score: 0.6
    score_margins: []
    novelty_margins: []
    score_ranges:
      entropy: [0.0, 0.6930328772964705]
      mutual_information: [0.0, 0.20659021492696672]
      variance: [0.0, 0.07170460080220059]
    certificate: {certified: true, images: 51, accepted: 111, wrong: 1, more_images: null}
    emulated: true
  residual_limits:
    598x442: {AXIS: 0.8217, BEARING: 0.8217, BEARING_BOX: 0.8217, CONTAINER_BOX_BLUE: 0.8217,
      DISTANCE_TUBE: 0.8217, F20_20_B: 0.8217, F20_20_G: 0.8217, M20: 0.8217, M20_100: 0.8217,
      M30: 0.8217, MOTOR: 0.8217, R20: 0.8217, S40_40_B: 0.8217, S40_40_G: 0.8217}
  checksum: 034813f2133d5c1f
tolerances: {fp32: 0.002, fp16: 0.06}
training:
  data: stations
  backbone: vit_small_patch14_dinov2.lvd142m
  same_shape:
  - [M20, M30]
  novelty_limit: -0.1096
earlier_id: mcd-tta-c209f52e4d7c
network_of: null
files: {classifier.onnx: a68d408864ada2fade8adf1d4fb4fb8dd3eccc9b5692b6738d2a897108c02665,
  finder.onnx: afb3fdbaf8805a5043233d68801eda5efbda3ce0d64d7b686852dab6f24df79d, images.safetensors: 2ce62d199c9d23603cc53eedcb1c95767075b29cf646980cd6a2276909d59127,
  memory.safetensors: db50b1e315390592804ca5a5f2fe0c6f030224515aa77789ac417b1affe3ad41,
  outliner.onnx: 5e7b013717a37d8c22af088d83e057e984eae0d69f1d669557c546fe67870594,
  reference.safetensors: d7e0ce5959179f9333e5b2a9cbac68b3f52112e6c477f547d853c5f8bb2f93ab}
