format_version: 5
method: mcd-tta
head: network
classes: [F20_20_B, F20_20_G, S40_40_B, S40_40_G, M20_100, M20, M30, R20, BEARING_BOX,
  BEARING, AXIS, DISTANCE_TUBE, MOTOR, CONTAINER_BOX_RED, CONTAINER_BOX_BLUE]
passes: 15
passes_per_view: 3
outputs: [probabilities, features]
crop: {size: 80, window: diagonal, patches: null}
colour: true
finder: {width: 192, height: 144, min_score: 0.3, maps: centres, is_tuned: false}
outliner: null
likeness: null
size:
  ranges_mm:
    F20_20_B: [107.882, 129.466]
    F20_20_G: [106.514, 129.732]
    S40_40_B: [119.624, 159.562]
    S40_40_G: [119.662, 160.094]
    MOTOR: [103.474, 133.342]
    M20_100: [119.662, 145.312]
    R20: [63.612, 78.546]
    M20: [49.438, 57.608]
    BEARING: [45.22, 55.67]
    AXIS: [101.384, 112.176]
    DISTANCE_TUBE: [49.59, 60.344]
    M30: [73.492, 85.728]
    BEARING_BOX: [79.496, 106.21]
    CONTAINER_BOX_BLUE: [254.258, 297.046]
    CONTAINER_BOX_RED: [264.024, 271.89]
  by_camera:
    any:
      F20_20_B: [0.2839, 0.3407]
      F20_20_G: [0.2803, 0.3414]
      S40_40_B: [0.3148, 0.4199]
      S40_40_G: [0.3149, 0.4213]
      MOTOR: [0.2723, 0.3509]
      M20_100: [0.3149, 0.3824]
      R20: [0.1674, 0.2067]
      M20: [0.1301, 0.1516]
      BEARING: [0.119, 0.1465]
      AXIS: [0.2668, 0.2952]
      DISTANCE_TUBE: [0.1305, 0.1588]
      M30: [0.1934, 0.2256]
      BEARING_BOX: [0.2092, 0.2795]
      CONTAINER_BOX_BLUE: [0.6691, 0.7817]
      CONTAINER_BOX_RED: [0.6948, 0.7155]
  same_shape:
  - [M20, M30]
  dimensions_mm: {}
  tolerance_mm: 2.5
  heights_mm: {}
  least_room: 1.25
stated:
  same_shape: []
  heights_mm: {}
conditions:
  aspect: 1.3529
  venue_factor: 1.0
  depth: false
  glare: 0.4342
  blur: 1.0515
  by_class: {}
  table_colour: null
  cameras: []
calibration:
  data: stations
  finder: learned
  goal: {max_risk: 0.05, confidence: 0.9, known_kept: 0.96, score: entropy, recalibration: null,
    caution: normal}
  held_out_objects: 73
  decoys: 0
  recalibration: null
  thresholds:
  - precision: int8
    schedule: [3, 6, 15]
    novelty: -0.3338107466697693
    score: 0.6000000000000001
    familiar_novelty: -0.4716700315475464
    caution_step: null
    expected_score: 0.6000000000000001
    score_margins: [0.06855143059219719, 0.04556917449038204]
    novelty_margins: [0.15393328666687012, 0.08012993633747101]
    score_ranges:
      entropy: [1.9400843750140063e-08, 0.8549289383352379]
      mutual_information: [5.547276100059835e-10, 0.06609627966209955]
      variance: [8.740135147472183e-19, 0.014935712008740559]
    certificate: {certified: true, images: 51, accepted: 107, wrong: 0, more_images: null,
      untaught: 0, untaught_accepted: 0}
    emulated: false
  - precision: int8
    schedule: [15]
    novelty: -0.3338107466697693
    score: 0.6000000000000001
    familiar_novelty: -0.4716700315475464
    caution_step: null
    expected_score: 0.6000000000000001
    score_margins: []
    novelty_margins: []
    score_ranges:
      entropy: [2.5545521827869246e-06, 1.0679130549201727]
      mutual_information: [1.5665836024331515e-07, 0.2960017288620095]
      variance: [6.220171898167321e-14, 0.06913511577162296]
    certificate: {certified: true, images: 51, accepted: 104, wrong: 0, more_images: null,
      untaught: 0, untaught_accepted: 0}
    emulated: false
  - precision: fp32
    schedule: [3, 6, 15]
    novelty: -0.34554624557495117
    score: 0.6000000000000001
    familiar_novelty: -0.49495360255241394
    caution_step: null
    expected_score: 0.6000000000000001
    score_margins: [0.06009881549118094, 0.03106142351628811]
    novelty_margins: [0.1398865431547165, 0.08898033201694489]
    score_ranges:
      entropy: [3.177515460489965e-08, 0.7807226672076706]
      mutual_information: [6.275110707586413e-10, 0.1288415406321296]
      variance: [8.027019165502019e-19, 0.0553241311184726]
    certificate: {certified: true, images: 51, accepted: 106, wrong: 0, more_images: null,
      untaught: 0, untaught_accepted: 0}
    emulated: false
  - precision: fp32
    schedule: [15]
    novelty: -0.34554624557495117
    score: 0.6000000000000001
    familiar_novelty: -0.49495360255241394
    caution_step: null
    expected_score: 0.6000000000000001
    score_margins: []
    novelty_margins: []
    score_ranges:
      entropy: [1.9568953984279485e-06, 1.0696170049569758]
      mutual_information: [1.1378692466183224e-07, 0.2564332008556879]
      variance: [3.344847961905078e-14, 0.04940869691122476]
    certificate: {certified: true, images: 51, accepted: 104, wrong: 0, more_images: null,
      untaught: 0, untaught_accepted: 0}
    emulated: false
  - precision: fp16
    schedule: [3, 6, 15]
    novelty: -0.3467681407928467
    score: 0.6000000000000001
    familiar_novelty: -0.49484866857528687
    caution_step: null
    expected_score: 0.6000000000000001
    score_margins: [0.059648479563067555, 0.031193786818063483]
    novelty_margins: [0.13967475295066833, 0.0890948548913002]
    score_ranges:
      entropy: [3.189536194791881e-08, 0.7811784784538822]
      mutual_information: [6.28880364339344e-10, 0.12826680498181586]
      variance: [8.090040414852155e-19, 0.05513005074174507]
    certificate: {certified: true, images: 51, accepted: 106, wrong: 0, more_images: null,
      untaught: 0, untaught_accepted: 0}
    emulated: true
  - precision: fp16
    schedule: [15]
    novelty: -0.3467681407928467
    score: 0.6000000000000001
    familiar_novelty: -0.49484866857528687
    caution_step: null
    expected_score: 0.6000000000000001
    score_margins: []
    novelty_margins: []
    score_ranges:
      entropy: [1.9338163415005832e-06, 1.0674062139304004]
      mutual_information: [1.1206293896508856e-07, 0.25533567730274187]
      variance: [3.2428192656307696e-14, 0.04972140032607966]
    certificate: {certified: true, images: 51, accepted: 104, wrong: 0, more_images: null,
      untaught: 0, untaught_accepted: 0}
    emulated: true
  checksum: 171b68c3ffd63d50
