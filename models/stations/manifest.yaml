format_version: 2
method: mcd-tta
classes: [F20_20_B, F20_20_G, S40_40_B, S40_40_G, M20_100, M20, M30, R20, BEARING_BOX,
  BEARING, AXIS, DISTANCE_TUBE, MOTOR, CONTAINER_BOX_RED, CONTAINER_BOX_BLUE]
passes: 15
outputs: [probabilities, features]
crop: {size: 80, window: diagonal}
colour: true
finder: {width: 192, height: 144, min_score: 0.3}
size:
  ranges:
    F20_20_B: [0.2839, 0.3407]
    F20_20_G: [0.2803, 0.3414]
    S40_40_B: [0.3148, 0.4199]
    S40_40_G: [0.3149, 0.4213]
    M20_100: [0.3149, 0.3824]
    M20: [0.1301, 0.1516]
    M30: [0.1934, 0.2256]
    R20: [0.1674, 0.2067]
    BEARING_BOX: [0.2092, 0.2795]
    BEARING: [0.119, 0.1465]
    AXIS: [0.2668, 0.2952]
    DISTANCE_TUBE: [0.1305, 0.1588]
    MOTOR: [0.2723, 0.3509]
    CONTAINER_BOX_RED: [0.6948, 0.7155]
    CONTAINER_BOX_BLUE: [0.6691, 0.7817]
  frame_width_mm: 380.0
  same_shape:
  - [M20, M30]
  dimensions_mm: {}
  tolerance_mm: 2.5
conditions: {aspect: 1.3529, venue_factor: 1.0, depth: false, glare: 0.4326, blur: 1.031}
calibration:
  data: stations
  finder: learned
  goal: {max_risk: 0.05, confidence: 0.9, known_kept: 0.99, score: entropy, recalibration: null}
  held_out_objects: 73
  decoys: 0
  recalibration: null
  thresholds:
  - precision: int8
    schedule: [2, 3, 5, 15]
    novelty: -0.2510581612586975
    score: 0.6000000000000001
    familiar_novelty: -0.45963096618652344
    expected_score: 0.6000000000000001
    score_margins: [0.06791035259486967, 0.0451876048210368, 0.03494608918767614]
    novelty_margins: [0.1761108934879303, 0.12665046751499176, 0.07236665487289429]
    score_ranges:
      entropy: [4.955807280063124e-07, 1.0092305591076773]
      mutual_information: [5.30508349244197e-09, 0.4598818466018765]
      variance: [2.0063558945055848e-16, 0.1859945850817903]
    certificate: {certified: true, images: 51, accepted: 111, wrong: 0, more_images: null}
    emulated: false
  - precision: int8
    schedule: [15]
    novelty: -0.2510581612586975
    score: 0.6000000000000001
    familiar_novelty: -0.45963096618652344
    expected_score: 0.6000000000000001
    score_margins: []
    novelty_margins: []
    score_ranges:
      entropy: [2.9789542499962464e-06, 1.1658139002322934]
      mutual_information: [1.245351603947418e-07, 0.3034243687180255]
      variance: [3.969071800214248e-14, 0.08281523706735121]
    certificate: {certified: true, images: 51, accepted: 111, wrong: 0, more_images: null}
    emulated: false
  - precision: fp32
    schedule: [2, 3, 5, 15]
    novelty: -0.2592996656894684
    score: 0.6000000000000001
    familiar_novelty: -0.4771727919578552
    expected_score: 0.6000000000000001
    score_margins: [0.06279507422152927, 0.04363145768447567, 0.032575727832317304]
    novelty_margins: [0.19332821667194366, 0.13857105374336243, 0.07709996402263641]
    score_ranges:
      entropy: [4.682294008633078e-07, 1.0022152328428742]
      mutual_information: [9.050501536402205e-09, 0.4043604741119844]
      variance: [1.8418947046958399e-16, 0.1652449687683536]
    certificate: {certified: true, images: 51, accepted: 111, wrong: 0, more_images: null}
    emulated: false
  - precision: fp32
    schedule: [15]
    novelty: -0.2592996656894684
    score: 0.6000000000000001
    familiar_novelty: -0.4771727919578552
    expected_score: 0.6000000000000001
    score_margins: []
    novelty_margins: []
    score_ranges:
      entropy: [1.7763834817598493e-06, 1.106249026161363]
      mutual_information: [7.015905048464418e-08, 0.2449277302372158]
      variance: [1.4811018464734047e-14, 0.08107885348709827]
    certificate: {certified: true, images: 51, accepted: 111, wrong: 0, more_images: null}
    emulated: false
  - precision: fp16
    schedule: [2, 3, 5, 15]
    novelty: -0.2588387131690979
    score: 0.6000000000000001
    familiar_novelty: -0.4768015444278717
    expected_score: 0.6000000000000001
    score_margins: [0.06270855358098308, 0.0434946750905905, 0.032410999485116734]
    novelty_margins: [0.193468376994133, 0.13844317197799683, 0.07706545293331146]
    score_ranges:
      entropy: [4.725401342259851e-07, 1.002104133426398]
      mutual_information: [9.141175574223608e-09, 0.4035440858954674]
      variance: [1.8143291738229775e-16, 0.16490971529677467]
    certificate: {certified: true, images: 51, accepted: 111, wrong: 0, more_images: null}
    emulated: true
  - precision: fp16
    schedule: [15]
    novelty: -0.2588387131690979
    score: 0.6000000000000001
    familiar_novelty: -0.4768015444278717
    expected_score: 0.6000000000000001
    score_margins: []
    novelty_margins: []
    score_ranges:
      entropy: [1.7788828426514603e-06, 1.1061788933490568]
      mutual_information: [7.028390589281989e-08, 0.24518821406075897]
      variance: [1.4980930529766123e-14, 0.08108928491480746]
    certificate: {certified: true, images: 51, accepted: 111, wrong: 0, more_images: null}
    emulated: true
  checksum: 73234764c59f8280
