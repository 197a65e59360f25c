# Axes that any study can use, as `AXIS: all` or `AXIS: [label, ...]`.
data:
  sample: {}
  sample_requirements: {task: conflicts}
  sample_tracker: {task: duplicates}
  reviews: {task: stories, file: reviews/low_star_reviews.parquet}
  WorldVista: {task: conflicts, file: requirements/world_vista_clean_pairs.csv}
  UAV: {task: conflicts, file: requirements/uav_clean_pairs.csv}
  PURE: {task: conflicts, file: requirements/pure_clean_pairs.csv}
  OPENCOSS: {task: conflicts, file: requirements/open_coss_clean_pairs.csv}
  CDN: {task: conflicts, file: requirements/cdn_pairs.csv, split.keep_repeats: true}
  CDN_by_requirement: {task: conflicts, file: requirements/cdn_pairs.csv, split.keep_repeats: true, split.by: text}
  StackOverflow: {task: duplicates, file: duplicates/stackoverflow_duplicates.csv, draw: {positives: 90, neutrals: 5000}}
  AskUbuntu: {task: duplicates, file: duplicates/askubuntu_pairs.csv, draw: {positives: 90, neutrals: 5000}}
  Bugzilla: {task: duplicates, file: duplicates/bugzilla_duplicates.parquet, draw: {positives: 90, neutrals: 4000}}

# EDA-AREI's Table III.
negatives:
  threshold_0.5: {negatives.method: threshold, negatives.threshold: 0.5, tie_negatives: true}
  threshold_0.25: {negatives.method: threshold, negatives.threshold: 0.25, tie_negatives: true}
  k-means_2: {negatives.method: kmeans, negatives.clusters: 2, tie_negatives: true}
  k-means_10: {negatives.method: kmeans, negatives.clusters: 10, tie_negatives: true}
  k-means_100: {negatives.method: kmeans, negatives.clusters: 100, tie_negatives: true}
  random: {negatives.method: random, tie_negatives: true}

method:
  SVM: {models: [tfidf_svm], denoise.enabled: false, augment.enabled: false}
  USE+SVM: {models: [embedding_svm], denoise.enabled: false, augment.enabled: false}
  Bi-LSTM: {denoise.enabled: false, augment.enabled: false}
  EDA-AREI: {}

technique:
  none: {augment.enabled: false}
  shuffle: {augment.method: shuffle}
  back_translation: {augment.method: back_translation}
  paraphrase: {augment.method: paraphrase}
  noun_verb: {augment.method: noun_verb}
  actor_action: {augment.method: actor_action}
  target_lemma: {augment.method: target_lemma}
  combined: {augment.method: combined}
