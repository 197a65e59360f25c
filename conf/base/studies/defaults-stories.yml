title: The default for stories against EDA-AREI, and what each part adds
settings: {models: [bi_encoder], denoise.enabled: false}  # the default only lists doubtful labels
grid:
  data: [reviews]
  protocol:
    random: {}
    unseen_apps: {split.by: source, split.test_share: 0.2}
    threshold_0.5: {negatives.method: threshold, negatives.threshold: 0.5, tie_negatives: true}
    threshold_0.25: {negatives.method: threshold, negatives.threshold: 0.25, tie_negatives: true}
    k-means_2: {negatives.method: kmeans, negatives.clusters: 2, tie_negatives: true}
    k-means_10: {negatives.method: kmeans, negatives.clusters: 10, tie_negatives: true}
    k-means_100: {negatives.method: kmeans, negatives.clusters: 100, tie_negatives: true}
  variant:
    default: {}
    eda-arei-fast: {preset: eda-arei-fast, models: [bilstm], denoise.enabled: true}
    bilstm: {preset: eda-arei-fast, models: [bilstm], augment.enabled: false}
    towers: {models: [towers]}
    towers_denoised: {models: [towers], denoise.enabled: true, denoise.action: remove}
    towers_with_synonyms: {models: [towers], augment.method: synonym}
  seed: [0, 1, 2]
exclude:  # three seeds for the headline, one for the rest
  - {protocol: &others [unseen_apps, threshold_0.5, threshold_0.25, k-means_2, k-means_10, k-means_100], seed: ["1", "2"]}
  - {variant: [eda-arei-fast, bilstm, towers, towers_denoised, towers_with_synonyms], seed: ["1", "2"]}
  - {protocol: *others, variant: [bilstm, towers, towers_denoised, towers_with_synonyms]}
tables:
  - {name: stories, title: Stories, rows: variant, columns: protocol, against: default, metrics: [accuracy, auc, calibration_error]}