tolerances: {fp32: 0.002, fp16: 0.06, int8: 0.51}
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
    training_only_dropout: 1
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
    examples: composed
    unknown_share: 0.27
    balance_classes: true
    views: {mirror: true, degrees: 180.0, shift: 0.03, zoom: 0.06, brightness: 0.03,
      contrast: 0.1}
    finder:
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
    duq: {centroid_size: 256, length_scale: 0.1, momentum: 0.999, penalty: two-sided,
      penalty_weight: 0.05, penalty_target: 1.0}
    int8: true
    same_shape:
    - [M20, M30]
    frame_width_mm: 380.0
    dimensions_mm: {}
    tolerance_mm: 2.5
    goal: {max_risk: 0.05, confidence: 0.9, known_kept: 0.99, score: entropy, recalibration: null}
files: {classifier.int8.onnx: 4d2b0327ff72a2276740a64544eca1f4636622addb56473da25d89f131463fc1,
  classifier.onnx: 155d604111194a697fb13ec8daa984d757efb252321c58d6bdf54be76d0879e5,
  finder.int8.onnx: 79443fc5b7ef6a9946ba9ea79da5b442fdb5c5fc400c3b6082ab5929f6a3eb81,
  finder.onnx: 385310055fa0ec46456a8a877371055da247c636114da81ad21edbdd7d431e96, images.safetensors: b6d0fbd4a3ef1c6f2d9413befaadb299e25990b26ad46abcbcb34e1c7bfb7b0b,
  memory.safetensors: fcffb53e8ab005156ebc4e237754282b29f3767e07e42e07e8129987a10bb742,
  reference.safetensors: a547aec37a3bb7d51ab908cba2589752f04b61841c2385866100976033f32ad5,
  weights.safetensors: 49d96620723fdb2b5ed67438a2b2abcf9ddf8373dc3fc7a6dd3b89d432147f86}
