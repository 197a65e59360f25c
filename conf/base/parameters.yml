# Settings resolve in this order: the defaults (listed in parameters_defaults.yml), the task, the preset, then your overrides.
# Any other top-level key, here, in conf/local or in --params, is an override.

tasks:
  stories:
    models: [bi_encoder, bilstm, tfidf_svm, embedding_svm, tfidf_cosine, embedding_cosine, text_a_only, text_b_only]
    choice: {favourite: bi_encoder}
    denoise: {model: towers, inner_folds: 3, action: flag}
    augment: {enabled: false, case: II, rows: all}
  conflicts:
    models: [sift, adapted, bundled, bilstm, tfidf_svm, embedding_svm, tfidf_cosine, embedding_cosine, text_a_only, text_b_only]
    choice: {favourite: sift}
    sift: {use_judge: true, use_meaning: true, use_links: true}
    negatives: {per_positive: 20, same_source: true}
    test_negatives: {per_positive: 20, same_source: true}
    augment: {enabled: false}
  duplicates:
    choice: {favourite: sift}
    negatives: {per_positive: 10, same_source: true}
    test_negatives: {per_positive: 10, same_source: true}
    bilstm: {negatives_per_positive: 2}
    denoise: {action: flag}
    augment: {enabled: false}

presets:
  judge:  # the bundled model for conflicts; see docs/bundled.md
    input: corpus/conflicts
    models: [cascade, tfidf_cosine, embedding_cosine]
    choice: {favourite: cascade}
    duplicate_rarity: 5  # real specifications have many related requirements, and few that say the same
    conflicts: {neighbours: 6}
    folds: 1
    split: {by: source, test_share: 0.04, validation_share: 0.05, refit: false}
    denoise: {enabled: false}
    cascade:
      judge: {keep_frozen_outputs: true, negatives_per_positive: 2}
  eda-arei: &eda_arei
    models: [bilstm, tfidf_svm, embedding_svm, tfidf_cosine, embedding_cosine, text_a_only, text_b_only]
    folds: 1
    split: {by: row}
    calibrate: false
    denoise: &paper_denoise
      {enabled: true, model: bilstm, inner_folds: 9, keep_apart: false, filter: prune_by_noise_rate, threshold: median, action: remove, min_noise: 0, max_share: 1, min_class: 0}
    augment: {enabled: true, method: synonym, alpha: 0.1, copies: 1, case: II, rows: all, guarded: false}
    bilstm: {pooling: final, batch_size: 1, learning_rate: 1.0e-4, epochs: 20, patience: 0, negatives_per_positive: null}
  eda-arei-fast:
    <<: *eda_arei
    folds: null
    split: {by: group}
    denoise: {<<: *paper_denoise, inner_folds: 3}
    bilstm: {batch_size: 64, negatives_per_positive: null}
  malik:
    models: [cross_encoder, tfidf_cosine, embedding_cosine, text_a_only, text_b_only]
    folds: 3
    split: {by: row, keep_repeats: true}
    calibrate: false
    denoise: {enabled: false}
    augment:
      enabled: true
      method: combined
      case: I+II+III
      rows: minority
      guarded: false
      forward_translator: facebook/wmt19-en-de
      backward_translator: facebook/wmt19-de-en
      paraphraser: tuner007/pegasus_paraphrase
    cross_encoder:
      {checkpoint: textattack/bert-base-uncased-MNLI, light: false, frozen_share: 0, mark_shared_tokens: false, swap_texts: true, learning_rate: 5.0e-5, batch_size: 32, epochs: 10, max_tokens: 128, negatives_per_positive: null}
    tasks:
      duplicates:
        cross_encoder: {batch_size: 8, epochs: 5, max_tokens: 512}
  malik-fast:
    models: [cross_encoder, tfidf_cosine, embedding_cosine, text_a_only, text_b_only]
    folds: 3
    denoise: {enabled: false}
    augment: {enabled: true, method: shuffle, case: I+II+III, rows: minority, guarded: false}
    cross_encoder:
      {checkpoint: cross-encoder/nli-MiniLM2-L6-H768, frozen_share: 0, mark_shared_tokens: false, swap_texts: true, learning_rate: 5.0e-5, batch_size: 16, epochs: 4, patience: 1, max_tokens: 128}
