title: The default for duplicates, and what each part adds
settings: {folds: 3, models: [sift], denoise.enabled: false}  # the default only lists doubtful labels
grid:
  data: [Bugzilla, StackOverflow, AskUbuntu]
  variant:
    default: {models: [sift, tfidf_cosine, embedding_cosine]}  # whichever is best on validation
    sift: {}
    without_list: {sift.use_list: false}
    with_denoising: {denoise.enabled: true, denoise.action: remove, denoise.min_noise: 0}
    with_synonyms: {augment.method: synonym}
    tfidf_cosine: {models: [tfidf_cosine]}
    embedding_cosine: {models: [embedding_cosine]}
    malik-fast: {preset: malik-fast, models: [cross_encoder]}
  seed: [0, 1, 2]
exclude:
  - {variant: [malik-fast], seed: ["1", "2"]}
tables:
  - {name: duplicates, title: Duplicates, rows: variant, against: sift, metrics: [f1, calibration_error]}
