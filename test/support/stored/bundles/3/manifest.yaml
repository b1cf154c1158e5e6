format_version: 3
method: mcd-tta
classes: ['1', '2', '10']
passes: 6
passes_per_view: 2
outputs: [probabilities, features]
crop: {size: 16, window: box}
colour: true
finder: null
outliner: null
size:
  ranges: {}
  frame_width_mm: null
  ranges_mm: {}
  by_camera: {}
  same_shape: []
  dimensions_mm: {}
  tolerance_mm: 2.5
conditions: {aspect: null, venue_factor: 1.0, depth: false, glare: 0.1, blur: null}
calibration:
  data: shapes
  finder: whole-frame
  goal: {max_risk: 0.05, confidence: 0.9, known_kept: 0.99, score: entropy, recalibration: null}
  held_out_objects: 18
  decoys: 0
  recalibration: null
  thresholds:
  - precision: fp32
    schedule: [2, 4, 6]
    novelty: 0.10821127891540527
    score: 0.6000000000000001
    familiar_novelty: 0.08322713524103165
    expected_score: 0.6000000000000001
    score_margins: [0.010597552153482145, 0.005162535358037915]
    novelty_margins: [0.012787366285920143, 0.00665183225646615]
    score_ranges:
      entropy: [3.9505627905620393e-13, 0.003709070872242749]
      mutual_information: [7.97401780742826e-15, 0.00011923360104643685]
      variance: [1.4111982037305257e-28, 5.9459326146249597e-08]
    certificate: {certified: true, images: 63, accepted: 63, wrong: 0, more_images: null}
    emulated: false
  - precision: fp32
    schedule: [6]
    novelty: 0.10821127891540527
    score: 0.6000000000000001
    familiar_novelty: 0.08322713524103165
    expected_score: 0.6000000000000001
    score_margins: []
    novelty_margins: []
    score_ranges:
      entropy: [7.2699532369723755e-12, 0.006147275595030461]
      mutual_information: [1.4961289886216971e-13, 0.0006831650743352752]
      variance: [8.102915853930104e-26, 1.048689351342552e-06]
    certificate: {certified: true, images: 63, accepted: 63, wrong: 0, more_images: null}
    emulated: false
  - precision: fp16
    schedule: [2, 4, 6]
    novelty: 0.10824323445558548
    score: 0.6000000000000001
    familiar_novelty: 0.08313387632369995
    expected_score: 0.6000000000000001
    score_margins: [0.010610148088955764, 0.00516763356263204]
    novelty_margins: [0.012846807949244976, 0.006647823844105005]
    score_ranges:
      entropy: [3.8828727087931996e-13, 0.003715894225277392]
      mutual_information: [7.832340022182148e-15, 0.00011836703950752776]
      variance: [1.3589361687596336e-28, 5.86439283796952e-08]
    certificate: {certified: true, images: 63, accepted: 63, wrong: 0, more_images: null}
    emulated: true
  - precision: fp16
    schedule: [6]
    novelty: 0.10824323445558548
    score: 0.6000000000000001
    familiar_novelty: 0.08313387632369995
    expected_score: 0.6000000000000001
    score_margins: []
    novelty_margins: []
    score_ranges:
      entropy: [7.245257588768647e-12, 0.006125607223425086]
      mutual_information: [1.4707850990461477e-13, 0.0006807081120919862]
      variance: [7.827506433855039e-26, 1.0402333756780978e-06]
    certificate: {certified: true, images: 63, accepted: 63, wrong: 0, more_images: null}
    emulated: true
  residual_limits: {}
  checksum: b7851b818527d064
tolerances: {fp32: 0.002, fp16: 0.06}
training:
  data: shapes
  data_sha256: 8843189c4321163a860777588d43b484c04dd1c37bb54b149aa14474086cb9a7
  seed: 0
  recipe:
    method: mcd-tta
    seed: 0
    passes: 6
    distinct_views: 5
    training_only_dropout: 1
    passes_per_view: 2
    members: 2
    crop: {size: 16, window: box}
    network:
      name: mini-xception
      pretrained: true
      stages: 3
      frozen_stages: 1
      width: 0.25
      dropout: 0.1
      mean: [0.485, 0.456, 0.406]
      std: [0.229, 0.224, 0.225]
    schedule: {epochs: 4, epoch_size: 320, batch_size: 16, optimiser: adamw, learning_rate: 0.01,
      weight_decay: 0.05, decay_at: null, decay_factor: 0.1}
    examples: plain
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
    duq: {centroid_size: 8, length_scale: 0.3, momentum: 0.9, penalty: two-sided,
      penalty_weight: 0.01, penalty_target: 1.0}
    int8: false
    same_shape:
    - [M20, M30]
    frame_width_mm: null
    dimensions_mm: {}
    tolerance_mm: 2.5
    goal: {max_risk: 0.05, confidence: 0.9, known_kept: 0.99, score: entropy, recalibration: null}
  aspect: null
files: {classifier.onnx: 715a315d184318d150bb935b40f2bbcd0e767d5a29e8e65a8c0485618c05f375,
  images.safetensors: 3f71acbd81272ee78608eef87a5a45f0b74428a8a9246e5c5d3dd7b953739c92,
  memory.safetensors: afa06d52068ea08dd6f64eb5839f0a73b77cde156c2b9cd364bf9334da1a2cea,
  reference.safetensors: ed37a50bcd4b5ebad205276ce6134a54c3507b7e1c38e4b2526f69e60a431518,
  weights.safetensors: 95ba2ad37c1edfe4567100f981e4d108bc74cf75f94f45a1c1c8bad6dcbf6053}
