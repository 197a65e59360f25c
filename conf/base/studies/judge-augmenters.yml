# Pass --set input=FOLDER/stages/labelled_pairs.parquet, from a run of train_judge.
title: What each augmenter adds to a small judge of conflicts
settings:
  task: conflicts
  models: [cross_encoder]
  folds: 1
  split: {by: source, test_share: 0.03, validation_share: 0.01, train_share: 0.06, refit: false}
  denoise: {enabled: false}
  augment: {enabled: true, case: II, rows: minority, copies: 1}
  cross_encoder:
    {checkpoint: cross-encoder/nli-deberta-v3-xsmall, frozen_share: 0.5, adapter_rank: 16, batch_size: 32, learning_rate: 1.0e-3, epochs: 1, negatives_per_positive: 3}
grid:
  technique:
    none: {augment.enabled: false}
    twice_the_labels: {augment.enabled: false, split.train_share: 0.12}
    synonym: {augment.method: synonym}
    shuffle: {augment.method: shuffle}
    noun_verb: {augment.method: noun_verb}
    actor_action: {augment.method: actor_action}
    target_lemma: {augment.method: target_lemma}
    back_translation: {augment.method: back_translation}
    paraphrase: {augment.method: paraphrase}
tables:
  - {name: augmenters, title: Augmenters, rows: technique, against: none, metrics: [average_precision, f1]}