tolerances: {fp32: 0.002, fp16: 0.06, int8: 0.499}
training:
  aspect: 1.3529
  data: stations
  data_sha256: 65dfe93c44b9be9397d5f1f9ffb906e1de4b359664c957d0ebb03b83ca0b9597
  seed: 0
  recipe:
    method: mcd-tta
    seed: 0
    passes: 15
    distinct_views: 5
    training_only_dropout: 2
    passes_per_view: 3
    members: 5
    crop: {size: 80, window: diagonal}
    network:
      name: resnet18.a1_in1k
      pretrained: true
      stages: 3
      frozen_stages: 1
      width: 1.0
      dropout: 0.05
      mean: [0.485, 0.456, 0.406]
      std: [0.229, 0.224, 0.225]
    schedule: {epochs: 24, epoch_size: 3072, batch_size: 48, optimiser: adamw, learning_rate: 0.0025,
      weight_decay: 0.05, decay_at: null, decay_factor: 0.1}
    slim: {share: 0.5, blocks: 2, epochs: 8, learning_rate: 0.0015}
    examples: composed
    unknown_share: 0.27
    balance_classes: true
    views: {mirror: true, degrees: 180.0, shift: 0.03, zoom: 0.06, brightness: 0.03,
      contrast: 0.1}
    finder: true
    duq: {centroid_size: 256, length_scale: 0.1, momentum: 0.999, penalty: two-sided,
      penalty_weight: 0.05, penalty_target: 1.0}
    int8: true
    same_shape:
    - [M20, M30]
    frame_width_mm: 380.0
    dimensions_mm: {}
    tolerance_mm: 2.5
    goal: {max_risk: 0.05, confidence: 0.9, known_kept: 0.96, score: entropy, recalibration: null}
  finder_recipe:
    width: 192
    height: 144
    network:
      name: resnet18.a1_in1k
      pretrained: true
      stages: 2
      frozen_stages: 1
      width: 1.0
      dropout: 0.0
      mean: [0.485, 0.456, 0.406]
      std: [0.229, 0.224, 0.225]
    schedule: {epochs: 24, epoch_size: 320, batch_size: 8, optimiser: adamw, learning_rate: 0.0025,
      weight_decay: 0.05, decay_at: null, decay_factor: 0.1}
    slim: {share: 0.25, blocks: 0, epochs: 48, learning_rate: 0.002}
earlier_id: mcd-tta-ce1fc937b55d
network_of: null
files: {classifier.int8.onnx: 9fa337959f1bc56ccbfdf3011df789ebbf98aba106269e1e84d3ce3f2413c97f,
  classifier.onnx: 3fed7956866cfeffd5536a37e23e25c8e566d9ab48d865bc695a4b376599f6ad,
  finder.int8.onnx: 08b91a24fcfc10628ce74d0e15f115d3f09959ed6e586c026aee3a9a80d7daf5,
  finder.onnx: 56bb8a52ed64eafa7ba95698bc649b2713f874a4116f31c0a1ccb86d4a47adb2, images.safetensors: b6d0fbd4a3ef1c6f2d9413befaadb299e25990b26ad46abcbcb34e1c7bfb7b0b,
  memory.safetensors: 3400baf74253c82086429e6baad2319698a970faeade52eb89244e2d035c13bc,
  reference.safetensors: a80c58ba626e91f88e9273ae3b30ca041d8401306bf54fc89e358e1a1aa7c2d1,
  weights.safetensors: be673d07b968149c574c574a0bfd8abd38d27da4a8fc7e94882a103de291e3a8}
